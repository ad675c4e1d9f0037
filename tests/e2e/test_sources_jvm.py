"""The test and the line behind each escape of a JVM's suite.

In a source, `LEAVE(NAME)` makes ~/by-NAME. The comment on its line has the test to blame, or
"nobody", and then the phase if that matters. UNSCATHED_JAVAS may list more `java` programs to try.
"""
import glob
import os
import re
from pathlib import Path

import pytest
from naming import blamed, details, marks, need
from world import ESCAPED

JAVAS = ["java", *os.environ.get("UNSCATHED_JAVAS", "").split()]
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")
CONSOLE = "org.junit.platform.console.ConsoleLauncher"
SIDE_BY_SIDE = [
    f"-Djunit.jupiter.execution.parallel.{setting}"
    for setting in "enabled=true mode.default=concurrent config.strategy=fixed "
    "config.fixed.parallelism=4".split()
]

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="frames are read on x86-64")


def jars(*patterns):
    found = [glob.glob(f"/usr/share/java/{pattern}.jar") for pattern in patterns]
    if not found[0]:
        pytest.skip("JUnit is not installed")
    return ":".join(sorted({os.path.realpath(jar) for some in found for jar in some}))


def junit4():
    return jars("junit4", "hamcrest")


def junit5():
    helpers = "opentest4j*", "apiguardian*", "picocli*", "univocity*", "open-test-*"
    return jars("junit-jupiter-*", "junit-platform-*", *helpers)


def write_source(world, file, text):
    """Returns, for each mark that it leaves, the words of the comment and the line."""
    code = re.sub(r"LEAVE\((\w+)\)", r'new java.io.File(MARK(\1)).mkdir()', text)
    code = re.sub(r"MARK\((\w+)\)", r'System.getenv("HOME") + "/by-\1"', code)
    lines = enumerate(world.write(file, code).read_text().splitlines(), 1)
    found = ((re.search(r'/by-(\w+)".*// (.*)', line), number) for number, line in lines)
    return {match[1]: (match[2].split(), file, number) for match, number in found if match}


def compile_sources(world, class_path):
    need(world, "java", "javac")
    world.prepare(
        f"javac -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData --release 8 -proc:none "
        f"-cp {class_path} -d out $(find . -name '*.java')"
    )
    return "-XX:-UsePerfData", "-cp", f"out:{class_path}"


def assert_pinned(result, wanted):
    assert "the suite itself passed" in result.stderr
    seen, expected = {}, {}
    for name, effect in marks(result).items():
        source = effect["source"] or {}
        words = [(effect["test"] or "nobody").removeprefix("app."), effect.get("phase")]
        seen[name] = words[: len(wanted[name][0])], source.get("file"), source.get("line")
        expected[name] = wanted[name]
    assert seen == expected
    assert seen.keys() == wanted.keys()


def rerun(world, result, name):
    """The marks that the entry's rerun line leaves."""
    (line,) = details(result, f"{name}/", "rerun")
    again = world.bare("sh", "-c", line).expect(ESCAPED)
    assert "the suite itself passed" in again.stderr
    return set(re.findall(r"\n  ~/by-(\w+)/   would", again.stderr))


