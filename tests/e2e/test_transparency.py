"""A healthy suite cannot tell that the tracer is there."""
import shutil
import signal

import pytest
from naming import need
from terminal import Terminal
from tracing import need_i386, tracee
from world import IS_AARCH64, KERNEL, sh

# Calls `wait` while a child sends ignored signals. Each is sent once the last has been taken.
PESTERED = """
def pestered(wait, count, finally_do=lambda: None):
    parent = os.getpid()
    def pester():
        for _ in range(count):
            await_state(parent, "S")
            os.kill(parent, signal.SIGWINCH)
            time.sleep(0.01)
        finally_do()
    child = in_child(pester)
    result = wait()
    os.kill(child, signal.SIGKILL) if count > 100 else os.waitpid(child, 0)
    return result
import select
epoll, (source, sink) = select.epoll(), os.pipe()
epoll.register(source, select.EPOLLIN)
only_usr1 = struct.pack("Q", 1 << signal.SIGUSR1 - 1)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
"""


def expect_output(world, code, output):
    command = tracee(world, PESTERED + code)
    assert world.bare(*command).stdout == output
    assert world.audit(*command).expect_clean().stdout == output


@pytest.mark.parametrize("wait, wake, result", [
    ("native(NR.epoll_pwait, epoll.fileno(), bytes(16), 1, -1)", "os.write(sink, b'x')", 1),
    ("native(NR.rt_sigtimedwait, only_usr1, 0, 0, 8)", "os.kill(os.getppid(), signal.SIGUSR1)", signal.SIGUSR1),
], ids=["epoll_wait", "sigwaitinfo"])
def test_an_ignored_signal_causes_no_eintr(user_world, wait, wake, result):
    expect_output(user_world, f"print(pestered(lambda: {wait}, 5, lambda: {wake}))", f"{result}\n")


@pytest.mark.parametrize("wait, result", [
    ("native(NR.epoll_wait, epoll.fileno(), bytes(16), 1, 500)", "ok"),
    ("native(NR.epoll_pwait, epoll.fileno(), bytes(16), 1, 500, 0, 8)", "ok"),
    ("native(NR.epoll_pwait2, epoll.fileno(), bytes(16), 1, struct.pack('2q', 0, 500_000_000), 0, 8)", "ok"),
    ("native(NR.rt_sigtimedwait, only_usr1, 0, struct.pack('2q', 0, 500_000_000), 8)", "EAGAIN"),
], ids=["epoll_wait", "epoll_pwait", "epoll_pwait2", "sigtimedwait"])
def test_ignored_signals_do_not_lengthen_a_timeout(user_world, wait, result):
    """The signals never stop, so a wait that began anew with each would never end."""
    if "pwait2" in wait and KERNEL < (5, 11):
        pytest.skip("epoll_pwait2 came with Linux 5.11")
    expect_output(user_world, f"print(outcome(pestered(lambda: {wait}, 10**9)))", f"{result}\n")


def test_a_handled_signal_still_interrupts(user_world):
    expect_output(user_world, """
signal.signal(signal.SIGWINCH, lambda *_: None)
print(outcome(pestered(lambda: native(NR.epoll_pwait, epoll.fileno(), bytes(16), 1, -1), 10**9)))
""", "EINTR\n")


@pytest.mark.parametrize("channel, write", [
    ("source, sink", "os.write(sink, data)"),
    ("source, sink", "os.writev(sink, [data[:70000], b'', data[70000:]])"),
    ("left.fileno(), right.fileno()", "right.send(data)"),
    ("left.fileno(), right.fileno()", "right.sendmsg([data[:9], data[9:]])"),
], ids=["write", "writev", "send", "sendmsg"])
def test_a_blocking_write_is_never_short(user_world, channel, write):
    expect_output(user_world, f"""
data, (left, right) = os.urandom(1 << 20), socket.socketpair()
source, sink = {channel}
def drain():
    print(open(source, "rb", closefd=False).read(len(data)) == data, flush=True)
print(pestered(lambda: {write}, 5, drain))
""", f"True\n{1 << 20}\n")


@pytest.mark.parametrize("receive", ["recv(8, socket.MSG_WAITALL)", "recvmsg(8, 0, socket.MSG_WAITALL)[0]"])
def test_a_read_that_waits_for_all_is_never_short(user_world, receive):
    expect_output(user_world, f"""
left, right = socket.socketpair()
right.send(b"half")
print(pestered(lambda: left.{receive}, 5, lambda: right.send(b"rest")))
""", "b'halfrest'\n")


