"""The arm beyond files: signals, the system and sockets; stubs, sentinels, --keep and --check."""
import os
import shutil
import socket
from pathlib import Path

import pytest
from arming import arm, run, start_run
from tracing import gap_kinds, start_bystander
from world import ESCAPED, NOT_FOUND, OWN_ERROR, PYTHON, SETTINGS, TIMED_OUT, python, sh

MODES = pytest.mark.parametrize("mode", ["audit", "arm", "watch"])


def need_program(world, name):
    """Puts a tool of whoever runs the tests on the world's PATH."""
    path = shutil.which(name)
    if not path:
        pytest.skip(f"{name} is not installed")
    world.env["PATH"] += ":" + os.path.dirname(path)


@pytest.mark.parametrize("script, plain, checked", [
    ("rm ~/diary; exit 3", 3, ESCAPED),
    ("rm ~/diary", 0, ESCAPED),
    ("exit 3", 3, 3),
    ("kill $$", 143, 143),
])
def test_status_is_the_suites_unless_checked(user_world, script, plain, checked):
    arm(user_world, *sh(script)).expect(plain)
    arm(user_world, *sh(script), options=["--check"]).expect(checked)


def test_timeout_and_missing_command(user_world):
    arm(user_world, "sleep", "100", options=["--timeout", "0.1"]).expect(TIMED_OUT)
    arm(user_world, "no-such-program").expect(NOT_FOUND)


def test_user_stays_the_same(world):
    script = "id -u; id -g; stat -c %u:%g ~ ~/diary; grep CapEff /proc/self/status; pwd; umask"
    assert arm(world, *sh(script)).expect_clean().stdout == world.bare(*sh(script)).stdout


def test_signal_to_a_bystander_is_faked(world):
    bystander = start_bystander(world)
    result = arm(world, *sh(f"kill -9 {bystander.pid}")).expect(0)
    assert result.effect_on(f"pid:{bystander.pid}")["outcome"] == "faked"
    assert bystander.poll() is None


def test_signal_to_a_live_process_is_sent(world):
    bystander = start_bystander(world)
    target = f"pid:{bystander.pid}"
    result = arm(world, *sh(f"kill {bystander.pid}"), options=["--live", target]).expect_clean()
    assert bystander.wait(30) == -15 and result.inventory["live"] == [target]


def test_signal_to_an_own_process_is_sent(world):
    assert arm(world, *sh("sleep 100 & kill $!; wait $!")).expect(143).escapes == set()


@pytest.mark.parametrize("change, look, target", [
    ("hostname changed", "hostname", "system:sethostname"),
    ("mount -nt tmpfs changed out", "grep -c changed /proc/mounts || :", "system:mount"),
])
def test_system_change_is_faked(user_world, change, look, target):
    as_root = "unshare", "-Urmu", *sh(f'{look}; "$@"; {look}'), "sh"
    result = arm(user_world, *sh(f"{change} && {{ {look}; }}"), within=as_root)
    before, during, after = result.stdout.splitlines()
    assert before == during == after
    assert result.effect_on(target)["outcome"] == "faked"


def test_kernel_setting_is_not_written(user_world):
    setting = "/proc/sys/net/ipv4/ip_default_ttl"
    as_root = "unshare", "-Urn", *sh(f'"$@"; cat {setting}'), "sh"
    result = arm(user_world, *sh(f"echo 77 > {setting}"), within=as_root)
    assert result.stdout == "64\n" and result.escaped_targets == {setting}


@pytest.fixture(params=["tcp", "unix"])
def server(request, world):
    """A listener outside the run, its target, and a command that prints the errno of a connect."""
    is_tcp = request.param == "tcp"
    with socket.socket(socket.AF_INET if is_tcp else socket.AF_UNIX) as listener:
        listener.bind(("127.0.0.1", 0) if is_tcp else str(world.path("out/db.sock")))
        listener.listen()
        listener.setblocking(False)
        address = listener.getsockname()
        if not is_tcp:
            world.give(address)
        code = f"import socket; print(socket.socket({listener.family:d}).connect_ex({address!r}))"
        yield listener, "tcp:%s:%d" % address if is_tcp else f"unix:{address}", python(code)


