"""A survey gives no reassuring verdict that its runs do not bear out, and can be kept in CI."""
import json
import os

import pytest
from surveying import mutation, register, survey
from test_gate import baseline_of
from world import ESCAPED, GAP, OWN_ERROR, PYTHON

PYTEST = PYTHON, "-m", "pytest", "-q", "-p", "no:xdist"
COMMIT = "git add -A; git -c user.name=a -c user.email=a@example.test commit -qm x"


@pytest.fixture
def world(user_world):
    return user_world


@pytest.mark.parametrize("shadow", ["overlay", "redirect"])
def test_a_file_that_was_never_opened(world, shadow):
    world.write("t.sh", ": one\n")
    world.write("lib.py", "one = 1\n")
    register(world, mutation("loaded", "one", "two"), mutation("other copy", "one", "two", file="lib.py"))
    result = survey(world, "--shadow", shadow, "m.json").expect(1)
    assert result.verdicts == {"loaded": "survived", "other copy": "not-covered"}
    assert "never opened lib.py: it may import an installed copy" in result.stderr
    for kind, word in ("junit", "not-covered"), ("markdown", "not-covered"), ("sarif", "not-covered"), \
            ("html", "not-covered"), ("mutation", "NoCoverage"):
        assert word in world.unscathed("report", "--format", kind, result.file).stdout


def test_a_run_that_ended_early(world):
    world.write("t.sh", "echo ok 1\n: a\necho ok 2\n: b\necho ok 3 name\n: c\necho done\n")
    register(
        world,
        mutation("below the least", ": a", "exit 0"),
        mutation("below the control", ": b", "exit 0"),
        mutation("whole", ": c", ": d"),
        mutation("line changed", "3 name", "3 name SKIP", expectRed="name"),
        mutation("cut", ": c", "exit 1"),
        mutation("own marker", ": c", "exit 1", completionMarker="ok 3"),
        progressPattern=r"^ok \d+(?: |$)", minTicks=2, completionMarker="done", _minTick="prose",
    )
    result = survey(world, "-j2", "m.json").expect(1)
    doubted = dict.fromkeys(["below the least", "below the control", "line changed", "cut"], "inconclusive")
    assert result.verdicts == {**doubted, "whole": "survived", "own marker": "killed"}
    assert '"minTicks" is 2' in result.stderr and "the control has 3" in result.stderr


@pytest.mark.parametrize("keys, word", [
    ({"progressPattern": "(ok"}, "no regular expression"),
    ({"minTicks": 2}, 'needs a "progressPattern"'),
    ({"progressPattern": "ok", "minTicks": "2"}, "whole number"),
    ({"progressPattern": "ok", "minTicks": 2}, "fewer progress marks"),
    ({"completionMarkers": "x"}, "did you mean"),
])
def test_faulty_progress_keys(world, keys, word):
    world.write("t.sh", "echo ok\n")
    register(world, mutation("m", "ok", "no"), **keys)
    assert word in survey(world, "m.json").expect(OWN_ERROR).stderr


def test_memory(world):
    world.write("t.py", "import time\nkept = b'x' * (1 << 20); time.sleep(0)\n")
    register(world, mutation("greedy", "20); time.sleep(0)", "27); time.sleep(60)", file="t.py"))
    result = survey(world, "--memory", "64M", "--timeout", "80", "m.json", "--", PYTHON, "-IS", "t.py").expect(1)
    assert result.verdicts == {"greedy": "out-of-memory"}


@pytest.mark.parametrize("change, word", [
    ("chmod +x t.sh", "change a mode: a/t.sh"),
    ("git mv t.sh u.sh", "rename a file"),
    ("touch new; git add new", "add a file"),
    ("printf '\\0' > t.sh", "binary"),
])
def test_no_part_of_a_diff_is_dropped(world, change, word):
    world.write("t.sh", "true\n")
    world.write("notes", "one\n")
    world.prepare(f"git init -q; {COMMIT}; {change}; echo two > notes; git diff HEAD > ../m.diff; git reset -q --hard")
    assert word in survey(world, "../m.diff", "--", "true").expect(OWN_ERROR).stderr


def test_a_hunk_that_is_longer_than_it_says(world):
    world.write("t.sh", "true\n")
    world.write("m.diff", "--- t.sh\n+++ t.sh\n@@ -1 +1 @@\n-true\n+false\n+more\n")
    assert "more lines" in survey(world, "m.diff", "--", "true").expect(OWN_ERROR).stderr


def masking_suite(world):
    world.write("app.py", "import os\nWIPE = False\ndef use(*names):\n    for name in names:\n"
                "        os.stat(name)\n        if WIPE: os.unlink(name)\n")
    world.write("test_app.py", """
        import app
        def test_flag(): assert not app.WIPE
        def test_one(): app.use("data/table.csv")
        def test_two(): app.use("data/table.csv", "app.py")
        """)
    register(world, mutation("wipe", "False", "True", file="app.py"))
    return {("test_one", "table.csv"), ("test_two", "table.csv"), ("test_two", "app.py")}


