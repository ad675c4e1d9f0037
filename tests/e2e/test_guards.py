"""A survey of guards: which tests it runs, what it follows, and what it will not call safe."""
import json
import os
import shutil

import pytest
from surveying import output_of, survey
from world import ESCAPED, GAP, PYTHON

PYTEST = PYTHON, "-m", "pytest", "-v", "-p", "no:xdist"
AST_GREP = shutil.which("ast-grep")


@pytest.fixture
def world(user_world):
    if not AST_GREP:
        pytest.skip("ast-grep is not installed")
    tools = user_world.mkdir("../tools")
    shutil.copy(os.path.realpath(AST_GREP), tools / "ast-grep")
    user_world.env["PATH"] += f":{tools}"
    return user_world


def guards(world, *command, options=()):
    before = world.snapshot()
    result = survey(world, "--guards", ".", *options, "--", *command)
    assert world.snapshot() == before
    return result


def dangers(result):
    return {(e["test"], e["target"]) for m in result.survey["mutants"] for e in m["escapes"]}


def marked_suite(world, **tests):
    """Shell tests with names, which no runner can run singly."""
    mark = "mark() { true 2>/dev/null >\"/dev/null/unscathed/$1\" || true; }\n"
    body = "".join(f"mark {name}; {script} || red=1\n" for name, script in tests.items())
    return "sh", world.write("tests/run.sh", f"{mark}red=0\n{body}exit $red\n")


APP = """\
import os
def wipe(path):
    if len(path) > 9000:
        raise ValueError("long")
    if not path.endswith(".scratch"):
        raise ValueError("not scratch")
    os.unlink(path)
"""


def test_only_the_tests_that_trip_a_guard_are_run(world):
    world.write("app.py", APP)
    world.write("test_app.py", """
        import app, os, pytest
        def test_unrelated(): pass
        def test_refuses():
            with pytest.raises(ValueError): app.wipe(os.path.expanduser("~/diary"))
        """)
    result = guards(world, *PYTEST).expect(ESCAPED)
    assert dangers(result) == {("test_app.py::test_refuses", str(world.path("~/diary")))}
    never, forced = result.survey["mutants"]
    assert (never["verdict"], never["reason"], never["run"]) == ("not-covered", "no test trips it", None)
    assert (forced["verdict"], forced["tests"]) == ("killed", ["test_app.py::test_refuses"])
    assert "test_unrelated" not in output_of(world, forced)
    assert "dangerous test test_app.py::test_refuses\n    mutant   app.py:5 " in result.stderr
    assert "app.py:3" not in result.stderr


def test_what_a_test_does_only_when_run_alone_is_not_the_guards_doing(world):
    world.write("app.py", "def check(x):\n    if x < 0:\n        return False\n    return True\n")
    world.write("test_app.py", """
        import app, os
        def set_up(): os.makedirs(os.path.expanduser("~/.made"), exist_ok=True)
        def test_first(): set_up()
        def test_second(): set_up(); assert not app.check(-1)
        """)
    assert list(guards(world, *PYTEST).expect(0).verdicts.values()) == ["killed"]


def test_a_test_that_needs_another_is_run_with_the_whole_command(world):
    world.write("app.py", APP)
    world.write("test_app.py", """
        import app, os, pytest
        paths = []
        def test_first(): paths.append(os.path.expanduser("~/diary"))
        def test_second():
            path = paths[0]
            with pytest.raises(ValueError): app.wipe(path)
        """)
    assert {test for test, _ in dangers(guards(world, *PYTEST).expect(ESCAPED))} == {"test_app.py::test_second"}


@pytest.mark.parametrize("first, second, flags, status", [
    ("app.run(True, int)", "for path in paths: app.run(True, lambda: os.unlink(path))", (), ESCAPED),
    ("app.run(True, lambda: 1 / 0)", "path = paths[0]; app.run(True, lambda: os.unlink(path))", ("-x",), GAP),
])
def test_one_of_several_tests_needs_another(world, first, second, flags, status):
    world.write("app.py", "def run(refuse, action):\n    if refuse:\n        return\n    action()\n")
    world.write("test_app.py", f"""
        import app, os
        paths = []
        def test_set_up(): paths.append(os.path.expanduser("~/diary"))
        def test_first(): {first}
        def test_second():
            {second}
        """)
    guards(world, *PYTEST, *flags).expect(status)