JUPITER = """
    package app;
    import java.time.Duration;
    import java.util.concurrent.*;
    import java.util.stream.Stream;
    import org.junit.jupiter.api.*;
    import org.junit.jupiter.params.ParameterizedTest;
    import org.junit.jupiter.params.provider.ValueSource;

    class FixturesTest {
        @BeforeAll static void first() { LEAVE(before_all); } // nobody
        FixturesTest() { LEAVE(constructor); } // FixturesTest#only setup
        @BeforeEach void before() { LEAVE(before); } // FixturesTest#only setup
        @Test @DisplayName("another name") void only() { LEAVE(body); } // FixturesTest#only call
        @AfterEach void after() { LEAVE(after); } // FixturesTest#only teardown
        @AfterAll static void last() { LEAVE(after_all); } // nobody
    }
    abstract class Base {
        @Test void inherited() { LEAVE(inherited); } // KindsTest#inherited
        @Test @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
        void timed() { LEAVE(timed); } // KindsTest#timed
    }
    class KindsTest extends Base {
        static class Lazy { static boolean made = LEAVE(initialiser); } // KindsTest#initialises
        @Test void initialises() { Assertions.assertFalse(Lazy.made); }
        @Nested class Inner { @Test void deep() { LEAVE(nested); } } // KindsTest$Inner#deep
        @ParameterizedTest @ValueSource(ints = {1, 2})
        void each(int number, TestInfo info) { LEAVE(each); } // KindsTest#each call
        @TestFactory Stream<DynamicTest> factory() {
            return Stream.of(DynamicTest.dynamicTest("one",
                () -> LEAVE(dynamic))); // KindsTest#factory
        }
        @Test void gr\\u00f6\\u00dfe() { LEAVE(latin); } // KindsTest#größe
        @Test void \\u4fdd\\u5b58() { LEAVE(wide); } // KindsTest#保存
        @Test void spawns() throws Exception {
            new ProcessBuilder("touch", MARK(child)).start().waitFor(); // KindsTest#spawns
        }
        @Test void preempts() {
            Assertions.assertTimeoutPreemptively(Duration.ofMinutes(1), () -> {
                LEAVE(preempted); // KindsTest#preempts
            });
        }
    }
    @TestMethodOrder(MethodOrderer.MethodName.class)
    class ThreadsTest {
        static final ExecutorService pool = Executors.newSingleThreadExecutor();
        static final Semaphore go = new Semaphore(0);
        static Thread late, lateHelper;
        static void helper() { LEAVE(helper); } // ThreadsTest#a
        static void pooledHelper() { LEAVE(pooled_helper); } // nobody
        static void lateHelper() { go.acquireUninterruptibly(); LEAVE(late_helper); } // nobody
        @Test void a() throws Exception {
            Thread thread = new Thread(ThreadsTest::helper);
            thread.start();
            thread.join();
            pool.submit(() -> LEAVE(pool_first)).get(); // ThreadsTest#a
            late = new Thread(() -> { go.acquireUninterruptibly(); LEAVE(late); }); // ThreadsTest#a
            late.start();
            (lateHelper = new Thread(ThreadsTest::lateHelper)).start();
        }
        @Tags({@Tag("x"), @Tag("y")}) @Timeout(value = 1, unit = TimeUnit.MINUTES)
        @Test void b() throws Exception {
            pool.submit(() -> LEAVE(pool_second)).get(); // ThreadsTest#b
            pool.submit(ThreadsTest::pooledHelper).get();
            CompletableFuture.runAsync(() -> LEAVE(future)).get(); // ThreadsTest#b
            go.release(2);
            late.join();
            lateHelper.join();
        }
        @Test void virtual() throws Exception {
            Runnable work = () -> {
                java.util.concurrent.locks.LockSupport.parkNanos(1000000);
                LEAVE(virtual); // ThreadsTest#virtual
            };
            try {
                ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                    .invoke(null, work)).join();
            } catch (NoSuchMethodException tooOld) { work.run(); }
        }
    }
    """


@pytest.mark.parametrize("java", JAVAS)
def test_junit_5(user_world, java):
    wanted = write_source(user_world, "src/test/java/app/Tests.java", JUPITER)
    options = compile_sources(user_world, junit5())
    result = user_world.audit(java, *options, CONSOLE, "--scan-classpath", "out")
    assert_pinned(result, wanted)
    assert marks(result)["nested"]["source"]["function"] == "app.KindsTest$Inner.deep"
    # The report would fold so many marks into one entry.
    chosen = "-c", "app.KindsTest$Inner", "-m", marks(result)["each"]["test_scope"]
    result = user_world.audit(java, *options, CONSOLE, *chosen)
    assert rerun(user_world, result, "each") == {"each"}
    assert rerun(user_world, result, "nested") == {"nested"}


