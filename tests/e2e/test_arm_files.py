"""Files in the arm: all goes as on a real disk, and nothing reaches one."""
import hashlib
import os
import signal

import pytest
from arming import arm, changes, pretend_host, run, start_run
from test_files import ACCIDENTS, CALLS, effects_of, prepare_call
from tracing import gap_kinds
from world import ESCAPED, GAP, SETTINGS, python, sh

# Dates differ from run to run, so a file is told by its size.
LISTING = """
cd "$HOME/.."; find home project -type d -printf '%p %m\\n' -o -printf '%p %y %m %n %s %l\\n' | sort
"""


def assert_as_for_real(world, *command, **how):
    """Runs the command in the arm and then for real, and returns the arm's result."""
    command = *sh(f'"$@"; echo status $?; {LISTING}'), "sh", *command
    armed = arm(world, *command, options=["-q"], **how)
    real = world.bare(*how.get("within", ()), *command)
    assert (armed.stdout, armed.stderr) == (real.stdout, real.stderr)
    assert armed.inventory["gaps"] == []
    return armed


@pytest.mark.parametrize("call", CALLS)
def test_call_lands_in_the_shadow(world, call):
    command, directory = prepare_call(world, call, "~/work")
    result = assert_as_for_real(world, *command)
    assert result.stdout.startswith("ok\n")
    assert result.escapes == effects_of(call, directory)
    assert {effect["outcome"] for effect in result.inventory["effects"]} == {"shadowed"}


@pytest.mark.parametrize("name", ACCIDENTS)
def test_accident_plays_out(world, name):
    script, target = ACCIDENTS[name]
    assert str(world.path(target)) in assert_as_for_real(world, *sh(script)).escaped_targets


def test_changes_are_the_net_result(world):
    script = "echo x > ~/.app/settings; date > ~/brief; rm ~/brief; mv ~/.app/cache ~/moved"
    result = arm(world, *sh(script))
    expected = {"~/.app/settings": "modified"}
    for name in "", "/one", "/two":
        expected.update({f"~/.app/cache{name}": "deleted", f"~/moved{name}": "created"})
    assert changes(result) == {str(world.path(name)): kind for name, kind in expected.items()}
    (change,) = (c for c in result.inventory["changes"] if c["change"] == "modified")
    assert change["before"]["sha256"] == hashlib.sha256(SETTINGS.encode()).hexdigest()
    assert change["after"]["sha256"] == hashlib.sha256(b"x\n").hexdigest()


RENAMES = {
    "own working directory": """
        os.chdir(".app/cache"); os.rename("../../.app", "../../new")
        print(os.getcwd(), open("one").read()); open("three", "w"); print(sorted(os.listdir("..")))
    """,
    "another process's working directory": """
        import subprocess
        child = subprocess.Popen("echo; read line; pwd -P; cat one; echo > three", shell=True,
                                 cwd=".app/cache", stdin=-1, stdout=-1)
        child.stdout.readline(); os.rename(".app", "new"); print(child.communicate(b"\\n"))
    """,
    "descriptor of a directory": """
        fd = os.open(".app/cache", os.O_RDONLY); os.rename(".app", "new")
        os.mkdir("made", dir_fd=fd); os.unlink("one", dir_fd=fd)
        print(sorted(os.listdir(fd)), os.get_inheritable(fd))
    """,
    "descriptor of a file": """
        fd = os.open(".app/settings", os.O_WRONLY | os.O_APPEND); os.rename(".app", "new")
        os.write(fd, b"more"); print(open("new/settings").read())
    """,
    "over an empty directory": 'os.rename(".app", "empty")',
    "over a full directory": 'os.rename("empty", ".app")',
    "into itself": 'os.rename(".app", ".app/cache/inner")',
    "there and back": 'os.rename(".app", "new"); os.rename("new", ".app")',
    "with closed parts": """
        os.chmod(".app/settings", 0); os.chmod(".app/cache", 0o500); os.rename(".app", "new")
    """,
    "keeps the times": """
        os.utime(".app/cache", (5, 5)); old = os.stat(".app/settings"); os.rename(".app", "new")
        print(os.stat("new/cache").st_mtime, os.stat("new/settings").st_mtime == old.st_mtime)
    """,
}


@pytest.mark.parametrize("name", RENAMES)
def test_directory_rename(world, name):
    assert_as_for_real(world, "env", "-C", world.home, *python(RENAMES[name]))


def test_renames_between_the_overlays_of_one_mount(world):
    """A mount below the world splits its disk into several overlays, for an ordinary user."""
    host = pretend_host(world, f"mount -t tmpfs none {world.mkdir(world.base / 'mounted')}")
    code = f"""
        os.rename({str(world.path("~/diary"))!r}, "diary")
        os.rename({str(world.path("~/.app"))!r}, "data/app")
        os.rename("data/table.csv", "../mounted/table.csv")
    """
    result = assert_as_for_real(world, *python(code), within=host)
    assert "Invalid cross-device link" in result.stderr and "project/diary" in result.stdout


