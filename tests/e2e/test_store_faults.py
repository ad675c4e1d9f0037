"""Each write, sync and rename of watch, restore and gc fails in turn, or is the last thing it does.

strace follows unscathed alone, and not the command under it.
"""
import itertools
import os
import re
import shutil

import pytest
from arming import pretend_host, with_own_shared_temp
from watching import restore, watch
from world import sh

CALLS = ["write", "copy_file_range", "fdatasync", "fsync", "renameat,renameat2,?rename", "unlinkat"]
BIG = bytes(range(256)) * 300
WRECK = "rm ~/diary ~/big; echo new > ~/.app/settings; rm -r ~/.app/cache; echo new > ~/linked"


@pytest.fixture
def world(user_world):
    user_world.write("~/big", BIG)
    user_world.prepare("echo old > ~/linked; ln ~/linked ~/twin")
    user_world.env["ASAN_OPTIONS"] += ":detect_leaks=0"
    return user_world


def contents(world):
    return {str(path): (path.stat().st_mode, path.is_file() and path.read_bytes())
            for path in world.home.rglob("*")}


def under_strace(world, *options, argv, within=()):
    """Returns the result and the trace."""
    trace = world.base / "results/trace"
    result = world.bare(*within, "strace", "-qy", "-o", trace, *options, "unscathed", *argv)
    return result, trace.read_text(errors="replace")


def each_fault(world, calls, fault, *argv, before, within=()):
    """Yields the result of a run for each such call that it makes."""
    for number in itertools.count(1):
        before()
        inject = f"inject={calls}:{fault}:when={number}"
        result, trace = under_strace(world, "-e", f"trace={calls}", "-e", inject, argv=argv,
                                     within=within)
        if "(INJECTED)" not in trace and "killed by SIGKILL" not in trace:
            return
        yield result


def rewind(world):
    """Returns a function that puts the home and the store back as they are now."""
    world.prepare(f"mkdir -p {world.store.parent}; cp -a ~ ../home-copy; cp -a {world.store.parent} ../state-copy")
    return lambda: world.prepare(f"rm -rf ~ {world.store.parent}; cp -a ../home-copy ~; cp -a ../state-copy {world.store.parent}")


faults = pytest.mark.parametrize("fault", ["error=ENOSPC", "signal=KILL"])


@faults
@pytest.mark.parametrize("calls", CALLS[:5])
def test_what_a_watch_destroys_can_be_restored(world, calls, fault):
    original = contents(world)
    runs = 0
    for _ in each_fault(world, calls, fault, "watch", "-q", "--", *sh(WRECK), before=rewind(world)):
        runs += 1
        if contents(world) != original:
            restore(world, "--all", "--force")
        assert contents(world) == original
    assert runs > 0


@faults
@pytest.mark.parametrize("calls", CALLS)
def test_a_restore_that_stopped_goes_on(world, calls, fault):
    original = contents(world)

    def wreck():
        shutil.rmtree(world.store, ignore_errors=True)
        watch(world, *sh(WRECK), options=["-q"]).expect(0)

    runs = 0
    for result in each_fault(world, calls, fault, "restore", "--all", before=wreck):
        runs += 1
        assert result.status != 0 or contents(world) == original
        restore(world, "--all").expect(0)
        assert contents(world) == original
    assert runs > 0


@faults
@pytest.mark.parametrize("calls", ["write", "fsync", "unlinkat"])
def test_gc_that_stopped_has_lost_nothing(world, calls, fault):
    """The second run shares a pack with the first, which gc removes, so it has to be rewritten."""
    world.prepare("mkdir ~/a ~/b; for n in $(seq 262); do echo $n > ~/a/$n; done; echo 261 > ~/b/1")
    first = watch(world, *sh("cd ~/a; rm $(seq 262)"), options=["-q"]).inventory["id"]
    original = contents(world)
    second = watch(world, *sh("rm -r ~/b ~/big"), options=["-q"]).inventory["id"]
    (world.store / "runs" / first).rename(world.store / "runs/20200101-000000-000000")
    (pack,) = world.store.glob("objects/pack-*")
    for path in world.store.glob("objects/[0-9a-f]*"):
        if path.stat().st_size < len(BIG):
            path.unlink()
    host = pretend_host(world, with_own_shared_temp(world))
    runs = 0
    for _ in each_fault(world, calls, fault, "gc", "--older-than", "1d", before=rewind(world), within=host):
        runs += 1
        restore(world, "--all", "--from", second).expect(0)
        assert contents(world) == original
    assert runs > 0 and not pack.exists()


def test_a_copy_and_its_line_are_on_disk_before_the_call(world):
    argv = "watch", "-q", "--", *sh("rm ~/diary; : > ~/big")
    _, trace = under_strace(world, "-s", "9999", "-e", "trace=write,fdatasync,fsync,ptrace", argv=argv)
    for name in "diary", "big":
        until_let_go = re.search(rf"step\\t{world.home}/{name}\\t.*\\t([0-9a-f]{{64}})\\t.*\n((?:.*\n)*?)ptrace", trace)
        digest, calls = until_let_go.groups()
        synced = [os.path.basename(path) for path in re.findall(r"sync\(\d+<(.*?)>\) += 0", calls)]
        assert {digest, "objects", "history"} <= set(synced)


def test_a_burst_is_synced_in_batches(world):
    world.prepare("mkdir ~/a; for n in $(seq 1500); do echo $n > ~/a/$n; done")
    argv = "watch", "-q", "--", *sh("rm -r ~/a")
    _, trace = under_strace(world, "-e", "trace=fdatasync", argv=argv)
    assert 256 <= trace.count("/history>") < 1000
    assert "/history>" in trace.splitlines()[-2]
