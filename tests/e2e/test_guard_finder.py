"""Which conditions are guards, and what their rewritten forms do once they are compiled."""
import json
import re
import textwrap

import pytest
from naming import need
from world import OWN_ERROR, PYTHON

TELLS, FORCED = 1, 2

# «C» is a guard that trips if C is true, and ‹C› one that trips if it is false. Nothing else is one.
SAMPLES = {
    "a.py": """
        def f():
            if «a»: return
            if «b := g()»:
                log("no")
                raise E
            elif «c»:
                sys.exit(1)
            elif ‹d›:
                pass
            else:
                raise E
            for x in y:
                if «x.skip»: continue
            if ‹not dry_run›: go()
            if «args.dry_run»: print("would")
            else: go()
            if ‹stale›: shutil.rmtree(p)
            if «keep»: print("kept")
            else: os.unlink(p)
            if ‹allowed›: return subprocess.call(c)
            if «broken»:
                os.remove(p)
                raise E
            if ‹ok›: return result
            else: raise E
            if ‹force›: go()
            ‹p.exists()› or sys.exit(1)
            assert ‹safe(p)›, "unsafe"
            if verbose: print("if x: return")
            if nested:
                if «inner»: return
            value = a or sys.exit(1)
        if TYPE_CHECKING: raise E
        if __name__ == "__main__": sys.exit(f())
        """,
    "a.js": """
        function f() {
          if (/* why */ «!a») throw new Error();
          else if («b») { log(); process.exit(1); }
          if (‹!opts.dryRun›) go();
          if (‹old›) await fs.promises.rm(p);
          if (‹fine›) { log(); } else { return; }
          if («xs.some((x) => { if (x) return true; })») return <b/>;
          assert(‹safe›, 'unsafe');
          if (verbose) log();
          if (later) { on(() => { return 1; }); }
        }
        if (require.main === module) process.exit(f());
        """,
    "a.ts": "function f<T>(a?: T) { if («!<any>a») return; if (a) log(); }",
    "a.tsx": "const f = (a?: string) => { if («!a») return <b/>; };",
    "a.go": """
        package a
        func f() {
            if x := g(); «!x» { return }
            if «err != nil» { os.Remove(p); return err }
            if «a» { log.Fatalf("no") } else if «b» { panic(1) }
            if «c» { goto end }
            if ‹old› { os.RemoveAll(p) }
            if ‹!dryRun› { g() }
            if verbose { log.Print() }
        }
        """,
    "a.rs": """
        fn f() {
            if «a» { return; }
            if «b» { bail!("no"); } else if «c» { std::process::exit(1) }
            if ‹old› { fs::remove_dir_all(p)?; }
            ensure!(‹!p.has(1, 2) && q›, "no {}", p);
            assert!(quoted);
            if let Some(x) = y { return; }
            if verbose { println!(); }
            if ‹ok› { Ok(()) } else { Err(E) }
        }
        const fn g() { if a { return; } }
        #[cfg(test)]
        #[allow(unused)]
        mod tests { fn h() { if a { return; } } }
        fn after() { if «d» { panic!() } }
        """,
    "a.c": """
        int f(int new) {
            if («!new») return -1;
            if («(fd = open(p)) < 0») { unlink(p); goto out; }
            if («a») err(1, "no"); else if («b») abort();
            if (‹old›) unlink(p);
            assert(‹p›);
            if (verbose) puts("");
            if (0) return 1;
        }
        """,
    "a.cpp": """
        template <class T> int f() {
            if («!a») throw E();
            if (auto x = g(); «!x») return 1;
            if (‹old›) std::filesystem::remove_all(p);
            if (auto x = g()) return 1;
            if (T *x = g()) return 1;
            if constexpr (sizeof(T) > 1) return 1;
        }
        """,
    "a.rb": """
        def f
          return if «a»
          raise E unless ‹b›
          xs.each { |x| next if «x» }
          ‹c = g› or raise E
          ‹d› || abort("no")
          unless ‹e› then warn "no"; exit 1 end
          if «g» then return elsif «h» then fail end
          FileUtils.rm_rf(p) unless «dry_run»
          File.delete(p) if ‹old›
          puts 1 if verbose
          value = a || raise(E)
          a || raise(E)
        end
        exit f if __FILE__ == $0
        """,
    "A.java": """
        class A { void f() {
            if («a») throw new E(); else if («b») { log(); System.exit(1); }
            if (‹old›) Files.delete(p);
            if («o instanceof String s») return;
            if (!(o instanceof String s)) return;
            if («!(o instanceof String)») return;
            if (a || (x = g()) == null) return;
            assert ‹safe› : "unsafe";
            if (verbose) log();
        } }
        """,
    "a.php": """
        <?php
        function f() {
            if («$a») { throw new E(); } elseif («$b») { exit(1); } elseif (‹$c›) { g(); } else { die; }
            if («$d»): return; endif;
            ‹$h = fopen($p)› or die("no");
            if (‹$old›) unlink($p);
            if (‹!$this->dryRun›) $this->go();
            if ($verbose) echo 1;
        }
        """,
    "a.sh": """
        ‹[ -f x ]› || exit 1
        «[ -z "$1" ]» && { echo no >&2; exit 2; }
        ‹a && b 2>/dev/null› || die "no" >&2
        if a; «! b | c»; then
            echo no
            return
        elif ‹d› # why
        then :
        else exit 1
        fi
        if ‹[ -z "$DRY_RUN" ]›; then go; fi
        if ‹[ "$DRY_RUN" != 1 ]›; then go; fi
        ‹[ -d old ]› && rm -r old
        «[ -n "$keep" ]» || rm x
        a && echo yes
        if a; then echo exit; fi
        a | b || exit "${PIPESTATUS[0]}"
        if cat <<END; then exit; fi
        END
        """,
}


