"""What `watch` saves, what it refuses, and the `changes` that it lists."""
import contextlib
import fcntl
import hashlib
import json
import os
import signal

import pytest
from arming import as_test, changes, pretend_host, run
from watching import contents, object_of, portrait, replay, restore, start_watch, undo, watch
from world import ESCAPED, GAP, PYTHON, SETTINGS, python, sh


def test_status_is_the_commands_own_unless_checked(world):
    watch(world, *sh("rm ~/diary; exit 7")).expect(7)
    assert not world.path("~/diary").exists()
    watch(world, *sh("rm ~/.app/settings"), options=["--check"]).expect(ESCAPED)


def test_changes_are_the_net_result_on_protected_paths(world):
    script = """
        echo x > ~/.app/settings; chmod 600 ~/diary; rm -r ~/.app/cache; ln -s diary ~/link
        touch ~/brief; rm ~/brief; : >> data/table.csv; echo x > out/log; touch ~/empty"""
    result = watch(world, *sh(script), options=["--allow", "out"]).expect(0)
    expected = {"modified": [".app/settings"], "metadata": ["diary"], "created": ["link"]}
    expected["deleted"] = [".app/cache", ".app/cache/one", ".app/cache/two"]
    assert changes(result) == {
        str(world.home / name): kind for kind, names in expected.items() for name in names
    }
    (change,) = (c for c in result.inventory["changes"] if c["change"] == "modified")
    digests = [hashlib.sha256(text.encode()).hexdigest() for text in (SETTINGS, "x\n")]
    assert [change[side]["sha256"] for side in ("before", "after")] == digests


@pytest.mark.parametrize(
    "setup, script",
    [
        ("", "mv ~/.app ~/moved; echo x > ~/moved/cache/one"),
        ("", "mv -T ~/.app ~/empty"),
        ("", "rm -r ~/.app; echo x > ~/.app; rm ~/diary; mkdir ~/diary; touch ~/diary/f"),
        ("", "exec 3>> ~/diary; mv ~/diary ~/moved; echo late >&3"),
        ("", 'ln ~/diary "$TMPDIR/l"; echo x > "$TMPDIR/l"'),
        ("mkfifo ~/pipe; ln -s nowhere ~/link", "rm ~/pipe ~/link"),
        ("ln ~/diary data/twin", "echo x > ~/diary"),
        ("ln ~/diary data/twin", "chmod 600 ~/diary"),
        ("ln ~/diary data/twin", "rm ~/diary"),
        ("ln ~/diary data/twin", "rm ~/diary; echo x > data/twin"),
        ("ln ~/diary data/twin", "rm ~/diary data/twin"),
        ("ln ~/diary data/twin", "exec 3< data/twin; rm data/twin; echo x > /proc/self/fd/3"),
        ("ln ~/diary data/twin", "exec 3< data/twin; mv data/table.csv data/twin; chmod 600 /dev/fd/3"),
        ("ln ~/diary data/twin", f"exec < data/twin; rm -r data; {PYTHON} -Ic 'import os; os.fchmod(0, 0o600)'"),
        ("ln ~/diary data/twin; chmod 0 data", "echo x > ~/diary"),
        ("chmod 0 ~/diary", "rm -f ~/diary"),
        ("chmod 0 ~/.app/cache/one ~/.app/cache", "mv ~/.app ~/moved"),
        ("chmod 500 ~/.app", "echo x > ~/.app/settings"),
        ("", "echo x > ~/.app/cache/one; chmod 0 ~/.app/cache/one ~/.app/cache ~/.app"),
    ],
)
def test_damage_is_listed_and_undone(world, setup, script):
    world.prepare(setup)
    undo(world, *sh(script))


