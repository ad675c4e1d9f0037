"""The private TMPDIR, and the rule for temp directories that are shared."""
import itertools
import os
import signal
import tempfile
from pathlib import Path
from string import ascii_letters, ascii_uppercase, digits

import pytest
from arming import MODES, run_in
from world import ESCAPED, NOT_FOUND, SETTINGS, TIMED_OUT, python, sh

SHARED = ["/tmp", "/var/tmp", "/dev/shm"]
# Tests go on to wreck TMPDIR, so this first makes sure that it holds nothing of anyone's.
FILL = """test -d "$TMPDIR" && test -z "$(ls -A "$TMPDIR" 2>&1)" || exit 77
echo "$TMPDIR"; mkdir -p "$TMPDIR/a/b"; date > "$TMPDIR/a/b"/f"""
WAIT_FOR_A_SIGNAL = """
import signal
signal.signal(signal.SIGINT, signal.SIG_DFL)
open(os.environ["TMPDIR"] + "/file", "w")
print(os.environ["TMPDIR"], flush=True)
signal.pause()
"""


def assert_removed(world, private):
    assert private.startswith("/") and not os.path.lexists(private)
    assert list(world.temp.iterdir()) == []


def test_private_directory_is_new_empty_and_closed_to_others(user_world):
    result = user_world.audit(*sh('echo "$TMPDIR"; stat -c %a "$TMPDIR"; ls -A "$TMPDIR"'))
    private, mode = result.expect_clean().stdout.splitlines()
    assert (private != str(user_world.temp), mode) == (True, "700")


@pytest.mark.parametrize(
    "ending, options, status",
    [
        ("exit 0", [], 0),
        ("exit 9", [], 9),
        ("kill -9 $$", [], 128 + signal.SIGKILL),
        ("rm ~/diary", [], ESCAPED),
        ("sleep 100", ["--timeout", "1"], TIMED_OUT),
        ('chmod 0 "$TMPDIR/a/b" "$TMPDIR/a" "$TMPDIR"', [], 0),
        ('rm -r "$TMPDIR"', [], 0),
        ('cd "$TMPDIR"; mkdir -p $(seq -s/ 1500)', [], 0),
        ('while :; do : > "$TMPDIR/$((n += 1))"; sleep 0.01; done >&- 2>&- &', [], 0),
    ],
)
def test_private_directory_is_removed(world, ending, options, status):
    result = world.audit(*sh(f"{FILL}; {ending}"), options=options).expect(status)
    assert_removed(world, result.stdout.strip())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_private_directory_is_removed_after_a_signal(world, number):
    job = world.start_audit(*python(WAIT_FOR_A_SIGNAL))
    private = job.read_line()
    job.process.send_signal(number)
    result = job.finish()
    assert result.status in (128 + number, -number)
    assert result.inventory["exit"] == {"signal": number}
    assert_removed(world, private)


def test_private_directory_is_removed_when_nobody_reads_the_report(world):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as broken:
        result = world.audit(*sh(f"{FILL}; rm ~/diary 2>&-"), stderr=broken).expect(ESCAPED)
    assert_removed(world, result.stdout.strip())


def test_nothing_is_left_when_the_command_is_not_found(world):
    world.audit("not-installed").expect(NOT_FOUND)
    assert list(world.temp.iterdir()) == []


def test_clean_up_follows_no_symlink(world):
    world.audit(*sh('ln -s ~/.app ~/diary "$TMPDIR"')).expect_clean()
    assert world.settings.read_text() == SETTINGS
    assert world.path("~/diary").exists()


def test_socket_fits_in_the_private_directory_however_long_tmpdir_is(world):
    world.env["TMPDIR"] = str(world.mkdir(world.temp / ("long" * 30)))
    bind = (
        "import socket; socket.socket(socket.AF_UNIX).bind(os.environ['TMPDIR'] + '/' + 's' * 40)"
    )
    world.audit(*python(bind)).expect_clean()


@pytest.mark.parametrize("given", ["plain", "unset", "link"])
def test_private_directory_adds_six_bytes_at_most(user_world, given):
    if given == "unset":
        del user_world.env["TMPDIR"]
    elif given == "link":
        user_world.env["TMPDIR"] = str(user_world.base / "t")
        os.symlink(user_world.temp, user_world.env["TMPDIR"])
    result = user_world.audit(*sh('printf %s "$TMPDIR"')).expect_clean()
    assert len(result.stdout) <= len(user_world.env.get("TMPDIR", "/tmp")) + 6
    assert result.inventory["tmpdir"] == result.stdout


