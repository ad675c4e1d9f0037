"""Baselines, diff, merged inventories, doctor, and the way to a gate that the manual shows."""
import json
import re
import shutil

import jsonschema
import pytest

from world import ESCAPED, OWN_ERROR, SOURCE, parse_inventory, python, sh

OLD = "echo x > ~/.app/settings; mktemp ~/.app/run.XXXXXXXX >/dev/null"


@pytest.fixture
def world(user_world):
    return user_world


def record(world, name, *argv, options=()):
    file = world.base / f"results/{name}.json"
    result = world.unscathed("arm", "--check", "-o", file, *options, "--", *argv, inventory_file=file)
    result.file = file
    return result


def baseline_of(world, file):
    text = world.unscathed("report", "--format", "baseline", file).expect(0).stdout
    schema = json.loads((SOURCE / "doc/baseline.schema.json").read_text())
    jsonschema.validate(json.loads(text), schema)
    return text


def known(world, *argv):
    """Records a command's escapes, and returns the options of a gate that knows them."""
    old = record(world, "old", *argv).expect(ESCAPED)
    return "--baseline", world.write("known.json", baseline_of(world, old.file).encode())


def in_test(name, script):
    return sh(f"true 2>/dev/null >'/dev/null/unscathed/{name}'; {script}")


def test_only_a_new_escape_fails_the_gate(world):
    gate = known(world, *sh(OLD))
    same = record(world, "same", *sh(OLD), options=gate).expect(0)
    assert (same.inventory["verdict"], same.inventory["gone"]) == ("clean", [])
    assert "2 known escapes" in same.stderr
    more = record(world, "more", *sh(OLD + "; rm ~/diary"), options=gate).expect(ESCAPED)
    new = [e["target"] for e in more.inventory["effects"] if e["escape"] and not e.get("known")]
    assert new == [str(world.path("~/diary"))]
    assert "~/diary" in more.stderr and "settings" not in more.stderr


def test_audit_blocks_what_is_known_and_says_so(world):
    script = sh("rm ~/diary; true")
    result = world.audit(*script, options=known(world, *script)).expect(0)
    assert world.path("~/diary").exists()
    assert "audit blocks these too" in result.stderr


def test_the_gate_says_what_is_gone(world):
    gate = known(world, *sh("rm ~/diary data/table.csv"))
    result = record(world, "less", "rm", "data/table.csv", options=gate).expect(0)
    assert result.inventory["gone"] == [{"target": "~/diary", "op": "delete", "test": None}]
    assert re.search(r"gone +delete ~/diary", result.stderr)


@pytest.mark.parametrize(
    "test, script, status",
    [
        ("t.py::a[2]", "rm ~/diary", 0),
        ("t.py::b[1]", "rm ~/diary", ESCAPED),
        ("t.py::a[1]", "echo > ~/diary", ESCAPED),
    ],
)
def test_test_and_op_count_but_parameters_do_not(world, test, script, status):
    gate = known(world, *in_test("t.py::a[1]", "rm ~/diary"))
    record(world, "new", *in_test(test, script), options=gate).expect(status)


def test_a_name_that_proves_unique_only_later_is_known(world):
    script = python("""
        path = os.path.expanduser("~/.app/settings")
        os.remove(path)
        os.open(path, os.O_CREAT | os.O_EXCL)
    """)
    record(world, "same", *script, options=known(world, *script)).expect(0)


def test_a_baseline_is_sorted_and_holds_on_another_machine(world):
    steps = [*OLD.split("; "), "rm data/table.csv", r"echo > $(printf 'caf\351')", "echo > $S/x"]
    options = "--sentinel", "S"
    first = baseline_of(world, record(world, "one", *sh("; ".join(steps)), options=options).file)
    assert [e["target"] for e in json.loads(first)["escapes"]] == [
        "$S/x", "./caf\ufffd", "./data/table.csv", "~/.app/run.*", "~/.app/settings"
    ]
    world.home = world.home.rename(world.base / "elsewhere")
    world.root = world.root.rename(world.home / "checkout")
    world.env["HOME"] = str(world.home)
    world.write("known.json", b"\xef\xbb\xbf" + json.dumps(json.loads(first), indent=4).encode())
    world.write("unscathed.conf", "baseline known.json\n")
    second = record(world, "two", *sh("; ".join(reversed(steps))), options=options).expect(0)
    assert baseline_of(world, second.file) == first


@pytest.mark.parametrize(
    "text, cause",
    [
        (None, "No such file"),
        ("", "empty"),
        ('{"format": "unscathed-baseline", "version": 1, "escapes": [{', "cut off"),
        ('{"format": "unscathed-baseline", "version": 7, "escapes": []}', "version 7"),
        ('{"format": "unscathed-baseline", "version": 1, "escapes": [{"op": 1}]}', '"target"'),
        ('{"name": "app"}', "not an inventory"),
    ],
)
def test_a_bad_baseline_stops_the_run(world, text, cause):
    if text is not None:
        world.write("bad.json", text)
    result = world.unscathed("audit", "--baseline", "bad.json", "echo", "ran")
    result.expect_refusal("usage", "--baseline", "bad.json", cause)


