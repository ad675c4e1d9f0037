"""A run's one log, and the one count of its escapes that every output gives."""
import json
import re
from xml.etree import ElementTree

import pytest
from arming import run, start_run
from watching import kill_recorder, restore
from world import ESCAPED, GAP, parse_inventory, sh

MODES = ["audit", "arm", "watch"]


def report(world, form, *run_name):
    return world.unscathed("report", "--format", form, *run_name).expect(0).stdout


def only_log(world):
    (log,) = world.store.glob("runs/*/history")
    return log


def kill_after(world, mode, script):
    job = start_run(world, mode, *sh(f"{script}; echo ready; read line"))
    assert job.read_line() == "ready"
    kill_recorder(job)


@pytest.mark.parametrize("mode", MODES)
def test_a_killed_run_has_its_escapes_so_far_and_a_gap(world, mode):
    kill_after(world, mode, "rm -f ~/diary")
    inventory = parse_inventory(report(world, "json"))
    assert [e["target"] for e in inventory["effects"] if e["escape"]] == [f"{world.home}/diary"]
    assert [gap["kind"] for gap in inventory["gaps"]] == ["cut-short"]
    assert (inventory["verdict"], inventory["escape_count"]) == ("escaped", 1)
    assert (inventory["mode"], inventory["exit"]) == (mode, None)
    assert re.match(r"unscathed: 1 escape \w+, and 1 gap", report(world, "text"))
    assert re.search(r"killed +sh -c", world.unscathed("runs").stdout)


def test_a_killed_run_with_no_escape_is_clean_in_no_format(user_world):
    kill_after(user_world, "audit", "true")
    assert json.loads(report(user_world, "json"))["verdict"] == "incomplete"
    assert 'errors="1"' in report(user_world, "junit")
    assert '"executionSuccessful":false' in report(user_world, "sarif")
    for form in "text", "markdown":
        assert "1 gap" in report(user_world, form)


def test_a_run_that_is_still_going_is_not_the_newest(user_world):
    done = user_world.audit("true").inventory["id"]
    job = start_run(user_world, "audit", *sh("echo ready; read line"))
    job.read_line()
    assert json.loads(report(user_world, "json"))["id"] == done


@pytest.mark.parametrize("mode", MODES)
def test_secrets_never_reach_the_log(user_world, mode):
    user_world.env["DEPLOY_TOKEN"] = "hunter2hunter2"
    kill_after(user_world, mode, "env true hunter2hunter2 --password=swordfish; rm ~/diary")
    lines = only_log(user_world).read_text().splitlines()
    assert sum("[redacted]" in line for line in lines) >= 3
    assert not [line for line in lines if "swordfish" in line or "hunter2" in line]


def test_the_log_alone_gives_the_inventory(user_world):
    script = "rm ~/diary; for n in 1 2; do echo > out/a; done; printf '\\t\\377' > \"$(printf 'a\\t\\377')\""
    result = run(user_world, "watch", *sh(script))
    assert parse_inventory(report(user_world, "json", only_log(user_world))) == result.inventory


def test_a_changed_byte_is_noticed(user_world):
    run(user_world, "watch", *sh("rm ~/diary"))
    log = only_log(user_world)
    log.write_bytes(log.read_bytes().replace(b"/diary\tdelete", b"/dairy\tdelete"))
    restore(user_world, "--all").expect_refusal("damaged")
    assert not user_world.path("~/dairy").exists()
    assert "damaged" in json.loads(report(user_world, "json", log))["gaps"][0]["detail"]


def test_every_output_counts_alike(user_world):
    world = user_world
    script = "rm -r ~/.app; for n in 1 2 3; do mktemp ~/tmp.XXXXXXXXXX; cp /dev/null ~/diary; done"
    first = run(world, "arm", *sh(script))
    count = first.inventory["escape_count"]
    assert count == 7 < sum(effect["escape"] for effect in first.inventory["effects"])
    world.write("known.json", report(world, "baseline"))
    world.write("none.json", '{"format": "unscathed-baseline", "version": 1, "identity": 2, "escapes": []}')
    junit = ElementTree.fromstring(report(world, "junit"))
    counts = {
        "baseline": len(json.loads(world.path("known.json").read_text())["escapes"]),
        "sarif": len(json.loads(report(world, "sarif"))["runs"][0]["results"]),
        "junit": int(junit.find(".//property[@name='escapes']").get("value")),
    }
    texts = {form: report(world, form) for form in ("text", "markdown", "html")}
    texts["diff"] = world.unscathed("diff", "none.json", "known.json").expect(ESCAPED).stdout
    texts["gate"] = run(world, "arm", *sh(script), options=["--baseline", "known.json"]).stderr
    texts["init"] = world.unscathed("init", *sh(script)).stdout
    texts["run"] = first.stderr
    for name, text in texts.items():
        counts[name] = int(re.search(r"(\d+) (?:new |known )?escapes", text)[1])
    assert counts == dict.fromkeys(counts, count)


