"""Whatever is done under watch, `restore --all` gives back the starting tree.

DAMAGE_SEEDS=300 in the environment tries more seeds.
"""
import os
import random

import pytest
from watching import differing, kill_recorder, portrait, restore, start_watch, watch
from world import PYTHON, SOURCE

SEEDS = range(int(os.environ.get("DAMAGE_SEEDS", "8")))
STEPS = 150


def damage(world, seed, steps=STEPS):
    script = (SOURCE / "tests/tracees/random_damage.py").read_text()
    return PYTHON, "-ISc", script, seed, world.home / "tree", str(steps)


def plant(world, seed):
    for name in "a/a/a", "a/b", "b/a/b", "b/c/a", "c/a":
        world.write(f"~/tree/{name}", name)
    world.bare(*damage(world, f"start {seed}", 80)).expect(0)
    return portrait(world)


@pytest.mark.parametrize("seed", SEEDS)
def test_damage_is_listed_and_undone_and_the_restore_can_be_undone(world, seed):
    before = plant(world, seed)
    result = watch(world, *damage(world, str(seed))).expect(0)
    after = portrait(world)
    assert result.inventory["gaps"] == []
    assert {change["path"] for change in result.inventory["changes"]} == differing(before, after)
    undo = restore(world, "--all").expect(0).stdout.split()[-1]
    assert portrait(world) == before
    if differing(before, after):
        restore(world, "--all", "--from", undo).expect(0)
        assert differing(portrait(world), after) == set()


@pytest.mark.parametrize("seed", SEEDS)
def test_damage_is_undone_after_the_recorder_is_killed_midway(world, seed):
    before = plant(world, seed)
    job = start_watch(world, *damage(world, f"killed {seed}", 10**6))
    for _ in range(random.Random(seed).randrange(1, STEPS)):
        job.read_line()
    assert kill_recorder(job).inventory is None
    restore(world, "--all", "--force").expect(0)
    assert portrait(world) == before