EXCHANGE = "import ctypes, sys; ctypes.CDLL(None).renameat2(-100, sys.argv[1].encode(), -100, sys.argv[2].encode(), 2)"
MOVES_OUT_OF_SIGHT = [
    'mv data/twin "$TMPDIR/t"; echo x > "$TMPDIR/t"',
    'mv data/twin "$TMPDIR/t"; chmod 600 "$TMPDIR/t"',
    'mv data "$TMPDIR/d"; echo x > "$TMPDIR/d/twin"',
    'mv data/twin "$TMPDIR/t"; mv "$TMPDIR/t" "$TMPDIR/u"; echo x >> "$TMPDIR/u"',
    "mv data/twin __pycache__/t; echo x > __pycache__/t",
    "mv data/twin out/t; mv out/t __pycache__/t; echo x > __pycache__/t",
    f'touch "$TMPDIR/t"; {PYTHON} -Ic "{EXCHANGE}" "$TMPDIR/t" data/twin; echo x > "$TMPDIR/t"',
    f'mkdir "$TMPDIR/d"; {PYTHON} -Ic "{EXCHANGE}" "$TMPDIR/d" data; echo x > "$TMPDIR/d/twin"',
]


@pytest.mark.parametrize("script", MOVES_OUT_OF_SIGHT)
def test_name_that_moves_to_unsaved_space_does_not_hide_the_others(world, script):
    world.prepare("ln ~/diary data/twin; mkdir __pycache__")
    before = portrait(world)
    result = watch(world, *sh(script), options=["--allow", "out"]).expect(0)
    assert str(world.home / "diary") in changes(result)
    restore(world, "--all").expect(0)
    world.prepare("rm -f __pycache__/t")
    assert portrait(world) == before


@pytest.mark.parametrize("shadow", ["overlay", "redirect"])
@pytest.mark.parametrize("script", MOVES_OUT_OF_SIGHT[4:6])
def test_arm_lists_the_other_names_of_what_moves_to_unsaved_space(world, shadow, script):
    world.prepare("ln ~/diary data/twin; mkdir __pycache__")
    result = watch(world, *sh(script), mode="arm", options=["--allow", "out", "--shadow", shadow])
    assert changes(result.expect(0))[str(world.home / "diary")] == "modified"


def test_names_that_move_together_get_one_version_each(user_world):
    user_world.prepare("ln ~/diary data/one; ln ~/diary data/two")
    watch(user_world, *sh('mv data "$TMPDIR/d"')).expect(0)
    for path in "~/diary", "data/one", "data/two":
        assert len(replay(user_world, path)["versions"]) == 2


def test_exchange_acts_on_all_below_both_names(world):
    code = """
        import ctypes
        assert ctypes.CDLL(None).renameat2(-100, b"data", -100, os.fsencode(sys.argv[1]), 2) == 0"""
    undo(world, *python(code), world.home / ".app")


def test_tree_deeper_than_path_max(world):
    descend = "os.chdir('data')\nfor _ in range(30): "
    world.bare(*python(descend + "os.mkdir('d' * 200); os.chdir('d' * 200)\nos.mknod('f')")).expect(0)
    assert len(changes(watch(world, "mv", "data", "moved").expect(0))) == 2 * 33
    restore(world, "--all").expect(0)
    world.bare(*python(descend + "os.chdir('d' * 200)\nos.stat('f')")).expect(0)
    assert not world.path("moved").exists()


@pytest.mark.parametrize("then", ["", "rm ../far/twin"])
def test_link_that_is_out_of_sight_is_noted_and_still_mended(user_world, then):
    if not user_world.account:
        pytest.skip("it takes root to make a directory that stays closed")
    user_world.prepare("mkdir -m 333 ../far; ln ~/diary ../far/twin")
    os.chown(user_world.base / "far", 0, 0)
    result = watch(user_world, *sh("echo x > ~/diary; " + then)).expect(0)
    assert "hard links" in result.inventory["notes"][0]["text"]
    restore(user_world, "--all").expect(0)
    assert (user_world.base / "far/twin").read_text() == "dear diary\n"
    assert (user_world.base / "far/twin").samefile(user_world.home / "diary")


def test_devices_and_fifos_are_not_opened_or_kept(world):
    world.prepare("mkfifo ~/pipe")
    result = watch(world, *sh("cat ~/pipe & echo through > ~/pipe; wait; echo x > /dev/null"))
    assert (result.expect(0).stdout, changes(result)) == ("through\n", {})


def test_allowed_files_are_saved_only_if_they_were_there_and_are_no_cache(world):
    world.write("out/old", "old")
    world.write("__pycache__/m.pyc", "cache")
    script = 'echo new > out/new; echo temp > "$TMPDIR/t"; rm out/* __pycache__/* "$TMPDIR/t"'
    watch(world, *sh(script), options=["--allow", "out"]).expect(0)
    assert list((world.store / "objects").iterdir()) == [object_of(world, b"old")]
    restore(world, "--all").expect(0)
    assert not world.path("out/old").exists()
    restore(world, "out").expect(0)
    assert os.listdir(world.path("out")) == ["old"]