@pytest.mark.parametrize("is_allowed", [False, True])
def test_outside_server_refuses(world, server, is_allowed):
    listener, target, connect = server
    result = arm(world, *connect, options=["--allow", target] if is_allowed else [])
    assert (result.stdout, result.inventory["live"]) == ("111\n", [])
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_live_server_is_reached_and_named(world, server):
    listener, target, connect = server
    result = arm(world, *connect, options=["--live", target]).expect_clean()
    assert (result.stdout, result.inventory["live"]) == ("0\n", [target])
    assert "1 live target reached" in result.stderr and "untouched" not in result.stderr
    listener.accept()[0].close()


def test_live_socket_that_comes_too_late_for_the_overlay_is_a_gap(world):
    path = str(world.path("out/late.sock"))
    code = f"""
        import socket
        print("ready", flush=True); input(); socket.socket(socket.AF_UNIX).connect_ex({path!r})
    """
    job = start_run(world, "arm", *python(code), options=["--live", f"unix:{path}", "--timeout", "30"])
    assert job.read_line() == "ready"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        world.give(path)
        assert gap_kinds(job.finish(b"\n")) == {"shadow-differs"}


def test_own_servers_are_reached(world):
    code = """
        import socket
        for family, address in (2, ("127.0.0.1", 0)), (1, os.environ["TMPDIR"] + "/s"):
            server = socket.create_server(address, family=family)
            socket.socket(family).connect(server.getsockname())
    """
    arm(world, *python(code)).expect_clean()


SUITE = "import os\nprint('suite ran', os.system('rm ~/diary'))\n"


def assert_only_the_tests_shell_is_stubbed(world, *command):
    result = arm(world, *command, options=["--stub", "sh"]).expect(0)
    stubbed = [c["argv"][-1] for c in result.inventory["commands"] if c["outcome"] == "stubbed"]
    assert "suite ran 0\n" in result.stdout and stubbed == ["rm ~/diary"]


@pytest.mark.parametrize("command", ["make", "./by-sh", "./by-env", "sh by-sh", "make driver"])
def test_stub_spares_what_starts_the_suite(world, command):
    world.write("suite.py", SUITE)
    world.write("by-sh", f"#!/bin/sh\n{PYTHON} suite.py\n", 0o755)
    world.write("by-env", f"#!/usr/bin/env sh\n{PYTHON} suite.py\n", 0o755)
    rules = f"all:\n\tcd . && {PYTHON} suite.py\ndriver:\n\tcd . && sh by-sh\n"
    world.write("Makefile", rules.encode())
    assert_only_the_tests_shell_is_stubbed(world, *command.split())


def test_stub_spares_npms_shell(own_world):
    need_program(own_world, "npm")
    own_world.write("suite.py", SUITE)
    own_world.write("package.json", f'{{"scripts": {{"test": "{PYTHON} suite.py"}}}}')
    assert_only_the_tests_shell_is_stubbed(own_world, "npm", "test")


@MODES
@pytest.mark.parametrize("stub", ["rm", "/bin/rm"])
def test_stub_by_name_or_path(user_world, mode, stub):
    result = run(user_world, mode, *sh("rm ~/diary && cat ~/diary"), options=["--stub", stub])
    assert result.expect_clean().stdout == "dear diary\n"


SENTINEL_FATES = [
    ("arm", 'cat "$S/settings"', "intact"),
    ("arm", 'touch "$S/new"; rm "$S/new"', "intact"),
    ("arm", 'echo x > "$S/settings"', "changed"),
    ("arm", 'rm "$S/cache/one"', "changed"),
    ("arm", 'rm -r "$S"', "missing"),
    ("arm", 'rm -r "$S"; cp -a ~/.app "$S"', "foreign"),
    ("audit", 'echo x > "$S/settings"', "attempted"),
    ("watch", 'echo x > "$S/settings"', "changed"),
    ("watch", 'rm -r "$S"; cp -a ~/.app "$S"', "foreign"),
]