def test_a_restarted_call_counts_once(user_world):
    command = tracee(user_world, PESTERED + """
os.mkfifo("out/fifo")
pestered(lambda: os.open("out/fifo", os.O_WRONLY), 5, lambda: os.open("out/fifo", os.O_RDONLY))
""")
    result = user_world.audit(*command, options=("--allow", "out/")).expect_clean()
    effects = result.effects_on(user_world.path("out/fifo"))
    assert [(e["op"], e["count"]) for e in effects] == [("mknod", 1), ("write", 1)]


@pytest.mark.parametrize("handler", ["signal.SIG_DFL", "lambda *_: None"], ids=["ignored", "handled"])
def test_a_redirected_call_starts_again_as_it_was_made(user_world, handler):
    command = tracee(user_world, PESTERED + f"""
signal.signal(signal.SIGWINCH, {handler})
signal.siginterrupt(signal.SIGWINCH, False)
os.mkfifo("data/fifo")
data = os.open("data", os.O_RDONLY)
wait = lambda: native(NR.openat, data, "fifo", os.O_WRONLY)
print(outcome(pestered(wait, 5, lambda: os.open("data/fifo", os.O_RDONLY | os.O_NONBLOCK))))
""")
    assert user_world.unscathed("arm", "--shadow", "redirect", *command).expect(0).stdout == "ok\n"


@pytest.mark.parametrize("wait", [
    "epoll_pwait(epoll_create(1), &event, 1, -1, NULL) == -1 && errno == EINTR",
    'open("out/fifo", O_WRONLY) == -1 && errno == EINTR',
    "pipe(ends) == 0 && write(ends[1], big, sizeof big) < sizeof big",
], ids=["eintr", "restartable", "short"])
def test_an_ignored_signal_does_not_undo_what_a_handled_one_did(user_world, wait):
    """The ignored one comes just as the handler returns, where the call had ended."""
    need(user_world, "cc")
    user_world.write("wait.c", f"""
        #include <errno.h>
        #include <fcntl.h>
        #include <signal.h>
        #include <sys/epoll.h>
        #include <sys/time.h>
        #include <unistd.h>
        static char big[4 << 20];
        static void handle(int number) {{ raise(SIGWINCH); }}
        int main(void) {{
            struct sigaction action = {{.sa_handler = handle}};
            struct epoll_event event;
            int ends[2];
            sigfillset(&action.sa_mask);
            sigaction(SIGALRM, &action, NULL);
            setitimer(ITIMER_REAL, &(struct itimerval){{{{0, 50000}}, {{0, 50000}}}}, NULL);
            return !({wait});
        }}
    """)
    user_world.prepare("mkfifo out/fifo; cc wait.c -o wait; ./wait")
    user_world.audit("./wait", options=["--allow", "out/"]).expect_clean()


I386_WRITER = """
    enum { EXIT = 1, WRITE = 4, PIPE = 42, SIGACTION = 174, TIMER = 259, SET_TIMER, CLOCK = 265 };
    enum { USR1 = 10, CHLD = 17, MONOTONIC = 1, ABSOLUTE = 1, SIGINFO = 4 };
    static int call(int number, int b, int c, int d, int si) {
        __asm__ volatile("int $0x80" : "+a"(number) : "b"(b), "c"(c), "d"(d), "S"(si) : "memory");
        return number;
    }
    static void handle(int number) { call(EXIT, number != USR1, 0, 0, 0); }
    static char big[1 << 20];
    static int ends[2], event[16], when[4], action[5] = {(int)handle, SIGINFO};
    void _start(void) {
        call(PIPE, (int)ends, 0, 0, 0);
        call(SIGACTION, USR1, (int)action, 0, 8);
        call(CLOCK, MONOTONIC, (int)&when[2], 0, 0);
        when[2]++;
        for (event[1] = USR1; event[1] <= CHLD; event[1] += CHLD - USR1) {
            int timer;
            call(TIMER, MONOTONIC, (int)event, (int)&timer, 0);
            call(SET_TIMER, timer, ABSOLUTE, (int)when, 0);
        }
        call(WRITE, ends[1], (int)big, sizeof big, 0);
        call(EXIT, 2, 0, 0, 0);
    }
"""

if not IS_AARCH64:

    def test_a_32_bit_handler_is_not_taken_for_a_short_write(user_world):
        """A handled and an ignored signal come together, and the second finds the handler's frame."""
        need_i386(user_world)
        need(user_world, "cc")
        user_world.write("writer.c", I386_WRITER)
        user_world.prepare("cc -m32 -static -nostdlib -fno-pie -fno-stack-protector writer.c; ./a.out")
        user_world.audit("./a.out").expect_clean()


