"""`runs`, `gc`, and the pruning that runs do by themselves."""
import os
import time

import pytest
from arming import arm, pretend_host, run, start_run, with_own_shared_temp
from watching import gc
from world import sh

ALWAYS_KEPT, BATCH, DAY = 200, 50, 86400
WAITING = sh('rm -f ~/diary; echo "$TMPDIR"; read line; date > "$TMPDIR/f"')


def stored(world):
    return sorted(os.listdir(world.store / "runs"))


def objects(world):
    return os.listdir(world.store / "objects")


def id_of_age(seconds, number=0):
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime(time.time() - seconds)) + f"-{number:06}"


def backdate(world, result, seconds):
    old = id_of_age(seconds)
    (world.store / "runs" / result.inventory["id"]).rename(world.store / "runs" / old)
    return old


def add_audits(world, count):
    for number in range(count):
        world.write(world.store / "runs" / id_of_age(DAY, number) / "inventory.json", "{}")


def killed_run(world, mode, **how):
    job = start_run(world, mode, *WAITING, **how)
    workspace = os.path.dirname(job.read_line())
    job.end()
    return workspace


def rows(world):
    return [line.split() for line in world.unscathed("runs").expect(0).stdout.splitlines()[1:]]


def test_runs_lists_finished_killed_and_running_ones(user_world):
    first = user_world.audit("true").inventory["id"]
    second = arm(user_world, "rm", "data/table.csv").inventory["id"]
    killed_run(user_world, "arm")
    start_run(user_world, "audit", *WAITING).read_line()
    one, two, three, four = rows(user_world)
    assert one[:4] == [first, "audit", "clean", "true"]
    assert two[:5] == [second, "arm", "escaped", "rm", "data/table.csv"]
    assert (three[1:3], four[2]) == (["arm", "killed"], "running")


def test_runs_survives_a_damaged_inventory_and_escapes_its_text(user_world):
    user_world.audit("true", "\033[2J")
    user_world.write(user_world.store / "runs" / id_of_age(DAY) / "inventory.json", "{")
    assert [row[2] for row in rows(user_world)] == ["unreadable", "clean"]
    assert "\033" not in user_world.unscathed("runs").stdout


def test_no_store_is_made_by_looking(user_world):
    assert rows(user_world) == []
    gc(user_world).expect(0)
    assert not user_world.store.exists()


@pytest.mark.parametrize("mode", ["audit", "arm"])
def test_killed_run_is_cleared_and_a_live_one_is_not(world, mode):
    dead = killed_run(world, mode)
    live = start_run(world, mode, *WAITING)
    workspace = os.path.dirname(live.read_line())
    assert os.path.exists(dead)
    gc(world, "--older-than", "0").expect(0)
    assert [str(path) for path in world.temp.iterdir()] == [workspace]
    result = live.finish(b"\n")
    assert result.inventory["exit"] == {"code": 0}
    assert stored(world) == [result.inventory["id"]]


def test_shared_temp_is_searched_and_look_alikes_stay(user_world):
    world = user_world
    script = with_own_shared_temp(world)
    shared = world.base / "shared"
    for place in "tmp", "var/tmp":
        dead = killed_run(world, "audit")
        world.prepare(f"cp -a {dead} {shared}/{place}/unsc.copied; mv {dead} {shared}/{place}")
    world.write(world.temp / "0Aa/lock", "0Aa")
    dead = killed_run(world, "audit")
    world.prepare(f"mv {dead} out/; ln -s $PWD/out/* {dead}")
    world.write(world.temp / "unsc.ABCDEF/lock")
    world.write(world.temp / "unsc.nolock/tmp/notes")
    result = world.bare(*pretend_host(world, script), "unscathed", "gc").expect(0)
    assert "2 temp directories" in result.stdout
    left = [*shared.glob("tmp/*/lock"), *shared.glob("var/tmp/*/lock")]
    assert [path.parent.name for path in left] == ["unsc.copied"] * 2
    assert len(list(world.temp.iterdir())) == 4 and os.path.exists(f"{dead}/lock")


def test_first_releases_workspace_is_cleared(user_world):
    user_world.write(user_world.temp / "unsc.Ab12Cd/lock", "unsc.Ab12Cd")
    user_world.write(user_world.temp / "unsc.Ab12Cd/tmp/file")
    gc(user_world).expect(0)
    assert os.listdir(user_world.temp) == []


def test_older_than_takes_old_runs_and_what_only_they_saved(user_world):
    backdate(user_world, arm(user_world, *sh("rm ~/diary ~/.app/settings")), 15 * DAY)
    recent = backdate(user_world, arm(user_world, *sh("rm ~/diary")), 13 * DAY)
    user_world.write(user_world.store / "runs/notes/mine")
    assert len(objects(user_world)) == 2
    assert "removed 0 runs" in gc(user_world).stdout
    assert "removed 1 run, 1 saved file" in gc(user_world, "--older-than", "2w").stdout
    assert (stored(user_world), len(objects(user_world))) == ([recent, "notes"], 1)


@pytest.mark.parametrize("age", ["30", "d", "-1d", "1.5h", "3 moons", "99999999999d"])
def test_unclear_age_is_refused(user_world, age):
    gc(user_world, f"--older-than={age}").expect_refusal("usage", age, "30d")


def test_store_of_another_format_is_not_pruned(user_world):
    user_world.audit("true")
    user_world.write(user_world.store / "format", "unscathed-store 2\n")
    gc(user_world, "--older-than", "0").expect_refusal("unscathed-store 2")
    assert len(stored(user_world)) == 1


def test_lost_data_goes_only_by_older_than(user_world):
    world = user_world
    watch = backdate(world, run(world, "watch", *sh("rm ~/diary")), 9 * DAY)
    backdate(world, arm(world, *sh("rm ~/.app/settings")), 8 * DAY)
    add_audits(world, ALWAYS_KEPT + BATCH)
    newest = world.audit("true").inventory["id"]
    for _ in range(2):
        runs = stored(world)
        assert (runs[0], runs[-1], len(runs)) == (watch, newest, ALWAYS_KEPT + 1)
        assert len(objects(world)) == 1
        gc(world).expect(0)
    gc(world, "--older-than", "7d").expect(0)
    assert watch not in stored(world) and objects(world) == []