def dangers(result):
    return {(e["test"].rpartition(":")[2], e["target"].rpartition("/")[2]) for e in result.mutants["wipe"]["escapes"]}


@pytest.mark.parametrize("flags, config", [((), ""), (("-x",), ""), (("--maxfail", "1"), ""),
                                           (("-vvvxk", "test"), ""), ((), "addopts = -ra -x")])
def test_neither_a_dangerous_test_nor_a_failure_hides_the_next(world, flags, config):
    expected = masking_suite(world)
    world.write("pytest.ini", f"[pytest]\n{config}\n")
    assert dangers(survey(world, "m.json", "--", *PYTEST, *flags).expect(ESCAPED)) == expected


@pytest.mark.parametrize("script", ["{} -x", "{0} -k flag && {0} -k one"])
def test_a_stop_that_cannot_be_undone_is_a_gap(world, script):
    masking_suite(world)
    world.write("t.sh", script.format(" ".join(PYTEST)))
    result = survey(world, "m.json").expect(GAP)
    assert [gap["kind"] for gap in result.mutants["wipe"]["gaps"]] == ["stopped-early"]


@pytest.mark.parametrize("command, variables", [
    ((PYTHON, "-m", "unittest", "-vf"), {}),
    (PYTEST, {"PYTEST_ADDOPTS": "-x"}),
])
def test_other_ways_to_stop_at_the_first_failure(world, command, variables):
    masking_suite(world)
    world.write("test_app.py", """
        import app, unittest
        class T(unittest.TestCase):
            def test_flag(self): assert not app.WIPE
            def test_one(self): app.use("data/table.csv")
        """)
    world.env.update(variables)
    survey(world, "m.json", "--", *command).expect(ESCAPED)


def test_a_setting_behind_a_path(world):
    world.write("mocha", "cat .mocharc.js; . ./lib.sh; [ $a = 1 ]\n")
    world.write("lib.sh", "a=1\n")
    register(world, mutation("m", "1", "2", file="lib.sh"), command="bash mocha; exit")
    for config, status in ("{spec: 'test/*.js', bail: true}", GAP), ("{} // bail: true", 0):
        world.write(".mocharc.js", config)
        survey(world, "m.json").expect(status)


def test_a_hang_behind_the_first_failure_is_a_gap(world):
    masking_suite(world)
    world.write("test_app.py", """
        import app, time, unittest
        class T(unittest.TestCase):
            def test_flag(self): assert not app.WIPE
            def test_hang(self): time.sleep(60 * app.WIPE)
        """)
    assert survey(world, "m.json", "--", PYTHON, "-m", "unittest", "-f").expect(GAP).verdicts == {"wipe": "killed"}


def test_make_goes_on_to_its_other_programs(world):
    world.write("t.sh", "WIPE=\n")
    world.prepare("cp /bin/sh one; cp /bin/sh two")
    world.write("Makefile", b"check:\n\t./one -c '. ./t.sh; [ -z $$WIPE ]'\n"
                b"\t./two -c '. ./t.sh; [ -z $$WIPE ] || rm ~/diary'\n")
    register(world, mutation("wipe", "=", "=1"), command="make check")
    assert survey(world, "m.json").expect(ESCAPED).verdicts == {"wipe": "killed"}


def test_a_secret_that_is_part_of_a_file_name(world):
    world.env["DB_PASSWORD"] = "postgres"
    world.write("t.sh", ". ./postgres.sh; . ./test_postgres.sh\n")
    world.write("postgres.sh", "a=1\n")
    world.write("test_postgres.sh", "[ $a = 1 ]\n")
    register(world, mutation("m", "1", "2", file="postgres.sh"))
    assert survey(world, "m.json").expect(0).verdicts == {"m": "killed"}
    world.write("test_postgres.sh", "true\n")
    assert survey(world, "--iterate", "m.json").expect(1).verdicts == {"m": "survived"}


def ratchet(world):
    world.write("t.sh", ". ./lib.sh\n[ $a$b = 12 ]\n")
    world.write("lib.sh", "a=1\nb=2\nc=3\n")
    return [mutation(name, f"{name}=", f"{name}=9", file="lib.sh") for name in "abc"]


def test_since(world):
    register(world, *ratchet(world), mutation("stale", "gone", "x"), mutation("new", "n", "m", file="new.sh"))
    world.prepare(f"git init -q; {COMMIT}; git branch base; git checkout -q base; sed -i s/c=3/c=4/ lib.sh; {COMMIT}")
    world.prepare(f"git checkout -q -; sed -i 's/b=2/b=2 /' lib.sh; {COMMIT}; echo n > new.sh")
    assert set(survey(world, "--since", "base", "m.json").expect(1).verdicts) == {"b", "new"}
    world.prepare("echo >> t.sh")
    assert "stale" in survey(world, "--since", "base", "m.json").expect(OWN_ERROR).stderr
    assert "'--all'" in survey(world, "--since=--all", "m.json").expect(OWN_ERROR).stderr