def test_diff_lists_both_ways_and_fails_only_on_more(world):
    _, baseline = known(world, *sh("rm ~/diary data/table.csv"))
    other = record(world, "other", *sh("rm ~/diary; mkdir ~/new")).file
    assert world.unscathed("diff", baseline, other).expect(ESCAPED).stdout.split("\n") == [
        "unscathed: 1 new escape, 1 gone",
        "    new      mkdir ~/new",
        "    gone     delete ./data/table.csv",
        "",
    ]
    less = record(world, "less", *sh("rm ~/diary"))
    world.unscathed("diff", other, less.inventory["id"]).expect(0)
    world.unscathed("diff", other).expect_refusal("usage", "two runs")


def test_merged_shards_keep_their_commands_homes_and_worst_ending(world):
    gate = known(world, *sh("rm ~/diary ~/.app/settings data/table.csv"))
    one = record(world, "one", *sh("rm ~/diary; true"), options=gate).expect(0)
    world.home = world.home.rename(world.base / "elsewhere")
    world.env["HOME"] = str(world.home)
    two = record(world, "two", *sh("rm ~/.app/settings; mkdir ~/new; exit 3"), options=gate)
    world.unscathed("merge", "-o", "all.json", one.file, two.file).expect(0)
    merged = parse_inventory(world.path("all.json").read_text())
    assert (merged["verdict"], merged["exit"]) == ("escaped", {"code": 3})
    assert [escape["target"] for escape in merged["gone"]] == ["./data/table.csv"]
    commands = {command["id"]: command for command in merged["commands"]}
    assert len(commands) == len(one.inventory["commands"] + two.inventory["commands"])
    assert len({effect["seq"] for effect in merged["effects"]}) == len(merged["effects"]) == 3
    for effect in merged["effects"]:
        command = commands[effect["command"]]
        assert command["argv"][1] == effect["target"]
        assert effect["target"].rpartition("/")[2] in commands[command["parent"]]["argv"][2]
    targets = [e["target"] for e in json.loads(baseline_of(world, "all.json"))["escapes"]]
    assert targets == ["~/.app/settings", "~/diary", "~/new"]


def test_merge_writes_nothing_from_unfit_shards(world):
    good = record(world, "good", "true").file
    world.write("cut.json", good.read_bytes()[:-20])
    world.unscathed("audit", "-o", "audit.json", "true").expect(0)
    for name, cause in ("cut.json", "cut off"), ("audit.json", "modes"), ("no.json", "No such"):
        world.unscathed("merge", "-o", "all.json", good, name).expect_refusal("usage", name, cause)
        assert not world.path("all.json").exists()


@pytest.mark.parametrize(
    "missing, feature, fix, status",
    [
        ("unshare", "overlay", "apparmor_restrict_unprivileged_userns=0", 0),
        ("landlock", "Landlock", "lsm=", 0),
        ("ptrace", "ptrace", "--cap-add SYS_PTRACE", OWN_ERROR),
        ("seccomp", "seccomp", "seccomp=unconfined", OWN_ERROR),
        ("syscall_info", "ptrace", "gVisor", OWN_ERROR),
        ("spec_allow", "seccomp", "gVisor", OWN_ERROR),
    ],
)
def test_doctor_finds_what_is_missing_and_gives_the_fix(world, missing, feature, fix, status):
    world.take_away(missing)
    said = world.unscathed("doctor").expect(status).stdout
    assert re.search(rf"^{feature} +FAILS", said, re.M) and fix in said
    assert re.search(rf"^redirect +{'untried' if status else 'works'}", said, re.M)
    assert list(world.temp.iterdir()) == [] and not world.store.exists()


@pytest.mark.parametrize(
    "missing, cause", [("syscall_info", "PTRACE_GET_SYSCALL_INFO"), ("spec_allow", "SPEC_ALLOW")]
)
def test_doctor_and_a_run_name_the_same_cause(world, missing, cause):
    world.take_away(missing)
    said = world.unscathed("doctor").expect(OWN_ERROR).stdout
    assert re.search(rf"^audit +FAILS .*{cause}", said, re.M)
    refusal = world.unscathed("audit", "echo", "ran").expect_refusal(cause, "gVisor").stderr
    assert not re.search("CONFIG_SECCOMP|SYS_PTRACE", said + refusal)


def test_the_manual_leads_to_a_gate_that_a_new_escape_turns_red(world):
    manual = (SOURCE / "doc/gate.md").read_text().partition("## Suggested rules")[0]
    *adoption, gate = re.findall(r"```sh\n(.*?)```", manual, re.S)
    suite = world.write("tools/pytest", f"#!/bin/sh -e\nmkdir gen; {OLD}\n", mode=0o755)
    world.env["PATH"] = f"{suite.parent}:{world.env['PATH']}"
    world.prepare("".join(adoption) + gate + "git init -q")
    hook = shutil.copy(SOURCE / "examples/ci/pre-push", world.base)
    world.bare(hook).expect(0)
    suite.write_text(suite.read_text() + "rm ~/diary\n")
    for command in sh(gate), [hook]:
        assert "~/diary" in world.bare(*command).expect(ESCAPED).stderr
