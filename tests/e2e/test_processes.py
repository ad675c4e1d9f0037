"""Signals, the process tree, and what the tracer cannot see into."""
import resource
import shutil
import signal
from pathlib import Path

import pytest
from tracing import audit_within, gap_kinds, start_bystander, tracee
from world import ESCAPED, GAP, is_running, sh


def test_own_processes_may_be_signalled_and_anyone_probed(world):
    bystander = start_bystander(world)
    result = world.audit(*sh(f"sleep 600 & kill $!; wait $!; echo $?; kill -0 {bystander.pid}"))
    assert result.expect_clean().stdout == "143\n"


def test_a_foreign_group_is_spared(world):
    pid = start_bystander(world).pid
    result = world.audit(*tracee(world, f"attempt(os.killpg, {pid}, signal.SIGKILL)"))
    assert (result.stdout, result.escapes) == ("EPERM\n", {("signal", f"pid:{pid}")})
    assert is_running(pid)


def test_an_allowed_signal_is_delivered(world):
    bystander = start_bystander(world)
    world.audit(*sh(f"kill {bystander.pid}"), options=("--allow", "pid:*")).expect_clean()
    assert bystander.wait(60) == -signal.SIGTERM


def test_the_tracer_cannot_be_killed(world):
    result = world.audit(*tracee(world, "attempt(os.kill, os.getppid(), signal.SIGKILL)"))
    assert result.expect(ESCAPED).stdout == "EPERM\n"


@pytest.mark.parametrize("target", [0, -1])
def test_a_broadcast_reaches_only_the_run(user_world, target):
    command = tracee(user_world, f"""
        child = in_child(signal.pause)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        attempt(os.kill, {target}, signal.SIGTERM)
        print(os.waitpid(child, 0)[1])
    """)
    result = audit_within(user_world, "-pf --mount-proc setsid -w", *command, before="sleep 600 &",
                          after="kill -KILL $!; wait $! || echo $?")
    assert result.expect(ESCAPED).stdout.split() == ["ok", "15", "137"]


def test_signalling_its_own_group_spares_the_tracer(world):
    result = world.audit(*sh("trap 'echo caught' TERM; kill 0; echo after"))
    assert result.expect_clean().stdout == "caught\nafter\n"


@pytest.mark.parametrize("clone", [
    "native(NR.clone, UNTRACED | signal.SIGCHLD)",
    "native(NR.clone3, struct.pack('8Q', UNTRACED, 0, 0, 0, signal.SIGCHLD, 0, 0, 0), 64)",
], ids=["clone", "clone3"])
def test_an_untraced_child_is_traced(world, clone):
    result = world.audit(*tracee(world, f"""
        UNTRACED = 0x800000
        if {clone} == 0:
            attempt(os.unlink, "data/table.csv")
            os._exit(0)
        os.wait()
    """))
    assert result.stdout == "EACCES\n"
    assert result.escaped_targets == world.paths("data/table.csv")


def test_exec_from_a_thread(world):
    result = world.audit("threads", "exec", "rm", "-f", "data/table.csv").expect(ESCAPED)
    first, second = result.inventory["commands"]
    assert (second["pid"], second["parent"]) == (first["pid"], first["id"])
    assert result.effect_on(world.path("data/table.csv"))["command"] == second["id"]
    assert result.inventory["exit"] == {"code": 1}


def test_threads_that_vanish_in_a_call_leave_no_gap(user_world):
    script = 'for i in $(seq 20); do threads vanish "$TMPDIR/file" || exit; done'
    user_world.audit(*sh(script)).expect_clean()


def test_leftovers_are_ended_and_listed(world):
    result = world.audit(*sh("trap '' TERM; setsid sleep 600 & echo $!")).expect(0)
    pid = int(result.stdout)
    assert [left["target"] for left in result.inventory["leftovers"]] == [f"pid:{pid}"]
    assert not is_running(pid)


def test_nothing_goes_on_when_the_tracer_dies(world):
    job = world.start_audit(*sh("echo ready; exec sleep 600"))
    assert job.read_line() == "ready"
    job.process.kill()
    job.finish().expect(-signal.SIGKILL)  # it returns only once sleep has closed the pipes


