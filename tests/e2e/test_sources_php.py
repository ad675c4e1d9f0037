"""PHPUnit's tests, and the lines of PHP code, read from outside."""
import shutil
from pathlib import Path

from naming import assert_reruns_alone, blamed, details, marks, need

APP = """\
    <?php
    namespace App;
    function leave($name) { @touch(getenv('HOME') . "/by-$name"); }
    """

LIBRARY = "<?php function library_leave($name) { @touch(getenv('HOME') . \"/by-$name\"); }"

BASE = """\
    <?php
    namespace App;
    abstract class Base extends \\PHPUnit\\Framework\\TestCase {
        protected function assertPostConditions(): void { $this->assertTrue(true); }
        function testInherited() { library_leave('inherited'); }
    }
    class Inner extends \\PHPUnit\\Framework\\TestCase {
        function work() { library_leave('nested'); $this->assertTrue(true); }
    }
    """

SUITE = """\
    <?php
    namespace App;
    class AppTest extends Base {
        private $name = 'a property of its own', $data = [1];
        static $left;
        static function setUpBeforeClass(): void { self::$left || library_leave('class'); }
        function testHelper() { leave('helper'); }
        function testChild() { exec('touch ~/by-child 2>&1'); }
        function testEval() { eval("\\n\\nlibrary_leave('eval');"); }
        function testNested() { (new Inner('work'))->runBare(); }
        function testCallback() { array_map(fn($name) => library_leave($name), ['callback']); }
        static function inner() { yield; library_leave('generator'); }
        static function outer() { yield from self::inner(); }
        function testMakesGenerator() { self::$left = self::outer(); self::$left->current(); }
        function testGenerator() { self::$left->next(); }
        function testFiber() {
            $work = function () { library_leave('fiber'); };
            class_exists('Fiber') ? (new \\Fiber($work))->start() : $work();
        }
    }
    """

DATA = """\
    <?php
    namespace App;
    use PHPUnit\\Framework\\Attributes\\{DataProvider, Depends, RunInSeparateProcess};
    class DataTest extends \\PHPUnit\\Framework\\TestCase {
        static function rows() { return [['zero'], 'a/b #1 (é) @x' => ['odd'], 'a/b' => ['ab']]; }
        /** @dataProvider rows */
        #[DataProvider('rows')]
        function testRow($name) { leave($name); $this->assertTrue(true); }
        /** @runInSeparateProcess */
        #[RunInSeparateProcess]
        function testIsolated() { library_leave('isolated'); $this->assertTrue(true); }
        function testFirst() { $this->assertTrue(true); }
        /** @depends testFirst */
        #[Depends('testFirst')]
        function testDependent() { leave('dependent'); $this->assertTrue(true); }
    }
    """

FIXTURE = """\
    <?php
    class FixtureTest extends PHPUnit\\Framework\\TestCase {
        function setUp(): void { library_leave('setup'); }
        function tearDown(): void { library_leave('teardown'); }
        function testIt() { $this->assertTrue(true); }
    }
    """


def source_of(world, effect):
    """The file, the text of the line, and the function."""
    source = effect["source"]
    line = world.path(source["file"]).read_text().splitlines()[source["line"] - 1]
    return source["file"], line, source["function"]


def test_phpunit(own_world):
    need(own_world, "php", "phpunit")
    files = {"app.php": APP, "vendor/library.php": LIBRARY, "tests/Base.php": BASE}
    own_world.write("start.php", "<?php " + "".join(f"require_once '{f}';" for f in files))
    files |= {"tests/AppTest.php": SUITE, "tests/DataTest.php": DATA}
    for name, text in {**files, "tests/FixtureTest.php": FIXTURE}.items():
        own_world.write(name, text)
    own_world.write("phpunit.xml", '<phpunit bootstrap="start.php"/>')
    result = own_world.audit("phpunit", "tests")

    assert blamed(result) == {
        "class": None,
        "helper": "App\\AppTest::testHelper",
        "child": "App\\AppTest::testChild",
        "eval": "App\\AppTest::testEval",
        "nested": "App\\AppTest::testNested",
        "callback": "App\\AppTest::testCallback",
        "generator": "App\\AppTest::testGenerator",
        "fiber": "App\\AppTest::testFiber",
        "inherited": "App\\AppTest::testInherited",
        "zero": "App\\DataTest::testRow with data set #0",
        "odd": 'App\\DataTest::testRow with data set "a/b #1 (é) @x"',
        "ab": 'App\\DataTest::testRow with data set "a/b"',
        "isolated": "App\\DataTest::testIsolated",
        "dependent": "App\\DataTest::testDependent",
        "setup": "FixtureTest::testIt",
        "teardown": "FixtureTest::testIt",
    }
    escapes = marks(result)
    assert len(result.escaped_targets) == len(escapes)
    assert [escapes[name]["phase"] for name in ("setup", "teardown")] == ["setup", "teardown"]
    assert escapes["inherited"]["test_scope"] == "tests/AppTest.php"
    for name, file, text, function in [
        ("helper", "app.php", "@touch", "App\\leave"),
        ("class", "tests/AppTest.php", "'class'", "App\\AppTest::setUpBeforeClass"),
        ("child", "tests/AppTest.php", "by-child", "App\\AppTest::testChild"),
        ("eval", "tests/AppTest.php", "'eval'", "App\\AppTest::testEval"),
        ("generator", "tests/AppTest.php", "'generator'", "App\\AppTest::inner"),
        ("fiber", "tests/AppTest.php", "'fiber'", "{closure}"),
        ("inherited", "tests/Base.php", "'inherited'", "App\\Base::testInherited"),
        ("isolated", "tests/DataTest.php", "'isolated'", "App\\DataTest::testIsolated"),
    ]:
        found_file, line, found_function = source_of(own_world, escapes[name])
        assert (found_file, found_function) == (file, function) and text in line

    script = shutil.which("phpunit", path=own_world.env["PATH"])
    result = own_world.audit("php", "-d", "memory_limit=-1", script, "tests/DataTest.php")
    assert details(result, "dependent", "rerun") == []
    for name in "odd", "ab", "zero":
        assert " php -d " in assert_reruns_alone(own_world, result, name)


def test_a_script_has_its_line_and_no_test(own_world):
    need(own_world, "php")
    own_world.write("run.php", "<?php\nchdir('/');\n@mkdir(getenv('HOME') . '/by-script');\n")
    escape = marks(own_world.audit("php", "run.php"))["script"]
    assert escape["test"] is None
    assert escape["source"] == {"file": "run.php", "line": 3, "function": "{main}"}


def test_an_unknown_version_gives_a_note(own_world):
    need(own_world, "php")
    version = own_world.bare("php", "-n", "-r", "echo PHP_VERSION;").stdout.encode()
    program = Path(shutil.which("php", path=own_world.env["PATH"])).read_bytes()
    copy = own_world.write(own_world.base / "php9", mode=0o755)
    copy.write_bytes(program.replace(version + b"\0", b"9" + version[1:] + b"\0"))
    own_world.write("run.php", "<?php @mkdir(getenv('HOME') . '/by-script');")
    result = own_world.audit(str(copy), "-n", "run.php")
    assert not marks(result)["script"].get("source")
    assert "cannot read the frames of PHP 9." in result.stderr
