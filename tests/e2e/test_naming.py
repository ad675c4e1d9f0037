"""Names from the environment, from arguments and from the marker, under each real runner."""
import os
import shlex
import shutil
from pathlib import Path

import pytest
from naming import assert_reruns_alone, blamed, details, marks, need
from world import PYTHON, python, sh

PYTEST = PYTHON, "-m", "pytest", "-q"


def write_pytest_suite(world, tests, name="test_app.py"):
    path = world.write(name, tests)
    head = (
        "import contextlib, os, subprocess, threading, pytest\n"
        "from unittest import mock\n"
        "HOME = os.environ['HOME']\n"
        "def leave(name):\n"
        "    with contextlib.suppress(OSError): open(f'{HOME}/by-{name}', 'w')\n"
    )
    world.write(name, head + path.read_text())


def test_pytest_names_children_threads_and_phases(world):
    write_pytest_suite(
        world,
        """
        leave("import")
        @pytest.fixture
        def messy():
            leave("setup")
            yield
            leave("teardown")
        def test_fixture(messy): pass
        def test_child(): subprocess.run(["/usr/bin/touch", HOME + "/by-child"], env={})
        def test_starts():
            global late
            late = subprocess.Popen("read go; touch ~/by-late", shell=True, stdin=subprocess.PIPE)
        def test_releases(): late.communicate(b"go")
        def test_thread():
            thread = threading.Thread(target=leave, args=["thread"])
            thread.start()
            thread.join()
        """,
    )
    result = world.audit(*PYTEST)
    assert {name: (e["test"], e.get("phase")) for name, e in marks(result).items()} == {
        "import": (None, None),
        "setup": ("test_app.py::test_fixture", "setup"),
        "teardown": ("test_app.py::test_fixture", "teardown"),
        "child": ("test_app.py::test_child", "call"),
        "late": ("test_app.py::test_starts", "call"),
        "thread": ("test_app.py::test_thread", "call"),
    }
    assert marks(result)["child"]["named_by"] == "environment"
    (touch,) = (c for c in result.inventory["commands"] if c["argv"][0] == "/usr/bin/touch")
    assert touch["test"] == "test_app.py::test_child"
    assert details(result, "teardown", "test") == ["test_app.py::test_fixture (in teardown)"]
    assert details(result, "thread", "test", "at") == ["test_app.py::test_thread", "leave (./test_app.py:5)"]
    assert details(result, "import", "rerun") == []


def test_without_hooks_a_wiped_environment_gives_no_name(user_world):
    write_pytest_suite(
        user_world,
        """
        def test_before(): leave("before")
        def test_wipes():
            with mock.patch.dict(os.environ, clear=True):
                leave("wiped")
        def test_after(): leave("after")
        """,
    )
    assert blamed(user_world.audit(*PYTEST, options=["--no-hooks"])) == {
        "before": "test_app.py::test_before",
        "wiped": None,
        "after": "test_app.py::test_after",
    }


def test_a_name_that_the_run_inherited_is_not_used(user_world):
    user_world.env["PYTEST_CURRENT_TEST"] = "outer.py::test_outer (call)"
    result = user_world.audit(*python("open(os.environ['HOME'] + '/by-one', 'w')"))
    assert blamed(result) == {"one": None}


TWO_CASES = """
    @pytest.mark.parametrize("name, text", [("one", "it's $x"), ("two", "it's $x too")])
    def test_saves(name, text): leave(name)
    """


def test_pytest_rerun_keeps_the_launcher_and_drops_the_selection(user_world):
    write_pytest_suite(user_world, TWO_CASES)
    result = user_world.audit(*PYTEST, "-k", "saves", "test_app.py")
    line = assert_reruns_alone(user_world, result, "one")
    test = "test_app.py::test_saves[one-it's $x]"
    assert shlex.split(line) == ["unscathed", "audit", "--", PYTHON, "-m", "pytest", test]


def test_rerun_finds_a_runner_that_a_script_started_elsewhere(user_world):
    write_pytest_suite(user_world, TWO_CASES, "part/test_app.py")
    user_world.write("Makefile", f"pytest:\n\tcd part && {PYTHON} -m pytest\n")
    assert_reruns_alone(user_world, user_world.audit("make", "pytest"), "two")


def test_rerun_keeps_uv(own_world):
    need(own_world, "uv")
    own_world.env.update(UV_OFFLINE="1", UV_PYTHON=PYTHON)
    write_pytest_suite(own_world, TWO_CASES)
    result = own_world.audit("uv", "run", PYTHON, "-m", "pytest")
    assert " -- uv run " in assert_reruns_alone(own_world, result, "one")