@pytest.mark.parametrize("strict", [[], ["--strict-temp"]], ids=["", "strict"])
@pytest.mark.parametrize("mode", MODES)
def test_empty_parents_can_be_pruned_and_made_again(user_world, mode, strict):
    code = """
        private = os.environ["TMPDIR"]
        for _ in range(2):
            os.makedirs(private + "/a/b")
            os.removedirs(private + "/a/b")
            assert not os.path.exists(private)
        os.makedirs(private + "/a/b")
        open(private + "/file", "w").close()
        os.removedirs(private + "/a/b")
        assert os.listdir(private) == ["file"]
        """
    result = run_in(user_world, mode, *python(code), options=strict).expect_clean()
    assert result.inventory["leftovers"] == []
    assert_removed(user_world, result.inventory["tmpdir"])


def test_longer_name_is_used_when_all_short_ones_are_taken(user_world):
    taken = {"".join(name) for name in itertools.product(digits, ascii_uppercase, ascii_letters)}
    first = user_world.write(user_world.base / "taken")
    for name in taken:
        os.link(first, user_world.temp / name)
    result = user_world.audit(*sh(FILL)).expect_clean()
    assert result.stdout.startswith(f"{user_world.temp}/unsc.")
    assert set(os.listdir(user_world.temp)) == taken


def test_run_needs_no_inherited_tmpdir(world):
    del world.env["TMPDIR"]
    assert_removed(world, world.audit(*sh(FILL)).expect_clean().stdout.strip())


@pytest.mark.parametrize("shared", SHARED)
def test_own_entry_in_a_shared_directory_is_writable(world, shared):
    script = f"d=$(mktemp -d -p {shared}); mkdir $d/a; date > $d/a/f; mv $d $d.2; rm -r $d.2"
    result = world.audit("sh", "-ec", script).expect_clean()
    assert (result.inventory["leftovers"], result.stderr) == ([], "")


@pytest.mark.parametrize("shared", SHARED)
def test_older_entry_in_a_shared_directory_is_protected(world, shared):
    world.take_away("landlock")
    with tempfile.TemporaryDirectory(dir=shared) as name:
        directory = Path(name).resolve()
        world.give(directory)
        older = world.write(directory / "older", "kept")
        script = f"date > {older}; date > {directory}/new; mv {directory} $TMPDIR"
        result = world.audit(*sh(script)).expect(ESCAPED)
        assert result.escaped_targets >= {str(older), f"{directory}/new"}
        assert (os.listdir(directory), older.read_text()) == (["older"], "kept")


def test_own_entry_cannot_replace_an_older_one(world):
    older = world.write(world.temp / "older", "kept")
    result = world.audit(*sh(f"cd {world.temp}; date > mine; mv mine older")).expect(ESCAPED)
    assert (result.escapes, older.read_text()) == ({("rename-to", str(older))}, "kept")


def test_failed_create_does_not_make_an_entry_the_runs_own(world):
    older = world.mkdir(world.temp / "older")
    result = world.audit(*sh(f"mkdir {older}; rmdir {older}")).expect(ESCAPED)
    assert (result.escapes, older.exists()) == ({("rmdir", str(older))}, True)


def test_entry_that_another_process_makes_during_the_run_is_protected(world):
    job = world.start_audit(*sh(f"echo ready; read line; rm {world.temp}/theirs"))
    assert job.read_line() == "ready"
    theirs = world.write(world.temp / "theirs")
    assert job.finish(b"\n").expect(ESCAPED).escapes == {("delete", str(theirs))}
    assert theirs.exists()


def test_litter_is_listed_and_kept(world):
    script = f"cd {world.temp}; mkdir tree; touch file tree/inner gone; rm gone"
    result = world.audit(*sh(script)).expect_clean()
    listed = sorted(left["target"] for left in result.inventory["leftovers"])
    assert listed == [f"{world.temp}/file", f"{world.temp}/tree"]
    assert sorted(os.listdir(world.temp)) == ["file", "tree"]


def test_deleting_a_fixed_name_is_an_escape_unless_the_run_made_it(world):
    fixed = world.temp / "app.pid"
    assert world.audit("rm", "-f", fixed).expect(ESCAPED).escapes == {("delete", str(fixed))}
    world.audit(*sh(f"touch {fixed}; rm {fixed}; rm -f {fixed}")).expect_clean()


def test_strict_temp_leaves_only_the_private_directory(world):
    result = world.audit(*sh(f"{FILL}; touch {world.temp}/new"), options=["--strict-temp"])
    assert result.expect(ESCAPED).escaped_targets == {f"{world.temp}/new"}
    assert_removed(world, result.stdout.strip())