@pytest.fixture
def project(own_world):
    need(own_world, "ast-grep")
    return own_world


@pytest.fixture(scope="module")
def go_cache(tmp_path_factory):
    return str(tmp_path_factory.mktemp("go-build"))


def find(world, *paths):
    return [json.loads(line) for line in world.bare("list_guards", *paths).expect(0).stdout.splitlines()]


def marked(world, name):
    text = world.path(name).read_bytes()
    for guard in reversed(find(world, name)):
        left, right = (mark.encode() for mark in ("«»" if guard["trips_if"] else "‹›"))
        start, end = guard["start"], guard["end"]
        text = text[:start] + left + text[start:end] + right + text[end:]
    return text


@pytest.mark.parametrize("name", SAMPLES)
def test_what_is_a_guard(project, name):
    sample = textwrap.dedent(SAMPLES[name]).lstrip()
    project.write(name, re.sub("[«»‹›]", "", sample))
    assert marked(project, name).decode() == sample


C_PROGRAM = """
    #include <errno.h>
    #include <stdio.h>
    static int is(int a, int b) { printf("test "); errno = EDOM; return a == b; }
    %s
    static const char *f(int n) {
        const int one = 1;
        if (is(n, one)) return errno == EDOM ? "first" : "errno is lost";
        if (is(n, 0)) { n++; } else { return "second"; }
        return "effect";
    }
    int main(void) { int n; for (n = 0; n < 3; n++) puts(f(n)); printf("%%d\\n", __LINE__); return 0; }
    """
NODE_PROGRAM = """
    const is = (a, b) => (globalThis.process.stdout.write('test '), a === b);
    function f(n, process, require) {
      if (is(n, 1)) return 'first';
      if (is(n, 0)) { n++; } else { return 'second'; }
      return 'effect';
    }
    for (const n of [0, 1, 2]) console.log(f(n));
    console.log(new Error().stack.match(/:(\\d+):/)[1]);
    """