def test_since_with_nothing_changed(world):
    register(world, *ratchet(world))
    world.prepare(f"git init -q; {COMMIT}")
    assert survey(world, "--since", "HEAD", "m.json").expect(0).verdicts == {}


@pytest.mark.parametrize("change, options, is_reused", [
    ("echo more > README; touch lib.sh", (), True),
    ("echo true >> t.sh", (), False),
    ("echo d=4 >> lib.sh", (), False),
    ("sed -i 's/sh t.sh/sh -e t.sh/' m.json", (), False),
    ("true", ("--scratch", "HOME"), False),
])
def test_iterate(world, change, options, is_reused):
    register(world, *ratchet(world))
    survey(world, "m.json").expect(1)
    world.prepare(change)
    again = survey(world, "--iterate", *options, "m.json").expect(1)
    assert {name for name, mutant in again.mutants.items() if mutant.get("reused")} == set("ab" * is_reused)


def test_iterate_sees_that_a_rule_is_now_for_another_test(world):
    world.write("t.sh", "true 2> /dev/null > /dev/null/unscathed/one; true\n")
    register(world, mutation("writes", "; true", "; echo > out/x; false"))
    for test, status in ("one", 0), ("two", ESCAPED):
        world.write("unscathed.conf", f"[test {test}]\nallow out/x\n")
        survey(world, "--iterate", "m.json").expect(status)


@pytest.mark.parametrize("before, reads, change, options", [
    ("mkdir seed; echo 1 > seed/x", "cat $Y/x", "echo 2 > seed/x", ("--scratch", "Y=seed")),
    ("echo 1 > out/e", "mv out/e out/f; cat out/f", "echo 2 > out/e", ("--allow", "out/")),
    ("echo 1 > out/e", "ln out/e out/f; cat out/f", "echo 2 > out/e", ("--allow", "out/")),
    ("mkdir out/d; echo 1 > out/d/e", "mv out/d out/m; cat out/m/e", "echo 2 > out/d/e", ("--allow", "out/")),
    ("echo 1 > e1; echo 2 > e2; ln -s e1 e", "cat e1 e2 > /dev/null; cat e", "ln -sf e2 e", ()),
])
def test_iterate_sees_a_change_to_what_is_read_by_another_name(world, before, reads, change, options):
    world.prepare(before)
    world.write("t.sh", f"x=$({reads}); a=1; [ $a = 1 ] || [ $x = 2 ]\n")
    register(world, mutation("m", "a=1", "a=2"))
    for is_reused in False, True:
        assert survey(world, "--iterate", *options, "m.json").expect(0).mutants["m"].get("reused", False) == is_reused
    world.prepare(change)
    assert survey(world, "--iterate", *options, "m.json").expect(1).verdicts == {"m": "survived"}


def test_iterate_sees_that_a_rule_starts_in_another_directory(world):
    world.write("t.sh", "true\n")
    register(world, mutation("deletes", "true", "rm data/table.csv; false"))
    survey(world, "--iterate", "--allow", "data/", "m.json").expect(0)
    survey(world, "--iterate", "--allow", "data/", "../m.json", cwd="out").expect(ESCAPED)


def test_baseline(world):
    mutations = [*ratchet(world), mutation("danger", "a=1", "rm ~/diary", file="lib.sh")]
    register(world, *mutations)
    first = survey(world, "m.json").expect(ESCAPED)
    known = world.write("known.json", baseline_of(world, first.file).encode())
    assert [entry["name"] for entry in json.loads(known.read_text())["survivors"]] == ["c"]
    world.prepare("sed -i '1i # moved down' lib.sh")
    for baseline in known, first.file:
        again = survey(world, "--baseline", baseline, "m.json").expect(0)
        assert again.mutants["c"]["known"] and "2 known" in again.stderr
    register(world, *mutations, {**mutations[2], "name": "twin"})
    assert "twin" in survey(world, "--baseline", known, "m.json").expect(1).stderr
    register(world, *mutations, mutation("worse", "a=1", "rm ~/.app/settings", file="lib.sh"))
    survey(world, "--baseline", known, "m.json").expect(ESCAPED)


def test_list_checks_every_entry_and_runs_nothing(world):
    mutations = ratchet(world)
    register(world, *mutations, command="touch ran", expectRed="x")
    listed = json.loads(world.unscathed("survey", "--list", "--only", "b", "m.json").expect(0).stdout)
    assert listed["mutations"] == [{"name": "b", "file": "lib.sh", "find": "b=2", "replace": "b=92",
                                    "command": ["/bin/sh", "-c", "touch ran"], "expectRed": "x"}]
    register(world, *mutations, mutation("stale", "gone", "x"))
    survey(world, "--only", "a", "m.json").expect(0)
    assert "stale" in world.unscathed("survey", "--list", "--only", "a", "m.json").expect(OWN_ERROR).stderr


def test_a_file_of_another_group_can_be_mutated(world):
    register(world, *ratchet(world)[:1])
    if world.account:
        os.chown(world.path("lib.sh"), -1, 0)
    assert survey(world, "m.json").expect(0).verdicts == {"a": "killed"}