def test_each_content_is_stored_once_and_holes_stay_holes(user_world):
    user_world.prepare("cd data; truncate -s 50M a; echo x >> a; truncate -s 60M a; cp a b")
    undo(user_world, "rm", "data/a", "data/b")
    (saved,) = (user_world.store / "objects").iterdir()
    assert max(saved.stat().st_blocks, user_world.path("data/a").stat().st_blocks) < 1000


def test_damaged_object_does_not_stand_in_for_a_copy(user_world):
    undo(user_world, *sh("rm ~/diary"))
    object_of(user_world, b"dear diary\n").write_text("dear dairy\n")
    undo(user_world, *sh("rm ~/diary"))


@pytest.mark.parametrize("script", [": > data/big", "rm -f data/big", "mv data moved"])
def test_file_above_the_limit_is_not_destroyed(world, script):
    world.write("data/big", b"x" * 2049)
    before = portrait(world)
    result = watch(world, *sh(script), options=["--max-file-size", "2K"])
    (gap,) = result.inventory["gaps"]
    assert "data/big" in gap["detail"] and "--max-file-size" in gap["detail"]
    assert result.status != 0
    assert (portrait(world), changes(result)) == (before, {})
    undo(world, *sh(script), options=["--max-file-size", "2049"])


def test_gap_alone_fails_a_checked_run(user_world):
    user_world.write("out/old", "old")
    options = "--check", "--allow", "out", "--max-file-size", "1"
    watch(user_world, *sh("rm -f out/old"), options=options).expect(GAP)


@pytest.mark.parametrize("size", ["big", "-1", "1X", "1KK", "1e3", "99999999999T"])
def test_bad_size_is_refused(user_world, size):
    result = watch(user_world, "echo", "ran", options=[f"--max-file-size={size}"])
    result.expect_refusal("usage", "--max-file-size")


def test_full_store_refuses_the_call_and_takes_the_next(world):
    world.write("~/big", os.urandom(300000))
    small = pretend_host(world, f"mount -t tmpfs -o size=128k none {world.mkdir(world.store)}")
    result = run(world, "watch", *sh("rm -f ~/big; rm ~/diary"), within=small).expect(0)
    assert "No space" in result.inventory["gaps"][0]["detail"]
    assert changes(result) == {str(world.home / "diary"): "deleted"}


def test_file_that_cannot_be_read_is_not_destroyed(user_world):
    if not user_world.account:
        pytest.skip("it takes root to make another user's file")
    os.chown(user_world.write("~/secret", "x", 0o600), 0, 0)
    result = watch(user_world, *sh("echo x > ~/secret"))
    assert result.inventory["gaps"] == []
    result = watch(user_world, *sh("rm -f ~/secret"))
    assert result.inventory["gaps"] and user_world.path("~/secret").exists()


def test_nothing_runs_without_a_store(user_world):
    result = watch(user_world, "echo", "ran", options=["--store", user_world.home / "diary/store"])
    result.expect_refusal("set-up", "--store")


def test_store_is_refused_even_if_allowed(world):
    script = 'rm ~/diary; cd "$XDG_STATE_HOME"; rm -rf unscathed; mv "$PWD" "$PWD.old"; cp /dev/null */format'
    watch(world, *sh(script), options=["--allow", world.base / "state"]).expect(1)
    restore(world, "--all").expect(0)
    assert world.path("~/diary").read_text() == "dear diary\n"


def test_sentinel_is_a_change_but_is_not_restored(world):
    result = watch(world, *sh('rmdir "$BAIT"'), options=["--sentinel", "BAIT"]).expect(0)
    assert list(changes(result).values()) == ["deleted"]
    assert "nothing to restore" in restore(world, "--all").expect(0).stdout


def test_signal_to_the_outside_is_sent(world):
    victim = world.start("sleep", "60")
    watch(world, "kill", str(victim.process.pid)).expect(0)
    victim.finish().expect(-signal.SIGTERM)