RUST_PROGRAM = """
    #![deny(warnings, rust_2018_idioms)]
    %s
    fn is(a: i32, b: i32) -> bool { print!("test "); let _ = std::fs::metadata("absent"); a == b }
    fn f(n: i32) -> &'static str {
        let one = 1;
        if is(n, one) { return %s; }
        if is(n, 0) { print!(""); } else { return "second"; }
        "effect"
    }
    fn main() { for n in 0..3 { println!("{}", f(n)); } println!("{}", line!()); }
    """
SHELL_PROGRAM = """
    set -eu
    is() { printf 'test '; return $(($1 == $2 ? 0 : 7)); }
    f() {
        is "$1" 1 && { echo first; return; }
        is "$1" 0 || { [ $? = 7 ] && echo second; return; }
        echo effect
    }
    f 0; f 1; f 2
    """
STRICT = "-O2 -Wall -Wextra -Werror -pedantic -Wshadow -Wconversion"

# Each calls f with 0, 1 and 2. Its first guard trips for 1, and its second for 1 and 2.
PROGRAMS = {
    "python": ("a.py", [], "", f"{PYTHON} -W error a.py", """
        import sys
        def same(a, b): print("test", end=" "); return a == b
        class A:
            def f(self, n, exec=None, posix=None):
                if found := same(n, 1): return found and "first"
                if same(n,
                        0): pass
                else: return "second"
                return "effect"
        for n in range(3): print(A().f(n))
        print(sys._getframe().f_lineno)
        """),
    "commonjs": ("a.js", ["node"], "", "node a.js", NODE_PROGRAM),
    "module": ("a.mjs", ["node"], "", "node a.mjs", NODE_PROGRAM),
    "old node": ("a.mjs", ["node"], "", "node a.mjs", "\n    delete process.getBuiltinModule;" + NODE_PROGRAM),
    "typescript": ("a.ts", ["node", "tsc"], "tsc --strict --noUnusedLocals --lib es5 --skipLibCheck a.ts", "node a.js", """
        declare const process: { stdout: { write(text: string): void } };
        const say = (text: string) => process.stdout.write(text);
        const isNull = (a: unknown): a is null => (say('test '), a === null);
        const isText = (a: unknown): a is string => (say('test '), typeof a === 'string');
        function f(n: string | number | null): string {
          if (isNull(n)) return 'first';
          if (isText(
            n)) { say(''); } else { return 'second'; }
          const narrowed: string = n;
          return ['effect', narrowed][0];
        }
        for (const n of ['0', null, 2]) say(f(n) + '\\n');
        """),
    "go": ("a.go", ["go"], "go vet a.go; go build -o a a.go", "./a", """
        // package comment
        /* package other */ package main // it is
        import ("fmt"; "runtime")
        type flag bool
        func is(a, b int) flag { fmt.Print("test "); return a == b }
        func f(n, syscall int) string {
            if found := is(n, 1); found { return "first" }
            if is(n, 0) { n++ } else { return "second" }
            return "effect"
        }
        func main() {
            for n := 0; n < 3; n++ { fmt.Println(f(n, 0)) }
            _, _, line, _ := runtime.Caller(0)
            fmt.Println(line)
        }
        """),
    "c": ("a.c", ["gcc"], f"gcc -std=c89 {STRICT} -o a a.c", "./a", C_PROGRAM % ""),
    "c++": ("a.cc", ["g++", "clang"], f"g++ -std=c++14 {STRICT} -o a a.cc; clang {STRICT} -fsyntax-only a.cc",
            "./a", C_PROGRAM % (
        'constexpr int g(int n) { if (n) return 1; return 1; } static_assert(g(1), "");')),
    "safe rust": ("a.rs", ["rustc"], "rustc --edition 2021 a.rs", "./a",
                  RUST_PROGRAM % ("#![forbid(unsafe_code)] // no unsafe {", '"first"')),
    "rust with errno": ("a.rs", ["rustc"], "rustc a.rs", "./a", RUST_PROGRAM % (
        "#![deny(unsafe_code)]",
        'match std::io::Error::last_os_error().raw_os_error() { Some(2) => "first", _ => "lost" }')),
    "ruby": ("a.rb", ["ruby"], "", "ruby -w a.rb", """
        def is(a, b) = (print "test "; a == b)
        def f(n)
          return $! || "first" if is n, 1
          is n, 0 or return "second"
          "effect"
        end
        3.times { |n| puts f(n) }
        puts __LINE__
        """),
    "java": ("A.java", ["javac", "java"], "javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror A.java", "java -cp . A", """
        class A {
            static boolean is(int a, int b) { System.out.print("test "); return a == b; }
            static String f(int n) {
                int m;
                if (is(m = n, 1)) return "first";
                if (is(m, 0)) { m++; } else { return "second"; }
                return "effect";
            }
            public static void main(String[] a) { for (int n = 0; n < 3; n++) System.out.println(f(n)); }
        }
        """),
    "php": ("a.php", ["php"], "", "php a.php", """
        <?php
        namespace App;
        set_error_handler(function () { echo "handler"; });
        function is($a, $b) { echo "test "; return $a === $b; }
        function f($n) {
            if (is($n, 1)) return error_get_last() ?? "first";
            if (is($n, 0)) { $n++; } else { return "second"; }
            return "effect";
        }
        foreach ([0, 1, 2] as $n) echo f($n), "\\n";
        echo __LINE__, "\\n";
        """),
    "sh": ("a.sh", [], "", "sh a.sh", SHELL_PROGRAM),
    "bash": ("a.sh", [], "", "bash a.sh", SHELL_PROGRAM),
}
UNCHANGED = ["test test effect", "test first", "test test second"]