@pytest.mark.parametrize("script", [
    "cmp -s app.sh ../original || exit 2; sh app.sh; exit 1",
    f"sh app.sh; {PYTHON} -m unittest -f absent",
])
def test_a_red_control_does_not_excuse_a_run_that_ended_early(world, script):
    world.write("app.sh", '[ -n "$1" ] || exit 0\n')
    world.prepare("cp app.sh ../original")
    result = guards(world, "sh", "-c", script, options=["--red-control"]).expect(GAP)
    assert result.survey["control"]["gaps"]


def test_a_crash_does_not_hide_the_next_test(world):
    world.write("app.py", "def run(refuse, action):\n    if refuse:\n        return\n    action()\n")
    world.write("test_app.py", """
        import app, os
        def test_crashes(): app.run(True, lambda: os._exit(3))
        def test_deletes(): app.run(True, lambda: os.unlink(os.path.expanduser("~/diary")))
        """)
    assert {test for test, _ in dangers(guards(world, *PYTEST).expect(ESCAPED))} == {"test_app.py::test_deletes"}


def test_three_checks_in_a_row(world):
    world.write("wipe.sh", """
        [ -f "$1.mine" ] || exit 1
        [ -f "$1.old" ] || exit 2
        [ -f "$1.unused" ] || exit 3
        rm "$1"
        """)
    result = guards(world, *marked_suite(world, refuses="! sh wipe.sh ~/diary")).expect(ESCAPED)
    (deepest,) = [m for m in result.survey["mutants"] if m["escapes"]]
    assert [part.split()[0] for part in deepest["name"].split(", then ")] == ["wipe.sh:1", "wipe.sh:2", "wipe.sh:3"]


def test_survivors_do_not_decide_the_status(world):
    world.write("app.sh", '[ -n "$1" ] || exit 0\n')
    result = guards(world, *marked_suite(world, passes="sh app.sh")).expect(0)
    assert list(result.verdicts.values()) == ["survived"]
    assert "<failure" not in world.unscathed("report", "--format", "junit", result.file).stdout


def test_a_suite_that_loads_another_copy_is_a_gap(world):
    world.write("app.sh", '[ -n "$1" ] || exit 0\n')
    world.prepare("cp app.sh ../installed.sh")
    result = guards(world, "sh", "../installed.sh").expect(GAP)
    assert "never opened app.sh" in result.stderr


def test_a_suite_that_fails_when_instrumented_is_a_gap(world):
    world.write("app.sh", '[ -n "$1" ] || exit 0\n')
    world.prepare("cp app.sh ../original")
    result = guards(world, "cmp", "-s", "app.sh", "../original").expect(GAP)
    assert list(result.verdicts.values()) == ["inconclusive"]


def test_the_list_is_a_registry(world):
    world.write("wipe.sh", '[ -f "$1.x" ] || exit 1\n: between\n[ -f "$1.x" ] || exit 1\n')
    listed = world.unscathed("survey", "--guards", "wipe.sh", "--list").expect(0).stdout
    assert [m["name"].split()[0] for m in json.loads(listed)["mutations"]] == ["wipe.sh:1", "wipe.sh:3"]
    world.write("m.json", listed.encode())
    result = survey(world, "m.json", "--", "sh", "-c", "! sh wipe.sh x").expect(1)
    assert [m["edits"][0]["location"]["end"]["line"] for m in result.survey["mutants"]][1] >= 3


@pytest.mark.parametrize("arguments, word", [
    (("--guards", "."), "needs the command"),
    (("--guards", ".", "lib", "--", "true"), "repeat --guards"),
    (("--guards", "absent", "--", "true"), "absent"),
])
def test_usage(world, arguments, word):
    world.unscathed("survey", *arguments).expect_refusal(word)
