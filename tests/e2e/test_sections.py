"""Rules for some tests only: [test GLOB] in the config file."""
import socket

import pytest
from arming import arm, run
from surveying import mutation, register, survey
from world import ESCAPED, PYTHON, python, sh

MARK = 'mark() { true 2>/dev/null >"/dev/null/unscathed/$1" || true; }\n'


def in_tests(**scripts):
    """A shell script that runs each script as the test of that name, or as none for `nobody`."""
    return MARK + "".join(f"mark '{name.replace('nobody', '')}'; {script}\n"
                          for name, script in scripts.items()) + "true"


def escaped(result):
    return {(e["test"], e["target"]) for e in result.inventory["effects"] if e["escape"]}


@pytest.mark.parametrize("mode", ["audit", "arm", "watch"])
def test_allow_holds_for_its_tests_alone(user_world, mode):
    world = user_world
    world.write("unscathed.conf", "[test inst*]\nallow ~/.new/cache/\n[all]\nallow out/\n")
    script = in_tests(early="mkdir ~/.new", install="mkdir -p ~/.new/cache; echo > ~/.new/cache/a",
                      other="echo > ~/.new/cache/b; echo > out/b", nobody="echo > ~/.new/cache/c")
    result = run(world, mode, *sh(script))
    expected = {"early": "~/.new", "other": "~/.new/cache/b", None: "~/.new/cache/c"}
    assert escaped(result) == {(test, str(world.path(path))) for test, path in expected.items()}
    assert result.inventory["gaps"] == [] and "matched no test" not in result.stderr
    assert world.path("~/.new/cache/a").exists() == (mode != "arm")


def test_pytest_names_are_written_as_they_are_reported(user_world):
    user_world.write("test_it.py", r"""
        import os, pytest
        @pytest.mark.parametrize("name", ["1", "2", "a # b", "c\\"])
        def test_x(name): open("out/" + name, "w")
        """)
    names = "1", "a # b", r"c\\"
    user_world.write("unscathed.conf", "".join(
        f"[test test_it.py::test_x[{name}]] # why\nallow out/\n" for name in names))
    result = user_world.audit(PYTHON, "-m", "pytest", "-q").expect(ESCAPED)
    assert escaped(result) == {("test_it.py::test_x[2]", str(user_world.path("out/2")))}
    assert result.effect_on(user_world.path("out/2"))["source"]["line"] == 3


@pytest.mark.parametrize("rule, script, target", [
    ("deny out/", "echo > out/a", "out/a"),
    ("hide ~/diary", "cat ~/diary", "~/diary"),
    ("hide tool", "./tool", "tool"),
    ("deny exec:tool", "./tool", "tool"),
])
def test_refusal_holds_for_its_tests_and_for_unknown_ones(user_world, rule, script, target):
    user_world.write("tool", "#!/bin/sh\n", 0o755)
    user_world.write("unscathed.conf", f"allow out/\n[test strict]\n{rule}\n")
    result = user_world.audit(*sh(in_tests(nobody=script, strict=script, other=script + " && echo ok")))
    assert {test for test, _ in escaped(result)} == {None, "strict"}
    assert all(path.endswith(str(user_world.path(target))) for _, path in escaped(result))
    assert result.stdout.endswith("ok\n") and "and where no test is known" in result.stderr


def test_hard_link_does_not_pass_an_allow_on(user_world):
    user_world.write("unscathed.conf", "allow out/\n[test owner]\nallow ~/diary\n")
    script = in_tests(owner="ln ~/diary out/d; echo mine > out/d", other="echo lost > out/d")
    result = user_world.audit(*sh(script))
    assert escaped(result) == {("other", str(user_world.path("~/diary")))}
    assert user_world.path("~/diary").read_text() == "mine\n"


def test_live_socket_is_reached_by_its_test_alone(user_world):
    path = user_world.path("out/db.sock")
    user_world.write("unscathed.conf", "[test db]\nlive unix:out/db.sock\n")
    user_world.write("knock.py", "import socket; print(socket.socket(1).connect_ex('out/db.sock'))")
    knock = f"{PYTHON} -IS knock.py"
    with socket.create_server(str(path), family=socket.AF_UNIX):
        user_world.give(path)
        result = arm(user_world, *sh(in_tests(db=knock, other=knock)))
    assert (result.stdout, escaped(result)) == ("0\n111\n", {("other", f"unix:{path}")})


def test_survey_sees_a_mutant_reach_another_tests_place(user_world):
    user_world.write("unscathed.conf", "[test owner]\nallow ~/diary\n")
    user_world.write("t.sh", in_tests(owner="echo > ~/diary", other="echo > /dev/zero"))
    register(user_world, mutation("strays", "/dev/zero", "~/diary"), mutation("stays", "zero", "null"))
    mutants = survey(user_world, "m.json").expect(ESCAPED).mutants
    assert [e["test"] for e in mutants["strays"]["escapes"]] == ["other"]
    assert mutants["stays"]["escapes"] == []


@pytest.mark.parametrize("script, options, is_named", [
    ("echo > out/a", [], True),
    ("echo > ~/diary", [], False),
    ("true", [], False),
    ("true", ["-v"], True),
])
def test_unmatched_section_is_named_only_where_that_helps(user_world, script, options, is_named):
    user_world.write("unscathed.conf", "[test instal]\nallow out/\n")
    result = user_world.audit(*sh(in_tests(install=script)), options=options)
    result.expect(0 if script == "true" else ESCAPED)
    assert ("[test instal], above unscathed.conf:2, matched no test" in result.stderr) == is_named


def test_explain_says_which_tests_a_rule_holds_for(user_world):
    user_world.write("unscathed.conf", """
        allow out/
        [test a[1]*]
        deny out/x
        [test b]
        allow tcp:10.0.0.0/8:*
        """)
    result = user_world.unscathed("explain", "out/x", "tcp:10.1.2.3:80").expect(0)
    path = user_world.path("out/x")
    assert [line for line in result.stdout.splitlines() if not line.startswith(" ")] == [
        f"{path}: allowed",
        f"{path} in [test a[1]*]: protected",
        f"{path} where no test is known: protected",
        "tcp:10.1.2.3:80: protected",
        "tcp:10.1.2.3:80 in [test b]: allowed",
    ]


def test_flag_is_in_no_section(user_world):
    user_world.write("unscathed.conf", "[test a]\ndeny data/\n")
    user_world.audit(*python("open('out/a', 'w')"), options=["--allow", "out/"]).expect_clean()