@pytest.mark.parametrize("uses, output, trips", [
    ((TELLS, TELLS), UNCHANGED, [0, 1]),
    ((FORCED, TELLS | FORCED), ["test test effect"] * 3, [1, 1]),
], ids=["telling", "forced"])
@pytest.mark.parametrize("language", PROGRAMS)
def test_rewritten_program(project, go_cache, language, uses, output, trips):
    name, tools, build, run, text = PROGRAMS[language]
    need(project, "strace", *tools)
    project.env["GOCACHE"] = go_cache
    lines = project.write(name, text).read_text().splitlines()
    first = len(find(project, name)) - 2
    project.prepare(f"USES={str(uses[0]) * (first + 1)}{uses[1]} list_guards {name}; {build}")
    result = project.bare("strace", "-fo", "calls", "-e", "trace=%file", *run.split()).expect(0)
    line = [str(number) for number, text in enumerate(lines, 1)
            if re.search(r"__LINE__|f_lineno|line!|Caller|\.stack", text)]
    assert (result.stdout.splitlines(), result.stderr) == (output + line, "")
    calls = re.findall(r'(\w+)\(.*"/dev/null/unscathed-guard/(\d+)"(.*)', project.path("calls").read_text())
    assert [int(number) - first for _, number, _ in calls] == trips
    assert all(re.match("unlink|rmdir|mkdir", call) or "O_WRONLY" in rest for call, _, rest in calls)


def test_a_guard_tells_in_jest_with_fs_mocked(project):
    need(project, "strace", "node", "jest")
    project.write("package.json", "{}")
    project.write("a.js", "exports.f = (a) => { if (a) return 1; };")
    project.write("a.test.js", "jest.mock('fs'); test('f', () => expect(require('./a').f(1)).toBe(1));")
    project.prepare("USES=1 list_guards .; strace -fo calls --seccomp-bpf -e trace=openat jest")
    assert project.path("calls").read_text().count("unscathed-guard/0") == 1