def test_merge_keeps_what_a_later_release_added(user_world):
    world = user_world
    inventory = world.audit(*sh("rm ~/diary")).inventory
    inventory["later"] = {"a": [1, None]}
    inventory["exit"]["core"] = True
    inventory["commands"][0]["later"] = "b"
    inventory["effects"][0].update(later=3.5, op="later-op")
    inventory["effects"][0]["stack"][0]["column"] = 4
    world.write("a.json", json.dumps(inventory))
    world.unscathed("merge", "-o", "all.json", "a.json").expect(0)
    merged = json.loads(world.path("all.json").read_text())
    for key in "later", "exit", "commands", "effects":
        assert merged[key] == inventory[key]


def test_debug_says_why_by_module(user_world):
    world = user_world
    script = "rm -f ~/diary \"$(printf 'a\\n::b')\"; echo > out/a"
    said = world.audit(*sh(script), options=["-q", "--debug", "--allow", "out/"]).stderr
    diary, output = world.path("~/diary"), world.path("out/a")
    assert re.search(rf"debug: syscall: pid \d+ of command #2 calls unlinkat: delete {diary}\n", said)
    assert f"debug: policy: delete {diary} is protected; rule: default\n" in said
    assert f"debug: audit: delete {diary}: blocked, an escape\n" in said
    assert re.search(rf"debug: policy: create {output} is allowed; rule: .*out/", said)
    assert "\n::b" not in said
    assert "debug" not in world.audit(*sh(script), options=["-q"]).stderr


@pytest.mark.parametrize("before, script, reason", [
    ("ln data/table.csv out/a", "echo > out/a", "/out/a is a hard link of {0.root}/data/table.csv, which is protected"),
    ("git init -q; mkdir coverage; touch package.json coverage/t; git add coverage", "echo > coverage/t",
     "git tracks {0.root}/coverage/t, so this does not hold: preset"),
    ("touch $TMPDIR/theirs", "rm {0.temp}/theirs", "{0.temp}/theirs is in shared temp space, but no run made it"),
])
def test_debug_says_why_an_allowance_does_not_hold(user_world, before, script, reason):
    user_world.prepare(before)
    result = user_world.audit(*sh(script.format(user_world)), options=["-q", "--debug", "--allow", "out/"])
    assert reason.format(user_world) in result.expect(ESCAPED).stderr


@pytest.mark.parametrize("damage", [
    lambda text: text.replace(b"history", b"hxstory", 1), lambda text: text[:9], lambda text: b""
], ids=["changed", "cut", "emptied"])
def test_a_log_whose_first_line_is_damaged_is_not_passed_over(user_world, damage):
    clean = user_world.audit("true").inventory["id"]
    kill_after(user_world, "audit", "rm -f ~/diary")
    (log,) = (each for each in user_world.store.glob("runs/*/history") if each.parent.name != clean)
    log.write_bytes(damage(log.read_bytes()))
    for run_name in (), (log.parent.name,):
        user_world.unscathed("report", *run_name).expect_refusal(str(log), "is damaged")
    assert json.loads(report(user_world, "json", clean))["id"] == clean


def test_merge_keeps_each_shards_additions_to_an_escape_that_is_gone(user_world):
    inventory = user_world.audit("true").inventory
    gone = {"target": "~/diary", "op": "delete", "test": None}
    for name in "ab":
        user_world.write(f"{name}.json", json.dumps({**inventory, "id": name, "gone": [{**gone, name: 1}]}))
    user_world.unscathed("merge", "-o", "all.json", "a.json", "b.json").expect(0)
    assert json.loads(user_world.path("all.json").read_text())["gone"] == [{**gone, "a": 1, "b": 1}]


def test_diff_does_not_pass_a_run_that_was_killed(user_world):
    clean = user_world.audit("true").inventory["id"]
    kill_after(user_world, "audit", "true")
    (killed,) = (each.name for each in user_world.store.glob("runs/*") if each.name != clean)
    assert f"{killed} was cut short" in user_world.unscathed("diff", clean, killed).expect(GAP).stderr
    assert f"{killed} was cut short" in user_world.unscathed("diff", killed, clean).expect(0).stderr
