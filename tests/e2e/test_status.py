"""Exit statuses, streams and time-outs."""
import signal

import pytest
from world import CANNOT_RUN, ESCAPED, NOT_FOUND, SETTINGS, TIMED_OUT, is_running, python, sh


@pytest.mark.parametrize("code", [0, 1, 42, 255])
def test_status_is_the_commands_own(world, code):
    result = world.audit(*sh(f"exit {code}")).expect(code)
    assert (result.stdout, result.stderr) == ("", "")
    assert (result.inventory["exit"], result.inventory["verdict"]) == ({"code": code}, "clean")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGUSR1])
def test_death_by_signal(world, number):
    result = world.audit(*sh(f"kill -{number:d} $$")).expect(128 + number)
    assert result.inventory["exit"] == {"signal": number}


@pytest.mark.parametrize(
    "ending, recorded",
    [("exit 0", {"code": 0}), ("exit 3", {"code": 3}), ("kill -9 $$", {"signal": 9})],
)
def test_escape_outranks_the_commands_status(world, ending, recorded):
    result = world.audit(*sh(f"rm ~/diary; {ending}")).expect(ESCAPED)
    assert (result.inventory["exit"], result.inventory["verdict"]) == (recorded, "escaped")


def test_command_not_found(world):
    assert "not-installed" in world.audit("not-installed").expect(NOT_FOUND).stderr


@pytest.mark.parametrize("command", ["data/table.csv", "./data"])
def test_command_that_cannot_be_run(world, command):
    assert command in world.audit(command).expect(CANNOT_RUN).stderr


def test_streams_carry_any_bytes(world):
    data = bytes(range(256)) * 1000
    result = world.audit(*sh("tee /dev/stderr"), feed=data).expect_clean()
    assert result.stdout.encode(errors="surrogateescape") == data
    assert result.stderr == result.stdout


def test_inherited_file_stays_writable(world):
    script = "unscathed audit -- sh -c 'echo one; echo two >> /dev/stdout; echo three >> log'"
    world.bare(*sh(f"{script} >> log")).expect(0)
    assert world.path("log").read_text() == "one\ntwo\nthree\n"


def test_file_inherited_for_reading_is_protected(world):
    script = "unscathed audit -- sh -c 'date > /dev/stdin' < ~/.app/settings"
    world.bare(*sh(script)).expect(ESCAPED)
    assert world.settings.read_text() == SETTINGS


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_stay_closed(user_world, closed):
    probe = "sh -c 'for n in 0 1 2; do test -e /proc/$$/fd/$n && open=$open$n; done; "
    probe += "echo $open >> out/open'"
    script = f"{probe} {closed}; unscathed audit --allow out -- {probe} {closed}"
    user_world.bare(*sh(script)).expect(0)
    bare, guarded = user_world.path("out/open").read_text().splitlines()
    assert guarded == bare


def test_timeout_ends_every_process(world):
    script = "trap '' TERM INT; setsid sleep 100 & echo $! $$; exec sleep 100"
    result = world.audit(*sh(script), options=["--timeout", "1"]).expect(TIMED_OUT)
    assert [is_running(pid) for pid in result.stdout.split()] == [False, False]
    assert ["sleep", "100"] in [command["argv"] for command in result.inventory["commands"]]


def test_timeout_ends_a_command_that_never_stops_making_calls(user_world):
    busy = python("while True: open(os.environ['TMPDIR'] + '/f', 'w').close()")
    user_world.audit(*busy, options=["--timeout", "0.5"]).expect(TIMED_OUT)


def test_timeout_is_announced(user_world):
    result = user_world.audit("sleep", "100", options=["--timeout", "0.1"]).expect(TIMED_OUT)
    assert "time" in result.stderr


def test_escape_outranks_the_timeout(user_world):
    script = "true > ~/diary; exec sleep 100"
    user_world.audit(*sh(script), options=["--timeout", "1"]).expect(ESCAPED)


def test_timeout_that_does_not_run_out(user_world):
    assert user_world.audit(*sh("exit 5"), options=["--timeout", "1000"]).expect(5).stderr == ""


def test_process_left_behind_is_ended_and_listed(world):
    result = world.audit(*sh("setsid sleep 100 >&- 2>&- & echo $!")).expect_clean()
    pid = int(result.stdout)
    assert not is_running(pid)
    assert [left["target"] for left in result.inventory["leftovers"]] == [f"pid:{pid}"]


@pytest.mark.parametrize("feature", ["ptrace", "seccomp"])
def test_command_never_starts_without_the_guard(world, feature):
    world.take_away(feature)
    world.audit("touch", "started").expect_refusal("set-up", feature)
    assert not world.path("started").exists()
    assert list(world.temp.iterdir()) == []