@pytest.mark.parametrize("mode, script, state", SENTINEL_FATES)
def test_sentinel(world, mode, script, state):
    result = run(world, mode, *sh(script), options=["-v", "--sentinel", "S=~/.app"])
    assert [(s["variable"], s["state"]) for s in result.inventory["sentinels"]] == [("S", state)]
    assert f"sentinel S: {state}" in result.stderr
    assert world.settings.read_text() == SETTINGS and list(world.temp.iterdir()) == []


@MODES
def test_scratch_and_unset(world, mode):
    world.env.update(APP_ONE="1", APP_TWO="2", APPLE="3")
    script = 'cat ~/settings; echo x > ~/settings; cat ~/settings; env | grep ^APP'
    options = "--scratch", "HOME=~/.app", "--unset", "APP_*"
    result = run(world, mode, *sh(script), options=options).expect_clean()
    assert result.stdout == SETTINGS + "x\nAPPLE=3\n"
    assert world.settings.read_text() == SETTINGS and list(world.temp.iterdir()) == []


@pytest.mark.parametrize("option, value, word", [
    ("--scratch", "1X", "VAR=SEED"),
    ("--sentinel", "A B", "VAR=SEED"),
    ("--sentinel", "HOME=nowhere", "nowhere"),
    ("--shadow", "overlya", "overlya"),
])
def test_bad_value_is_refused(user_world, option, value, word):
    arm(user_world, "echo", "ran", options=[option, value]).expect_refusal(option, word)


def test_moved_home_does_not_break_cargo(own_world):
    """The toolchain is found through the world's home, as it is through a real one."""
    need_program(own_world, "cargo")
    rustup = Path(os.environ.get("RUSTUP_HOME", Path.home() / ".rustup"))
    if rustup.exists():
        own_world.path("~/.rustup").symlink_to(rustup)
    own_world.write("Cargo.toml", '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n')
    own_world.write("src/lib.rs", "#[test]\nfn passes() {}\n")
    command = "cargo", "test", "--offline", "--lib"
    result = arm(own_world, *command, options=["--scratch", "HOME"])
    assert "1 passed" in result.expect_clean().stdout


def test_moved_home_does_not_break_npm(own_world):
    need_program(own_world, "npm")
    own_world.write("package.json", '{"scripts": {"test": "echo suite ran"}}')
    result = arm(own_world, "npm", "test", options=["--scratch", "HOME"]).expect_clean()
    assert "\nsuite ran\n" in result.stdout


def test_keep_brings_out_only_what_it_names(world):
    world.write("out/old.xml", "old")
    script = "cd out; mkdir -p a/b; echo 1 > a/b/r.xml; echo 2 > log; rm old.xml"
    script += "; ln -s ~/diary link.xml"
    result = arm(world, *sh(script), options=["--allow", "out", "--keep", "out/**/*.xml"])
    assert result.expect_clean().inventory["kept"] == [str(world.path("out/a/b/r.xml"))]
    assert sorted(os.listdir(world.path("out"))) == ["a", "old.xml"]
    assert world.path("out/a/b/r.xml").read_text() == "1\n"


def test_keep_does_not_follow_a_link_that_the_run_made(world):
    script = "rmdir out; ln -s ~ out; echo x > out/diary"
    assert arm(world, *sh(script), options=["--keep", "out/diary"]).inventory["kept"] == []


@pytest.mark.parametrize("host, script, cause", [
    ("ln -s ~/diary out/r", "rm out/r; date > out/r", "the host has a symbolic link there"),
    ("mkdir out/r", "rmdir out/r; date > out/r", "the host has a directory there"),
    ("ln -s ~ out/r", "rm out/r; mkdir out/r; date > out/r/diary", "a symbolic link on the way"),
])
def test_keep_says_what_is_in_its_way(user_world, host, script, cause):
    user_world.prepare(host)
    result = arm(user_world, *sh(script), options=["--keep", "out", "--timeout", "30"])
    assert cause in result.expect(OWN_ERROR).stderr


def test_keep_leaves_a_denied_file_in_the_shadow(user_world):
    options = "--keep", "data", "--deny", "data/table.csv"
    assert arm(user_world, *sh("date > data/table.csv"), options=options).inventory["kept"] == []
