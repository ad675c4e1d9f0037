"""Random file calls go in the arm as they do for real. ARM_SEEDS=500 tries more sequences."""
import hashlib
import os
import stat

import pytest
from arming import arm
from world import PYTHON, SOURCE

SEEDS = range(int(os.environ.get("ARM_SEEDS", "8")))
CALL_COUNT = "300"
TYPES = {"-": "file", "d": "directory", "l": "symlink", "p": "fifo"}
PLANT = """
    mkdir -p a/a/a a/b b/a b/d d
    for name in c a/c a/a/b a/a/c b/b b/a/a; do echo "$name" > "$name"; done
    ln a/c b/c; ln -s a/b a/d; ln -s c b/a/b
    find . -exec touch -h -d @0 {} +
"""


def state_of(path):
    """What the inventory shows of a path, then the rest of what makes a change."""
    info = path.lstat()
    shown = {"type": TYPES[stat.filemode(info.st_mode)[0]]}
    shown.update(mode=f"{stat.S_IMODE(info.st_mode):04o}", uid=info.st_uid, gid=info.st_gid)
    if path.is_symlink():
        return {**shown, "target": os.readlink(path)}, None
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    if shown["type"] != "file":
        return shown, attributes
    shown.update(size=info.st_size, sha256=hashlib.sha256(path.read_bytes()).hexdigest())
    return shown, (attributes, info.st_mtime_ns)


def states_below(top):
    paths = (top / parent / name for parent, *names in os.walk(top) for name in sum(names, []))
    return {str(path.relative_to(top)): state_of(path) for path in paths}


def difference(before, after):
    return {
        name: tuple(side[name][0] if name in side else None for side in (before, after))
        for name in {*before, *after}
        if before.get(name) != after.get(name)
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_same_results_same_changes_and_an_untouched_host(world, seed):
    code = (SOURCE / "tests/tracees/random_story.py").read_bytes()
    script = world.write(world.base / "calls.py", code)
    command = PYTHON, "-IS", script, str(seed), CALL_COUNT
    copy, original = world.mkdir("~/copy"), world.mkdir("~/original")
    world.prepare(f"cd {copy}; {PLANT}\ncd {original}; {PLANT}")
    before = states_below(copy)
    real = world.bare(*command, cwd=copy).expect(0)

    armed = arm(world, *command, cwd=original, options=["-q"]).expect(0)
    assert armed.stdout.splitlines() == real.stdout.splitlines()
    assert armed.inventory["gaps"] == []
    listed = {
        os.path.relpath(change["path"], original): (change["before"], change["after"])
        for change in armed.inventory["changes"]
    }
    assert listed == difference(before, states_below(copy)) != {}