def test_xdist_names_20_of_200(user_world):
    pytest.importorskip("xdist")
    write_pytest_suite(
        user_world,
        """
        @pytest.mark.parametrize("n", range(200))
        def test_n(n, tmp_path):
            (tmp_path / "file").touch()
            if n % 20 == 0: leave(n)
            if n % 20 == 10: subprocess.run(["touch", f"{HOME}/by-{n}"])
        """,
    )
    wanted = {str(n): f"test_app.py::test_n[{n}]" for n in range(0, 200, 10)}
    assert blamed(user_world.audit(*PYTEST, "-n4")) == wanted


def write_scripts(world, pattern):
    for name in "one", "two":
        script = f"#!/bin/sh\ntouch ~/by-{name}\necho 1..1\necho ok\n"
        world.write(pattern.format(name), script, mode=0o755)


def test_prove(own_world):
    need(own_world, "prove")
    for name in "one", "two":
        own_world.write(f"t/{name}.t", f'open F, ">$ENV{{HOME}}/by-{name}"; print "1..1\\nok\\n";')
    result = own_world.audit("prove", "-l", "t")
    assert blamed(result) == {"one": "t/one.t", "two": "t/two.t"}
    assert_reruns_alone(own_world, result, "two")


def test_node_tap(own_world):
    """A stand-in starts the files as tap does, which has hundreds of dependencies."""
    need(own_world, "node")
    own_world.write("setup.js")
    own_world.write("helper.js", "require('fs').writeFileSync(`${process.env.HOME}/by-${process.argv[2]}`, '')")
    for name in "one", "two":
        own_world.write(f"test/{name}.js", f"require('child_process').fork('helper.js', ['{name}'])")
    own_world.write("tap", '#!/bin/sh\nfor file; do TAP_CHILD_ID=0 node -r ./setup.js "$file"; done\n', mode=0o755)
    result = own_world.audit("./tap", "test/one.js", "test/two.js")
    assert blamed(result) == {"one": "test/one.js", "two": "test/two.js"}
    assert_reruns_alone(own_world, result, "two")


def test_automake(own_world):
    need(own_world, "autoreconf", "make")
    write_scripts(own_world, "tests/{}.sh")
    own_world.write("Makefile.am", "SUBDIRS = tests\n")
    own_world.write("tests/Makefile.am", "TESTS = one.sh two.sh\n")
    own_world.write(
        "configure.ac",
        """
        AC_INIT([app], [1])
        AM_INIT_AUTOMAKE([foreign])
        AC_CONFIG_FILES([Makefile tests/Makefile])
        AC_OUTPUT
        """,
    )
    own_world.prepare("autoreconf --install; ./configure; make")
    result = own_world.audit("make", "-j2", "check")
    assert blamed(result) == {"one": "one.sh", "two": "two.sh"}
    assert_reruns_alone(own_world, result, "one")


MARK = 'mark() { true 2>/dev/null >"/dev/null/unscathed/$1"; }; '


def test_the_marker_names_until_it_is_cleared(world):
    script = "touch ~/by-early; mark 'a/../b c'; touch ~/by-one; mark ''; touch ~/by-late"
    result = world.audit(*sh(MARK + script))
    assert blamed(result) == {"early": None, "one": "a/../b c", "late": None}
    assert marks(result)["one"]["named_by"] == "marker"
    assert details(result, "one", "rerun") == []


def test_each_thread_has_its_own_marker(user_world):
    code = """
        import contextlib, threading
        marked, done = threading.Barrier(2), threading.Barrier(2)
        def test(name):
            with contextlib.suppress(NotADirectoryError):
                open("/dev/null/unscathed/" + name, "w")
            marked.wait()
            with contextlib.suppress(PermissionError):
                open(os.environ["HOME"] + "/by-" + name, "w")
            done.wait()
        for name in "one", "two":
            threading.Thread(target=test, args=[name]).start()
        """
    assert blamed(user_world.audit(*python(code))) == {"one": "one", "two": "two"}


def test_a_name_cannot_act_on_the_terminal(user_world):
    result = user_world.audit(*sh(MARK + "mark 'a\033[2J\nb'; touch ~/by-one"))
    assert blamed(result) == {"one": "a\033[2J\nb"}
    assert "\033" not in result.stderr and "\nb" not in result.stderr