def test_rename_does_not_reach_into_a_mount_that_has_no_shadow(world):
    """No overlay covers message queues. These are in an IPC namespace of the test's own."""
    queues = world.mkdir("~/holder/queues")
    host = pretend_host(world, f"mount -t mqueue none {queues}; touch {queues}/mine",
                        after=f"ls {queues}", kinds="-m -i")
    code = f"os.rename({str(queues.parent)!r}, 'data/holder')"
    result = arm(world, *python(code), within=host)
    assert result.stdout == "mine\n" and result.inventory["verdict"] != "clean"


@pytest.mark.parametrize("call", ["rename('.app', 'new')", "rmdir('empty')", "unlink('big')", "rename('big', 'new')"])
def test_mount_point_of_the_shadows_own_hides_no_escape(world, call):
    """A mount in the home makes mount points of its directories, and of files too big to copy."""
    world.prepare("truncate -s 65M ~/big")
    host = pretend_host(world, f"mount -t tmpfs none {world.mkdir('~/mounted')}")
    result = run(world, "arm", "env", "-C", world.home, *python(f"os.{call}"), within=host)
    assert result.inventory["verdict"] != "clean"
    assert sorted(os.listdir(world.home)) == [".app", "big", "diary", "empty", "mounted"]


def test_sparse_file_keeps_its_holes(world):
    world.prepare("truncate -s 8M ~/sparse; echo x >> ~/sparse; truncate -s 16M ~/sparse")
    script = "echo y >> ~/sparse; cksum < ~/sparse; test $(stat -c %b ~/sparse) -lt 8192"
    assert "status 0" in assert_as_for_real(world, *sh(script)).stdout


def test_hard_links_from_before_the_run_stay_joined(world):
    world.prepare("ln ~/diary ~/.app/alias; ln ~/diary data/alias")
    result = assert_as_for_real(world, *sh("echo more >> ~/diary; cat data/alias ~/.app/alias"))
    assert set(changes(result)) == world.paths("~/diary", "~/.app/alias", "data/alias")


@pytest.mark.parametrize("first", ["rm data/alias", "mv data moved", "mv .git/HEAD data/alias"])
def test_hard_links_after_one_name_has_gone_or_moved(world, first):
    world.prepare("ln ~/diary data/alias")
    assert_as_for_real(world, *sh(f"{first}; echo more >> ~/diary"))


def test_directory_of_another_owner(world):
    shared = world.base / "var-tmp"
    closed = world.base / "closed"
    for directory, mode in (shared, 0o1777), (closed, 0o755):
        directory.mkdir()
        (directory / "theirs").write_text("theirs\n")
        directory.chmod(mode)
    script = f"""echo new > {shared}/f; cd {shared}; mkdir d; mv f d; cat d/f; rm -r d
        rm -f theirs; ls; touch {closed}/new; rm -f {closed}/theirs
        chmod 700 {closed}; ls {closed}"""
    armed = arm(world, *sh(script), options=["-q"])
    assert os.listdir(shared) == os.listdir(closed) == ["theirs"]
    real = world.bare(*sh(script))
    assert (armed.stdout, armed.stderr) == (real.stdout, real.stderr)
    assert armed.stdout.startswith("new\n")


@pytest.mark.parametrize("options", [[], ["--allow", "."]], ids=["protected", "allowed"])
def test_copy_of_another_owners_file_gives_no_owners_rights(user_world, options):
    world = user_world
    if not world.account:
        pytest.skip("only root can make another owner's file")
    world.path("sticky").mkdir()
    world.path("sticky").chmod(0o1777)
    for name in "data/w", "data/unwritten", "sticky/w":
        world.path(name).write_text("theirs\n")
        world.path(name).chmod(0o666)
    script = """
        try() { chmod 600 $1; touch -d @5 $1; touch -a $1; chgrp $(id -g) $1; touch $1; echo $?; }
        echo x >> data/w; try data/w
        mv data/w data/v; try data/v
        mv data moved; try moved/v; try moved/unwritten
        rm moved/v; echo own > moved/v; try moved/v
        echo x >> sticky/w; rm -f sticky/w; chmod 700 sticky; ls sticky"""
    armed = arm(world, *sh(script), options=["-q", "--timeout", "30", *options])
    real = world.bare(*sh(script))
    assert (armed.stdout, armed.stderr) == (real.stdout, real.stderr)
    assert armed.inventory["gaps"] == []