def need_core_files():
    if not Path("/proc/sys/kernel/core_pattern").read_text().startswith("core"):
        pytest.skip("core files do not go to the working directory")
    if resource.getrlimit(resource.RLIMIT_CORE)[1] != resource.RLIM_INFINITY:
        pytest.skip("core files are limited")


@pytest.mark.parametrize("directory", ["data", "out"])
def test_core_files(world, directory):
    need_core_files()
    script = f"cd {directory}; ulimit -c unlimited; kill -ABRT $$"
    result = world.audit(*sh(script), options=("--allow", "out/"))
    assert result.inventory["exit"] == {"signal": signal.SIGABRT}
    result.expect(128 + signal.SIGABRT if directory == "out" else ESCAPED)
    assert any(world.path(directory).glob("core*")) == (directory == "out")


def test_a_core_file_that_no_signal_announced_is_a_gap(user_world):
    need_core_files()
    result = user_world.audit(*tracee(user_world, """
        import resource
        resource.setrlimit(resource.RLIMIT_CORE, (1 << 20, 1 << 20))
        kill_process = struct.pack("HBBI", 6, 0, 0, 0x80000000)
        native(NR.prctl, 38, 1)
        native(NR.seccomp, 1, 0, struct.pack("QQ", 1, place(kill_process)))
    """), cwd="out", options=["--no-landlock"])
    assert gap_kinds(result.expect(GAP)) == {"unresolved-path"}


def test_a_group_signal_that_was_ignored_when_sent_stays_so(user_world):
    result = user_world.audit(*tracee(user_world, """
        import threading
        def end_children():
            for _ in range(500):
                libc.signal(signal.SIGTERM, 1)  # SIG_IGN
                os.kill(0, signal.SIGTERM)
                libc.signal(signal.SIGTERM, 0)
        threading.Thread(target=end_children).start()
    """))
    result.expect_clean()


def test_a_seccomp_listener_is_a_gap(world):
    result = world.audit(*tracee(world, """
        program = struct.pack("QQ", 1, place(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000)))
        native(NR.prctl, 38, 1)
        print(outcome(native(NR.seccomp, 1, 0, program)), outcome(native(NR.seccomp, 1, 8, program)))
    """))
    assert result.expect(GAP).stdout.split() == ["ok", "EPERM"]
    assert gap_kinds(result) == {"seccomp-listener"}


def test_a_process_only_believes_that_it_is_not_dumpable(user_world):
    result = user_world.audit(*tracee(user_world, """
        print(native(NR.prctl, 4, 0), native(NR.prctl, 3))
        attempt(os.unlink, "data/table.csv")
    """))
    assert result.stdout.split() == ["0", "0", "EACCES"]
    assert result.escaped_targets == user_world.paths("data/table.csv")


def test_an_unreadable_program_is_refused_and_is_a_gap(user_world):
    program = user_world.write("secret", Path(shutil.which("rm")).read_bytes(), mode=0o111)
    result = user_world.audit(program, "-f", "data/table.csv", options=("--no-landlock",))
    assert gap_kinds(result.expect(GAP)) == {"unreadable-process"}
    assert user_world.path("data/table.csv").exists()


def test_a_file_handle_is_refused(world):
    result = world.audit(*tracee(world, "print(outcome(native(NR.open_by_handle_at, HERE, 0, os.O_WRONLY)))"))
    assert result.stdout == "EPERM\n"
    assert gap_kinds(result) <= {"unresolved-path"}
    assert bool(gap_kinds(result)) == (world.bare("id", "-u").stdout == "0\n")


def test_a_debugger_is_told_why_it_fails(world):
    result = world.audit(*tracee(world, "print(outcome(native(NR.ptrace, 0)))"))
    assert result.expect(0).stdout == "EPERM\n"
    assert "one tracer" in result.stderr


def test_no_new_privs_is_set_only_without_privilege(world):
    status = world.audit("grep", "-E", "CapEff|NoNewPrivs", "/proc/self/status").stdout.split()
    has_sys_admin = int(status[1], 16) >> 21 & 1
    assert int(status[3]) == (not has_sys_admin or "NoNewPrivs:\t1" in world.bare(
        "cat", "/proc/self/status").stdout)