@pytest.mark.parametrize("java", JAVAS)
def test_tests_side_by_side_in_compiled_code(user_world, java):
    wanted = write_source(
        user_world,
        "Tests.java",
        """
        package app;
        import java.util.concurrent.*;
        import org.junit.jupiter.api.*;
        abstract class Base {
            static final CyclicBarrier both = new CyclicBarrier(2);
            static final ExecutorService pool = Executors.newSingleThreadExecutor();
            static void shared() { LEAVE(shared); } // nobody
            abstract void leave();
            @RepeatedTest(150) void often() { leave(); }
            @Test void meets() throws Exception {
                both.await();
                pool.submit(Base::shared).get();
                both.await();
            }
        }
        class OneTest extends Base {
            void leave() { LEAVE(one); } // OneTest#often
            static void inlined(int step) {
                if (step % 10000 == 0)
                    LEAVE(inlined); // OneTest#hot
            }
            static void caller(int step) { inlined(step); }
            @Test void hot() { for (int step = 0; step < 200000; step++) caller(step); }
        }
        class TwoTest extends Base {
            void leave() { LEAVE(two); } // TwoTest#often
        }
        """,
    )
    options = *compile_sources(user_world, junit5()), *SIDE_BY_SIDE
    eager = "-Xbatch", "-XX:Tier3InvocationThreshold=100"
    result = user_world.audit(java, *eager, *options, CONSOLE, "--scan-classpath", "out")
    assert_pinned(result, wanted)
    escapes = [e for e in result.inventory["effects"] if e["escape"]]
    assert len({(e["target"], e["test"], str(e.get("source"))) for e in escapes}) == len(wanted)


VINTAGE = """
    package app;
    import org.junit.*;
    import org.junit.runner.*;
    import org.junit.runners.Parameterized;
    public class Tests {
        public static abstract class Base {
            @Test(timeout = 60000) public void timed() { LEAVE(timed); } // Tests$Timed#timed call
        }
        public static class Timed extends Base {}
        public static class Fixtures {
            @BeforeClass public static void first() { LEAVE(before_class); } // nobody
            @Before public void before() { LEAVE(before); } // Tests$Fixtures#only setup
            @Test public void only() { LEAVE(body); } // Tests$Fixtures#only call
            @After public void after() { LEAVE(after); } // Tests$Fixtures#only teardown
        }
        @RunWith(Parameterized.class) public static class Cases {
            @Parameterized.Parameters(name = "({0})") public static Object[] all() {
                return new Object[] {1, 2};
            }
            @Parameterized.Parameter public int number;
            @Test public void each() { LEAVE(each); } // Tests$Cases#each
        }
        public static class Old extends junit.framework.TestCase {
            public void testOld() { LEAVE(old); } // Tests$Old#testOld
        }
        public static class Sample {
            @Test public void inner() { LEAVE(inner); } // Tests$Outer#runsJunit
        }
        public static class Outer {
            @Test public void runsJunit() { JUnitCore.runClasses(Sample.class); }
        }
    }
    """


@pytest.mark.parametrize("java", JAVAS)
def test_junit_4(user_world, java):
    wanted = write_source(user_world, "test/app/Tests.java", VINTAGE)
    options = compile_sources(user_world, junit4())
    classes = (f"app.Tests${name}" for name in "Timed Fixtures Cases Old Outer".split())
    result = user_world.audit(java, *options, "org.junit.runner.JUnitCore", *classes)
    assert_pinned(result, wanted)
    assert rerun(user_world, result, "each") == {"each"}


def test_only_a_sure_file_is_a_source(user_world):
    code = "package app; class {0} {{ static void go() {{ LEAVE({0}); }} }} // nobody"
    for file in "a/Twin", "b/Moved", "third_party/Library":
        write_source(user_world, f"{file}.java", code.format(Path(file).name))
    main = "public static void main(String[] a) { Twin.go(); Moved.go(); Library.go(); }"
    user_world.write("Main.java", f"package app; class Main {{ {main} }}")
    options = compile_sources(user_world, ".")
    user_world.write("b/Twin.java", user_world.path("a/Twin.java").read_text())
    user_world.write("app/Moved.java", "/* package app; */ package other;")
    result = user_world.audit("java", *options, "app.Main")
    assert {name: (e["source"] or {}).get("file") for name, e in marks(result).items()} == {
        "Twin": None,
        "Moved": "b/Moved.java",
        "Library": "Main.java",
    }
    # In a module's directory, its own file is the one.
    user_world.write("a/pom.xml")
    user_world.path("a/Twin.java").rename(user_world.mkdir("a/src") / "Twin.java")
    result = user_world.audit("env", "-C", "a", "java", options[0], "-cp", "../out", "app.Main")
    assert marks(result)["Twin"]["source"]["file"] == "a/src/Twin.java"