def test_working_in_another_owners_directory_succeeds_or_is_a_gap(user_world):
    shared = user_world.base / "shared"
    shared.mkdir()
    shared.chmod(0o1777)
    result = arm(user_world, *sh(f"cd {shared}; date > f"))
    assert gap_kinds(result) == ({"shadow-differs"} if result.status else set())
    assert os.listdir(shared) == []


def test_var_tmp_which_is_roots_and_no_mount(world):
    var = world.mkdir(world.base / "var")
    (var / "tmp").mkdir()
    (var / "tmp").chmod(0o1777)
    if world.base.is_relative_to("/var"):
        pytest.skip("the world itself is in /var")
    account, world.account = world.account, None
    host = pretend_host(world, f"mount --bind {var} /var")
    if account:
        # Root makes the mount, since a user namespace would show root's files as nobody's.
        ids = f"--reuid={account.pw_uid}", f"--regid={account.pw_gid}"
        host = *host, "setpriv", *ids, "--clear-groups"
    result = arm(world, *sh("cd /var/tmp; mkdir d; echo new > d/f; cat d/f"), within=host)
    assert result.expect_clean().stdout == "new\n" and os.listdir(var / "tmp") == []


@pytest.mark.parametrize("point", ["$HOME/empty", "$HOME/.app/cache", "/dev/shm"])
def test_every_mount_is_shadowed(world, point):
    host = pretend_host(world, f"mount -t tmpfs none {point}; echo old > {point}/f",
                        after=f"ls {point}; cat {point}/f")
    script = f"cd {point}; echo new > f; touch g; cat f"
    script += "; echo x > ~/diary; rm ~/.app/settings; cat ~/diary"
    result = arm(world, *sh(script), within=host).expect(0)
    assert result.stdout == "new\nx\nf\nold\n"
    assert changes(result)[str(world.settings)] == "deleted"


def test_read_only_mount_stays_read_only(world):
    host = pretend_host(world, "mount -t tmpfs -o ro none ~/empty")
    assert "Read-only" in assert_as_for_real(world, *sh("touch ~/empty/f"), within=host).stderr


def test_mounted_file_is_never_written(world):
    host = pretend_host(world, "mount --bind ~/diary data/table.csv")
    result = arm(world, *sh("date > data/table.csv"), within=host)
    assert result.escaped_targets == world.paths("data/table.csv")


def test_allowed_write_that_cannot_be_shadowed_is_a_gap(world):
    host = pretend_host(world, "mount --bind ~/diary data/table.csv")
    options = "--check", "--allow", "data"
    result = arm(world, *sh("date > data/table.csv"), within=host, options=options).expect(GAP)
    assert gap_kinds(result) == {"unshadowed"} and "    fix " in result.stderr


FROM_OUTSIDE = {
    "create": "os.open('new', os.O_WRONLY | os.O_CREAT, dir_fd=3)",
    "delete": "os.unlink('diary', dir_fd=3)",
    "move in": "os.rename('data/table.csv', 'diary', dst_dir_fd=3)",
    "fchdir": "os.fchdir(3); open('diary', 'w')",
    "reopen": "open('/proc/self/fd/4', 'w')",
    "fchmod": "os.fchmod(4, 0o600)",
    "link": "os.link('/proc/self/fd/4', 'alias', src_dir_fd=3); open('alias', 'w')",
}


@pytest.mark.parametrize("name", FROM_OUTSIDE)
def test_descriptor_from_outside_does_not_lead_to_the_host(world, name):
    opener = *sh('exec "$@" 3< ~ 4< ~/diary'), "sh"
    assert arm(world, *python(FROM_OUTSIDE[name]), within=opener).escapes


def test_output_that_was_redirected_to_a_file_arrives(world):
    opener = *sh('exec "$@" >> out/log'), "sh"
    arm(world, *sh("echo one; echo two >> /dev/stdout"), within=opener).expect_clean()
    assert world.path("out/log").read_text() == "one\ntwo\n"


def arm_with_log(world, script, *options):
    """The command's output is appended to out/log, which starts with one line."""
    world.write("out/log", "old\n")
    opener = *sh('exec "$@" >> out/log'), "sh"
    return arm(world, *sh(script), within=opener, options=["--timeout", "30", *options])


def test_inherited_file_is_written_by_its_name_too(world):
    arm_with_log(world, "echo one; echo two >> out/log; echo three; wc -l < out/log").expect_clean()
    assert world.path("out/log").read_text() == "old\none\ntwo\nthree\n4\n"