def test_an_inherited_variable_is_pointed_out(user_world):
    user_world.env["APP_HOME"] = str(user_world.home / ".app")
    result = user_world.audit(*sh('touch "$APP_HOME/by-one"'))
    assert "APP_HOME" in marks(result)["one"]["from_env"]
    assert "comes from the inherited variable APP_HOME" in result.stderr


def save_hook(world, runner, name):
    world.write(name, world.unscathed("hook", runner).expect(0).stdout)


def test_an_unknown_hook_is_refused(user_world):
    user_world.unscathed("hook", "tape").expect_refusal("usage", "tape", "jest", "unittest")


@pytest.mark.parametrize(
    "words, module", [(["tests.test_app"], "tests.test_app"), (["discover", "-s", "tests"], "test_app")]
)
def test_unittest_hook(user_world, words, module):
    save_hook(user_world, "unittest", "unscathed_hook.py")
    user_world.write(
        "tests/test_app.py",
        """
        import os, unittest, unscathed_hook
        class App(unittest.TestCase):
            def test_saves(self): os.system("touch ~/by-one")
            def test_saves_again(self): os.system("touch ~/by-two")
        """,
    )
    result = user_world.audit(PYTHON, "-m", "unittest", *words)
    test = f"{module}.App.test_saves"
    assert blamed(result) == {"one": test, "two": test + "_again"}
    assert_reruns_alone(user_world, result, "one")


JAVASCRIPT_TESTS = """
const leave = (name) =>
    fs.promises.writeFile(`${process.env.HOME}/by-${name}`, "").catch(() => {});
test("saves (once)", () => leave("one"));
test("saves (once) more", () => leave("two"));
describe("settings", () => {
    test("are kept", () => leave("three"));
    test("are kept well", () => leave("four"));
});
"""
NODE_IMPORTS = 'const fs = require("fs"), { test, describe } = require("node:test");'


def test_without_hooks_node_names_files(own_world):
    need(own_world, "node")
    for name in "one", "two":
        body = f'test("x", () => fs.writeFile(process.env.HOME + "/by-{name}", "", () => 0));'
        own_world.write(f"{name}.test.js", NODE_IMPORTS + body)
    result = own_world.audit("node", "--test", options=["--no-hooks"])
    assert blamed(result) == {"one": "one.test.js", "two": "two.test.js"}
    assert details(result, "one", "at") == []
    assert_reruns_alone(own_world, result, "one")


def test_node_hook(own_world):
    need(own_world, "node")
    save_hook(own_world, "node", "unscathed-hook.cjs")
    own_world.write("app.test.js", NODE_IMPORTS + JAVASCRIPT_TESTS)
    result = own_world.audit("node", "--require", "./unscathed-hook.cjs", "--test")
    names = blamed(result)
    assert (names["one"], names["two"]) == ("saves (once)", "saves (once) more")
    # Older versions of node do not tell a test's suite.
    assert names["three"] in ("settings > are kept", "are kept")
    assert_reruns_alone(own_world, result, "one")


def test_jest_hook(own_world):
    need(own_world, "node", "jest")
    save_hook(own_world, "jest", "unscathed-hook.cjs")
    own_world.write("package.json", '{"jest": {"setupFilesAfterEnv": ["./unscathed-hook.cjs"]}}')
    own_world.write("app.test.js", 'const fs = require("fs");' + JAVASCRIPT_TESTS)
    result = own_world.audit("jest")
    assert blamed(result) == {
        "one": "app.test.js > saves (once)",
        "two": "app.test.js > saves (once) more",
        "three": "app.test.js > settings are kept",
        "four": "app.test.js > settings are kept well",
    }
    assert_reruns_alone(own_world, result, "three")


def test_vitest_hook(own_world):
    need(own_world, "node", "vitest")
    save_hook(own_world, "vitest", "unscathed-hook.mjs")
    own_world.write("package.json", '{"type": "module"}')
    package = Path(os.path.realpath(shutil.which("vitest"))).parent
    (own_world.mkdir("node_modules") / "vitest").symlink_to(package)
    config = 'export default { test: { setupFiles: ["./unscathed-hook.mjs"] } };'
    own_world.write("vitest.config.js", config)
    imports = 'import fs from "fs"; import { test, describe } from "vitest";'
    own_world.write("app.test.js", imports + JAVASCRIPT_TESTS)
    result = own_world.audit("vitest", "run")
    assert blamed(result) == {
        "one": "app.test.js > saves (once)",
        "two": "app.test.js > saves (once) more",
        "three": "app.test.js > settings > are kept",
        "four": "app.test.js > settings > are kept well",
    }
    assert_reruns_alone(own_world, result, "three")
