"""The store of runs, and --output."""
import json
import stat

import pytest
from world import ESCAPED, parse_inventory, sh


def reported(world, *arguments):
    return parse_inventory(world.unscathed("report", "--format=json", *arguments).expect(0).stdout)


def stored_inventories(world):
    return sorted(world.store.rglob("inventory.json"))


def test_newest_run_is_the_default(world):
    for number in "123":
        newest = world.audit("true", number)
    assert reported(world) == newest.inventory


def test_run_is_found_by_its_id(user_world):
    first = user_world.audit("true", "first")
    (file,) = stored_inventories(user_world)
    user_world.audit("true", "second")
    assert reported(user_world, file.parent.name) == first.inventory


def test_run_is_found_as_a_file(user_world):
    user_world.unscathed("audit", "-o", "run.json", "rm", "data/table.csv").expect(ESCAPED)
    user_world.audit("true")
    assert reported(user_world, "run.json") == json.loads(user_world.path("run.json").read_text())


def test_store_is_private(world):
    world.audit("true").expect_clean()
    assert stat.S_IMODE(world.store.stat().st_mode) == 0o700


def test_store_is_in_the_home_by_default(world):
    del world.env["XDG_STATE_HOME"]
    result = world.audit("true").expect_clean()
    assert list(world.path("~/.local/state/unscathed").iterdir())
    assert reported(world) == result.inventory


def test_named_store(user_world):
    result = user_world.audit("rm", "data/table.csv", options=["--store", "../runs"])
    assert not user_world.store.exists()
    assert reported(user_world, "--store", "../runs") == result.inventory
    assert "--store" in result.stderr


def test_no_rule_opens_the_store(world):
    world.take_away("landlock")
    first = world.audit("true")
    (file,) = stored_inventories(world)
    script = f"date > {file}; rm -rf {world.store}; mv {world.store.parent} {world.base}/moved"
    options = ["--allow", world.base, "--allow", file]
    result = world.audit(*sh(script), options=options).expect(ESCAPED)
    assert result.escaped_targets >= {str(file), str(world.store.parent)}
    assert reported(world, file) == first.inventory


def test_audit_works_and_says_so_without_a_store(user_world):
    user_world.mkdir(user_world.store.parent).chmod(0o500)
    assert "store" in user_world.audit("true").expect_clean().stderr
    assert "table.csv" in user_world.audit(*sh("rm data/* 2>&-")).expect(ESCAPED).stderr


def test_simultaneous_runs_share_the_store(user_world):
    jobs = [user_world.start_audit("true", str(number)) for number in range(8)]
    assert [job.finish().expect_clean().stderr for job in jobs] == [""] * 8
    stored = [parse_inventory(file.read_text()) for file in stored_inventories(user_world)]
    assert sorted(inventory["argv"][1] for inventory in stored) == list("01234567")


def test_run_that_never_started_is_not_the_newest(user_world):
    first = user_world.audit("true")
    user_world.take_away("ptrace")
    user_world.audit("true", "second").expect_refusal("set-up")
    assert reported(user_world) == first.inventory


def test_output_replaces_a_longer_file(user_world):
    file = user_world.write("run.json", "x" * 100_000)
    user_world.unscathed("audit", "-o", file, "true").expect(0)
    assert parse_inventory(file.read_text())["argv"] == ["true"]


def test_output_may_be_a_pipe(user_world):
    result = user_world.bare(*sh("unscathed audit -o /dev/stdout true | cat"))
    assert parse_inventory(result.stdout)["argv"] == ["true"]


def test_output_that_cannot_be_written_fails_the_run(user_world):
    user_world.unscathed("audit", "-o", "/dev/full", "true").expect_refusal("record", "/dev/full")


def test_report_with_no_run(user_world):
    user_world.unscathed("report").expect_refusal("no run", "audit")
    user_world.unscathed("report", "unheard-of").expect_refusal("unheard-of")


DAMAGE = {
    "empty": lambda text: "",
    "not JSON": lambda text: "hello",
    "an array": lambda text: "[]",
    "cut short": lambda text: text[: len(text) // 2],
    "another format": lambda text: json.dumps({**json.loads(text), "format": "other"}),
    "a later version": lambda text: json.dumps({**json.loads(text), "version": 2}),
    "effects of the wrong type": lambda text: json.dumps({**json.loads(text), "effects": 1}),
}


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_inventory_is_refused(user_world, damage, form):
    text = json.dumps(user_world.audit("rm", "data/table.csv").inventory)
    user_world.write("run.json", DAMAGE[damage](text))
    user_world.unscathed("report", "--format", form, "run.json").expect_refusal("run.json")


def test_reader_ignores_layout_and_unknown_keys(user_world):
    inventory = user_world.audit("rm", "data/table.csv").inventory
    user_world.write("plain.json", json.dumps(inventory))
    inventory["later"] = inventory["effects"][0]["later"] = [{"nested": "]}"}]
    user_world.write("other.json", json.dumps(inventory, sort_keys=True, indent=3))
    plain, other = (user_world.unscathed("report", f"{name}.json") for name in ("plain", "other"))
    assert "table.csv" in plain.expect(0).stdout
    assert other.expect(0).stdout == plain.stdout.replace("plain.json", "other.json")