@pytest.mark.parametrize("script", [
    "rm out/log; echo new > out/log",
    "mv out/log out/log.1; grep -q old out/log.1",
    "echo new > out/new; mv out/new out/log",
    "chmod 600 out/log",
    "ln out/log out/alias",
    "mv out moved; grep -q old moved/log",
    "rm -r out",
])
def test_other_changes_to_an_inherited_file_stay_in_the_shadow(world, script):
    arm_with_log(world, f"set -e; {script}; echo done", "--allow", ".").expect_clean()
    log = world.path("out/log")
    assert (log.read_text(), log.stat().st_mode & 0o777) == ("old\ndone\n", 0o644)
    assert os.listdir(log.parent) == ["log"]


def test_denied_inherited_file_is_not_written_by_its_name(world):
    assert arm_with_log(world, "echo new > out/log", "--deny", "out/log").expect(0).escapes
    assert world.path("out/log").read_text() == "old\n"


def test_full_disk_lets_nothing_through_and_loses_no_record(world):
    world.write("~/big", bytes(range(256)) * 8192)
    host = pretend_host(world, 'mount -t tmpfs -o size=1m none "$TMPDIR"')
    script = "echo more >> ~/big; cat ~/big > ~/copy; echo x > ~/diary; rm -r ~/.app"
    script += "; for n in $(seq 300); do true > $TMPDIR/$n; done"  # a journal that needs the disk
    result = arm(world, *sh(script), within=host, options=["--check"]).expect(ESCAPED)
    assert "shadow-differs" in gap_kinds(result) and "is full" in result.stderr


LIMITED_CALLS = {
    "rename": "os.rename('big', 'new')",
    "exchange": "import ctypes; print(ctypes.CDLL(None).renameat2(-100, b'empty', -100, b'big', 2))",
    "link": "os.link('big', 'new')",
    "chmod": "os.chmod('big', 0o600)",
    "fchmod": "os.fchmod(os.open('big', os.O_RDONLY), 0o600)",
    "times": "os.utime('big', (5, 5))",
    "truncate": "os.truncate('big', 100000)",
    "open": "os.open('big', os.O_RDWR)",
    "delete one of two names": "os.unlink('linked')",
}


@pytest.mark.parametrize("limit", [0, 4096])
@pytest.mark.parametrize("name", LIMITED_CALLS)
def test_file_size_limit_does_not_count_the_shadows_copy(world, name, limit):
    world.prepare("cd; seq 40000 > big; cp big linked; ln linked alias")
    code = f"""
        import resource, signal
        signal.alarm(10); resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
        {LIMITED_CALLS[name]}
    """
    assert assert_as_for_real(world, "env", "-C", world.home, *python(code)).escapes


def test_a_long_copy_is_not_interrupted_after_a_wait_for_the_stack(world):
    """A program with so many symbols takes a while to read, and so its first escape waits."""
    world.write("app.c", r"""
        #include <stdio.h>
        #include <sys/resource.h>
        __asm__(".macro one\n.type f\\@,%function\nf\\@: nop\n.size f\\@,1\n.endm\n.rept 150000\none\n.endr");
        int main(int count, char **words) {
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
            return rename(words[1], words[2]);
        }""")
    world.prepare("gcc app.c -o app; seq 6000000 > ~/big")
    assert arm(world, "./app", world.home / "big", world.home / "new").expect(0).escapes


def test_file_too_large_for_the_tracers_own_limit_is_a_gap(world):
    world.prepare("seq 400000 > ~/big")
    limited = *sh('ulimit -f 1000; trap "" XFSZ; exec "$@"'), "sh"
    result = arm(world, *sh("chmod 600 ~/big"), within=limited, options=["--timeout", "10"])
    assert result.expect(1).escapes and "shadow-differs" in gap_kinds(result)


def test_killed_tracer_takes_the_run_with_it(world):
    before = world.snapshot()
    job = start_run(world, "arm", *sh("rm -r ~/.app; echo ready; read line; rm ~/diary; echo went on"))
    assert job.read_line() == "ready"
    job.process.kill()
    job.process.wait()
    assert job.finish().expect(-signal.SIGKILL).stdout == ""
    assert world.snapshot() == before


def test_store_is_out_of_reach(world):
    first = world.audit("true").inventory["id"]
    arm(world, "rm", "-rf", world.store)
    world.unscathed("report", first).expect(0)


def test_start_up_neither_reads_nor_lists_the_home(world):
    """On a mount of its own, where nothing else on the machine comes by."""
    plant = "mount -t tmpfs -o strictatime none ~; mkdir -p ~/a/b; date > ~/a/f; touch -ad @1 ~/a/*"
    host = pretend_host(world, plant, after="stat -c %X ~/a/b ~/a/f")
    assert arm(world, "true", within=host).expect_clean().stdout == "1\n1\n"


def test_command_never_starts_without_the_namespaces_of_the_overlay(world):
    options = "--shadow", "overlay"
    world.take_away("unshare")
    arm(world, "touch", "started", options=options).expect_refusal("set-up", "namespace")