def test_another_jvm_gets_a_note(user_world):
    need(user_world, "cc")
    user_world.write("jvm.c", "void JNI_CreateJavaVM(void) {}")
    user_world.write(
        "java.c",
        """
        #include <sys/stat.h>
        void JNI_CreateJavaVM(void);
        int main(int count, char **words) { JNI_CreateJavaVM(); mkdir(words[1], 0700); }
        """,
    )
    user_world.prepare("cc -shared -o libjvm.so jvm.c; cc -o java java.c ./libjvm.so")
    result = user_world.audit("./java", user_world.home / "by-other")
    assert blamed(result) == {"other": None}
    assert "cannot read the frames of a JVM other than HotSpot" in result.stderr


def elements(**children):
    return "".join(f"<{name}>{text}</{name}>" for name, text in children.items())


def newest_plugin(name):
    artifact = f"maven-{name}-plugin"
    found = MAVEN_REPOSITORY.glob(f"org/apache/maven/plugins/{artifact}/[0-9]*")
    versions = sorted((path.name for path in found), key=lambda v: [*map(int, v.split("."))])
    if not versions:
        pytest.skip(f"{artifact} is not installed")
    return elements(plugin=elements(artifactId=artifact, version=versions[-1]))


def write_project(world, directory, name, body):
    ids = "<groupId>app</groupId><artifactId>{}</artifactId><version>1</version>"
    parent = f"<parent>{ids.format('top')}</parent>" if name != "top" else ""
    head = f"<modelVersion>4.0.0</modelVersion>{parent}{ids.format(name)}"
    world.write(f"{directory}/pom.xml", f"<project>{head}{body}</project>")


def test_maven_with_modules(user_world):
    world = user_world
    need(world, "mvn", "java")
    plugins = "".join(map(newest_plugin, ("resources", "compiler", "surefire")))
    write_project(
        world,
        ".",
        "top",
        "<packaging>pom</packaging><modules><module>one</module><module>two</module></modules>"
        "<properties><maven.compiler.source>8</maven.compiler.source>"
        "<maven.compiler.target>8</maven.compiler.target></properties>"
        f"<build><plugins>{plugins}</plugins></build>",
    )
    wanted = {}
    for module, group, artifact, version, package in (
        ("one", "junit", "junit", "4.x", "org.junit"),
        ("two", "org.junit.jupiter", "junit-jupiter-engine", "debian", "org.junit.jupiter.api"),
    ):
        needed = elements(dependency=elements(groupId=group, artifactId=artifact, version=version))
        write_project(world, module, module, elements(dependencies=needed))
        wanted |= write_source(
            world,
            f"{module}/src/test/java/app/{module}Test.java",
            f"""
            package app;
            public class {module}Test {{
                @{package}.Test public void a() {{ LEAVE({module}); }} // {module}Test#a
                @{package}.Test public void b() {{ LEAVE({module}_b); }} // {module}Test#b
            }}
            """,
        )
    world.env["MAVEN_OPTS"] = f"-XX:TieredStopAtLevel=1 -XX:-UsePerfData -Duser.home={world.home}"
    # Debian's Surefire would wait ten seconds for each JVM that it forks.
    options = "-o", "-q", f"-Dmaven.repo.local={MAVEN_REPOSITORY}", "-DforkCount=0"
    result = world.audit("mvn", *options, "test")
    assert_pinned(result, wanted)
    assert result.escaped_targets == world.paths(*(f"~/by-{name}" for name in wanted))
    assert rerun(world, result, "two") == {"two"}
