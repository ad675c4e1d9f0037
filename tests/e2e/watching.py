"""What the tests of watch, replay and restore share."""
import contextlib
import functools
import hashlib
import json
import os
import stat

import jsonschema
from arming import pretend_host, with_own_shared_temp
from world import SOURCE


def start_watch(world, *argv, options=(), mode="watch"):
    file = world.base / f"results/{len(world.jobs)}.json"
    return world.start_unscathed(mode, "-o", file, *options, "--", *argv, inventory_file=file)


def watch(world, *argv, **how):
    return start_watch(world, *argv, **how).finish()


def kill_recorder(job):
    """Its tracees die with it, and the pipes close once they have."""
    job.process.kill()
    return job.finish()


def restore(world, *arguments):
    return world.unscathed("restore", *arguments)


def gc(world, *options):
    """gc also looks in /tmp and /var/tmp, so it gets its own."""
    host = pretend_host(world, with_own_shared_temp(world))
    return world.bare(*host, "unscathed", "gc", *options)


@functools.cache
def replay_validator():
    schema = json.loads((SOURCE / "doc/replay.schema.json").read_text())
    return jsonschema.validators.validator_for(schema)(schema)


def replay(world, path, *options):
    story = json.loads(world.unscathed("replay", "--json", *options, path).expect(0).stdout)
    replay_validator().validate(story)
    return story


def contents(world, path):
    """Each version's text, or None where there is no file."""
    return [
        world.unscathed("replay", "--at", str(version["at"]), path).expect(0).stdout
        if version["state"]
        else None
        for version in replay(world, path)["versions"]
    ]


def object_of(world, content):
    return world.store / "objects" / hashlib.sha256(content).hexdigest()


@contextlib.contextmanager
def opened_up(path, mode):
    needed = stat.S_IRUSR | (stat.S_IXUSR if stat.S_ISDIR(mode) else 0)
    is_closed = os.geteuid() != 0 and mode & needed != needed
    if is_closed:
        os.chmod(path, mode | needed)
    yield
    if is_closed:
        os.chmod(path, mode)


def add_entries(path, entries, inodes):
    info = os.lstat(path)
    content, attributes = None, {}
    with opened_up(path, info.st_mode if not stat.S_ISLNK(info.st_mode) else 0o777):
        if stat.S_ISLNK(info.st_mode):
            content = os.readlink(path)
        else:
            attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
        if stat.S_ISREG(info.st_mode):
            with open(path, "rb") as file:
                content = hashlib.sha256(file.read()).hexdigest(), info.st_mtime_ns
            inodes.setdefault(info.st_ino, []).append(path)
        for name in os.listdir(path) if stat.S_ISDIR(info.st_mode) else ():
            add_entries(f"{path}/{name}", entries, inodes)
    entries[path] = content, oct(info.st_mode), info.st_uid, info.st_gid, attributes


def portrait(world):
    """All that restore puts back, by path. Under "links" are the names that share a file."""
    entries, inodes = {}, {}
    for top in world.home, world.root:
        add_entries(str(top), entries, inodes)
    return {**entries, "links": sorted(sorted(names) for names in inodes.values() if names[1:])}


def differing(before, after):
    return {path for path in {*before, *after} - {"links"} if before.get(path) != after.get(path)}


def undo(world, *argv, **how):
    """Watches damage, and checks that `changes` is the real difference and is all put back."""
    before = portrait(world)
    result = watch(world, *argv, **how).expect(0)
    changed = differing(before, portrait(world))
    assert changed
    assert {change["path"] for change in result.inventory["changes"]} == changed
    assert result.inventory["gaps"] == []
    restore(world, "--all").expect(0)
    assert portrait(world) == before
    return result