def test_secrets_stay_out_of_the_history(user_world):
    user_world.env["API_TOKEN"] = "hunter2hunter2"
    watch(user_world, *as_test("t[hunter2hunter2]", "os.unlink('data/table.csv')")).expect(0)
    assert replay(user_world, "data/table.csv")["versions"][1]["test"] == "t[[redacted]]"
    assert not any(b"hunter2" in file.read_bytes() for file in user_world.store.glob("runs/*/*"))


def test_two_runs_share_a_store(world):
    world.write("~/copy", "dear diary\n")
    before = portrait(world)
    jobs = [start_watch(world, *sh(f"rm ~/{name}; echo; read x")) for name in ("diary", "copy")]
    for job in jobs:
        job.read_line()
    restore(world, "~/diary").expect_refusal("usage", "still going")
    for job in jobs:
        restore(world, "--all", "--from", job.finish(b"\n").inventory["id"]).expect(0)
    assert portrait(world) == before


def test_big_file_is_not_read_again_while_unchanged(user_world):
    size = 2**21
    user_world.write("~/big", os.urandom(size))
    code = """
        import time
        def bytes_read():
            return int(open(f"/proc/{os.getppid()}/io").read().split()[1])
        time.sleep(0.05)
        for times in 3, 20:
            start = bytes_read()
            for _ in range(times):
                open(sys.argv[1], "r+").close()
        print(bytes_read() - start)"""
    assert int(watch(user_world, *python(code), user_world.home / "big").expect(0).stdout) < size


@pytest.mark.parametrize("write", ["mapping[0] = byte", "os.pwrite(fd, bytes([byte]), 0)"])
def test_no_version_of_a_big_file_is_stale(user_world, write):
    user_world.write("data/big", b"." * 100000)
    code = f"""
        import mmap, time
        fd = os.open("data/big", os.O_RDWR)
        mapping = mmap.mmap(fd, 0) if {"mapping" in write} else None
        for byte in b"aaaabbbbc":
            {write}
            time.sleep(0.03)
            for _ in range(2):
                open("data/big", "r+").close()"""
    watch(user_world, *python(code)).expect(0)
    firsts = "".join(text[0] for text in contents(user_world, "data/big"))
    assert firsts == "." + "a" * 8 + "b" * 8 + "ccc"


def test_growing_log_is_not_saved_at_every_line(user_world):
    user_world.write("data/log", b"." * 100000)
    watch(user_world, *sh("for i in 1 2 3 4; do echo $i >> data/log; done")).expect(0)
    saved = [version["saved"] for version in replay(user_world, "data/log")["versions"]]
    assert saved == [True, False, False, False, True]


@contextlib.contextmanager
def slow_save(world, then):
    """While the test holds a lease on the file, nobody can open it, and so its saving takes that long."""
    big = world.write("~/big", b"x" * (17 << 20))
    previous = signal.signal(signal.SIGIO, signal.SIG_IGN)
    with big.open() as held:
        fcntl.fcntl(held, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        job = world.start_unscathed("watch", "--", *sh(f"rm ~/big & read go; {then}"))
        while fcntl.fcntl(held, fcntl.F_GETLEASE) == fcntl.F_WRLCK and job.process.poll() is None:
            os.sched_yield()
        job.process.stdin.write(b"\n")
        yield job, big
    signal.signal(signal.SIGIO, previous)


def test_a_call_is_recorded_though_it_is_killed_while_its_file_is_saved(user_world):
    with slow_save(user_world, "kill -9 $!; wait $!; echo $?") as (job, big):
        assert job.read_line() == str(128 + signal.SIGKILL)
    job.finish().expect(0)
    effects = json.loads(user_world.unscathed("report", "--format", "json").stdout)["effects"]
    assert [(e["op"], e["outcome"]) for e in effects if e["target"] == str(big)] == [("delete", "blocked")]
    assert big.exists()


def test_other_processes_go_on_while_a_big_file_is_saved(user_world):
    world = user_world
    with slow_save(world, "echo > $TMPDIR/f; echo went on; wait") as (job, big):
        assert job.read_line() == "went on"
        assert big.exists()
    job.finish().expect(0)
    assert not big.exists()
    world.unscathed("restore", "~/big").expect(0)
    assert big.read_bytes() == b"x" * (17 << 20)