def test_rust_without_std_tells(project):
    need(project, "rustc")
    project.write("a.rs", '#![no_std]\n#![deny(warnings)]\npub fn f(a: u8) { assert!(a > 1, "{}", a); }')
    project.prepare("USES=1 list_guards .; rustc --crate-type lib --emit metadata a.rs")


GUARDED = "[ -f x ] || exit\n"


def test_which_files_are_searched(project):
    searched = ["a.sh", "bin/tool", "bin/with-env", "lib/contest.sh"]
    skipped = ["tests/a.sh", "test_a.sh", "a_test.sh", "vendor/a.sh", "x/node_modules/a.sh", ".hidden/a.sh",
               "built/a.sh", "lib/made.sh", "env/a.sh"]
    for name in searched + skipped + ["notes"]:
        project.write(name, GUARDED)
    project.write("bin/tool", "#!/bin/sh\n" + GUARDED)
    project.write("bin/with-env", "#!/usr/bin/env -S python3 -u\nif a: raise E\n")
    project.write("env/pyvenv.cfg")
    project.write(".gitignore", "built/\nmade.sh\n")
    project.write("sgconfig.yml", "not: [valid")
    project.write(project.temp / "sgconfig.yml", "not: [valid")
    project.write(project.temp / ".ignore", "*\n")
    project.path("link.sh").symlink_to(project.write("~/outside.sh", GUARDED))
    project.prepare("git init -q")
    assert [guard["file"] for guard in find(project, ".", "lib", "a.sh")] == searched
    assert [guard["file"] for guard in find(project, *skipped)] == sorted(skipped)
    assert [guard["file"] for guard in find(project, "built", "tests")] == ["built/a.sh", "tests/a.sh"]
    assert sorted(path.name for path in project.temp.iterdir()) == [".ignore", "sgconfig.yml"]


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", "# é😀\r\n".encode(), b"# \xe9\xff\n", b"# ast-grep-ignore\n"])
def test_offsets_are_those_of_the_file(project, start):
    project.write("a.py", start + "if a == 'ü':\r\n    raise E\r\n".encode())
    assert marked(project, "a.py") == start + "if «a == 'ü'»:\r\n    raise E\r\n".encode()


def test_a_byte_order_mark_stays_first(project):
    project.write("a.c", b"\xef\xbb\xbfint f(int a) {\r\n if (a) return 1;\r\n return 0; }\r\n")
    project.prepare("USES=1 list_guards a.c; gcc -fsyntax-only a.c")


def test_a_broken_file_stops_nothing(project):
    project.write("a.py", "def (:\n if )\n")
    project.write("b.py", b"\0\1")
    project.write("c.sh", GUARDED)
    assert [(guard["file"], guard["forced"]) for guard in find(project, ".")] == [("c.sh", "{ [ -f x ] || true; }")]


@pytest.mark.parametrize("path, words", [
    ("absent", "absent: No such file"), ("..", "not inside the root"), ("data", "no guard in"),
    ("plain.sh", "no guard in"), ("data/table.csv", "none of the languages"),
])
def test_a_path_that_gives_nothing_is_refused(project, path, words):
    project.write("a.sh", GUARDED)
    project.write("plain.sh", "echo\n")
    assert words in project.bare("list_guards", "a.sh", path).expect(OWN_ERROR).stderr


def test_without_a_working_ast_grep(own_world):
    own_world.write("a.sh", GUARDED)
    own_world.env["PATH"] = f"{own_world.programs}:{own_world.root}/bin"
    message = own_world.bare("list_guards", ".").expect(OWN_ERROR).stderr
    assert all(word in message for word in ("conda-forge", "@ast-grep/cli", "ast-grep-cli"))
    own_world.write("bin/ast-grep", "#!/bin/sh\necho too old >&2; exit 2\n", 0o755)
    assert "too old" in own_world.bare("list_guards", ".").expect(OWN_ERROR).stderr