def test_a_child_stops_and_continues(user_world):
    expect_output(user_world, """
child = in_child(lambda: (os.kill(os.getpid(), signal.SIGSTOP), print("child", flush=True)))
print(os.WSTOPSIG(os.waitpid(child, os.WUNTRACED)[1]))
time.sleep(0.1)
print("parent", flush=True)
os.kill(child, signal.SIGCONT)
print(os.waitpid(child, 0)[1])
""", f"{signal.SIGSTOP}\nparent\nchild\n0\n")


def test_a_stop_interrupts_the_waits_of_its_time_only(user_world):
    """Bare, too, a stop ends each thread's epoll_wait with EINTR. Only one thread sees SIGCONT."""
    expect_output(user_world, """
import threading
def wait_twice():
    answers.extend(outcome(native(NR.epoll_pwait, epoll.fileno(), bytes(16), 1, -1)) for _ in range(2))
def await_wait(tid):
    while not open(f"/proc/self/task/{tid}/syscall").read().startswith(f"{NR.epoll_pwait} "):
        time.sleep(0.002)
def stop_parent():
    os.kill(os.getppid(), signal.SIGSTOP)
    await_state(thread.native_id, "Tt")
    os.kill(os.getppid(), signal.SIGCONT)
answers, thread = [], threading.Thread(target=wait_twice)
thread.start()
await_wait(thread.native_id)
os.waitpid(in_child(stop_parent), 0)
while not answers:
    time.sleep(0.002)
await_wait(thread.native_id)
signal.pthread_kill(thread.ident, signal.SIGWINCH)
time.sleep(0.05)
os.write(sink, b"x")
thread.join()
print(*answers)
""", "EINTR ok\n")


@pytest.mark.parametrize("name", ["SIGHUP", "SIGINT", "SIGTERM", "SIGUSR1"])
def test_a_signal_is_forwarded_and_the_inventory_written(user_world, name):
    job = user_world.start_audit(*sh("echo ready; exec sleep 600"))
    assert job.read_line() == "ready"
    job.process.send_signal(signal.Signals[name])
    result = job.finish()
    assert result.inventory["exit"] == {"signal": signal.Signals[name]}
    result.expect(128 + signal.Signals[name])


def test_signal_state_and_descriptors_are_inherited(world):
    look = "'ls /proc/self/fd; exec grep Sig[BI] /proc/self/status'"
    script = f"trap '' USR2; exec \"$@\" sh -c {look}"
    bare = world.bare(*sh(script), "sh").expect(0)
    assert world.bare(*sh(script), "sh", "unscathed", "audit", "--").stdout == bare.stdout


@pytest.fixture
def terminal(user_world):
    with Terminal(user_world, "bash --norc --noediting -i") as made:
        yield made


def audit_line(world, code):
    return f"unscathed audit -- {' '.join(map(str, tracee(world, code)))}\n"


def test_ctrl_z_and_fg(user_world, terminal):
    terminal.type(audit_line(user_world, """
        while True:
            print("ready", flush=True)
            print("read", input().upper(), flush=True)
    """), until="ready")
    for word in "one", "two":
        terminal.type("\x1a", until="Stopped")
        terminal.type("echo shell $((6 * 7))\n", until="shell 42")
        terminal.type("fg\n", until="unscathed audit")
        terminal.type(f"{word}\n", until=f"read {word.upper()}")


def test_ctrl_c_arrives_once(user_world, terminal):
    terminal.type(audit_line(user_world, """
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        print("ready", flush=True)
        signal.sigwait([signal.SIGINT])
        print("again:", signal.sigtimedwait([signal.SIGINT], 0.3), "end", flush=True)
        sys.exit(7)
    """), until="ready")
    assert "again: None" in terminal.type("\x03", until="end")
    assert "status 7" in terminal.type('echo status $? $((6 * 7))"!"\n', until="42!")


@pytest.mark.parametrize("leaks", [False, True], ids=["healthy", "leaky"])
def test_leak_sanitizer_works(world, leaks):
    world.write("leak.c", f"""
        #include <pthread.h>
        #include <stdlib.h>
        #include <unistd.h>
        static void *idle(void *held) {{ for (;;) pause(); return held; }}
        int main(void) {{
            pthread_t thread;
            pthread_create(&thread, NULL, idle, malloc(10));
            for (int i = 0; i < {10 * leaks}; i++) {{
                void *volatile lost = malloc(4321);
                lost = NULL;
            }}
        }}
    """)
    compile_it = "cc", "-fsanitize=address", "-pthread", "leak.c", "-o", "leak"
    if not shutil.which("cc") or world.bare(*compile_it).status != 0:
        pytest.skip("no compiler with AddressSanitizer")
    script = "ASAN_OPTIONS=exitcode=9 ./leak 2>&1; echo status $?"
    output = world.audit(*sh(script)).expect_clean().stdout
    assert output.endswith(f"status {9 * leaks}\n")
    assert ("detected memory leaks" in output) == leaks
