"""What the first release stored still opens whole. Commit d4f79b3 wrote all of first_release/."""
import json
import shutil

import pytest
from surveying import parse_survey
from watching import gc, restore
from world import ESCAPED, PYTHON, SOURCE, parse_inventory, sh

HOME = "/absent/dev"
SUITE = "rm ~/diary; echo x >> ~/.app/settings"


@pytest.fixture
def world(own_world):
    """Its store has an arm, a watch that overwrote the settings, and a watch that was killed."""
    shutil.copytree(SOURCE / "tests/e2e/first_release", own_world.root, dirs_exist_ok=True)
    own_world.prepare("chmod -R u+w .")
    own_world.mkdir(own_world.store.parent)
    own_world.path("store").rename(own_world.store)
    return own_world


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


@pytest.mark.parametrize("name", ["inventory.json", "survey.json"])
@pytest.mark.parametrize("form", ["text", "markdown", "junit", "sarif", "html"])
def test_each_format_tells_of_the_escape(world, name, form):
    assert "~/diary" in world.unscathed("report", "--format", form, name).expect(0).stdout


def test_an_inventory_loses_nothing_in_a_merge(world):
    old = json.loads(world.path("inventory.json").read_text())
    world.unscathed("merge", "-o", "new.json", "inventory.json").expect(0)
    new = parse_inventory(world.path("new.json").read_text())
    assert is_within({**old, "id": None}, new)
    assert new["escape_count"] == 2 and "identity" not in new


def test_a_survey_loses_nothing(world):
    old = json.loads(world.path("survey.json").read_text())
    new = parse_survey(world.unscathed("report", "--format", "json", "survey.json").stdout)
    assert is_within(old, new)


def test_its_baseline_comes_out_the_same(world):
    again = world.unscathed("report", "--format", "baseline", "inventory.json").expect(0)
    assert again.stdout == world.path("baseline.json").read_text()


@pytest.mark.parametrize("name", ["baseline.json", "inventory.json"])
def test_a_baseline_excuses_what_it_did(world, name):
    gate = "arm", "--check", "--baseline", name, "--"
    assert "2 known escapes" in world.unscathed(*gate, *sh(SUITE)).expect(0).stderr
    world.unscathed(*gate, *sh(SUITE + "; rm ~/.app/cache/one")).expect(ESCAPED)


def test_an_entry_without_a_test_excuses_a_test_that_now_has_a_name(world):
    suite = """
        import os, unittest
        class T(unittest.TestCase):
            def test_removes(self): os.system(os.environ["SUITE"])
        """
    world.write("test_it.py", suite)
    gate = "arm", "--check", "--baseline", "baseline.json", "--", PYTHON, "-m", "unittest"
    world.env["SUITE"] = SUITE
    report = world.unscathed(*gate).expect(0).stderr
    assert "2 known escapes" in report and "gone" not in report and "earlier release" in report
    world.env["SUITE"] = SUITE + "; rm ~/.app/cache/one"
    world.unscathed(*gate).expect(ESCAPED)


def test_a_store_replays_and_restores_beside_new_runs_and_after_gc(world):
    world.unscathed("watch", "true").expect(0)
    gc(world).expect(0)
    rows = [line.split()[1:3] for line in world.unscathed("runs").stdout.splitlines()[1:]]
    assert sorted(rows) == [["arm", "escaped"], ["watch", "clean"], ["watch", "escaped"],
                            ["watch", "killed"]]
    assert "rm /absent/dev/diary" in world.unscathed("replay", f"{HOME}/diary").expect(0).stdout
    for name, text in ("diary", "dear diary\n"), (".app/settings", "colour = true\n"):
        restore(world, "--to", "out/back", "--force", f"{HOME}/{name}").expect(0)
        assert world.path("out/back").read_text() == text
