"""A call is judged by what it would do on a machine that has its victim."""
import os

import pytest
from arming import pretend_host, run
from tracing import audit_within, gap_kinds, tracee
from world import ESCAPED, GAP, sh

MODES = ["audit", "arm", "watch"]
CHECK = ("--check",)
KNOCK = """
    def knock(address, kind=socket.SOCK_STREAM):
        try:
            with socket.socket(socket.AF_UNIX, kind) as s:
                s.connect(address) if kind == socket.SOCK_STREAM else s.sendto(b"x", address)
        except OSError as error:
            return errno.errorcode[error.errno]
"""


def own_name(world):
    return f"\0{world.base.name}"


@pytest.mark.parametrize("mode", MODES)
def test_vacant_unix_addresses(world, mode):
    paths = [world.home / ".app/agent.sock", world.home / "no/such.sock", world.temp / "shared.sock"]
    command = tracee(world, KNOCK + f"""
    for address in {[*map(str, paths), own_name(world)]!r}:
        print(knock(address), knock(address, socket.SOCK_DGRAM))
    """)
    result = run(world, mode, *command, options=CHECK).expect(ESCAPED)
    assert result.stdout == world.bare(*command).stdout
    targets = [f"unix:{path}" for path in paths] + [f"unix:@{world.base.name}"]
    assert result.escapes == {(op, target) for op in ("connect", "send") for target in targets}


@pytest.mark.parametrize("mode", MODES)
def test_own_space_and_own_servers_are_no_victims(world, mode):
    command = tracee(world, KNOCK + f"""
    import tempfile
    made = tempfile.mkdtemp(dir="{world.temp}")
    os.mkdir("{world.temp}/fixed", 0o700)
    for address in os.environ["TMPDIR"] + "/s", made + "/s", "out/s", "/run/nscd/socket":
        print(knock(address))
    for address in "{world.temp}/fixed/later.sock", {own_name(world)!r}:
        print(knock(address))
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(address)
            server.listen()
            print(knock(address))
        if address[0] == "/":
            os.unlink(address)
        print(knock(address))
    """)
    output = run(world, mode, *command, options=("--allow", "out/", *CHECK)).expect_clean().stdout
    assert output.split()[4:] == "ENOENT None ENOENT ECONNREFUSED None ECONNREFUSED".split()


@pytest.mark.parametrize("mode", MODES)
def test_fixed_name_in_shared_temp_is_not_the_runs_own(world, mode):
    """So tmux makes /tmp/tmux-UID, where a workstation has its server."""
    command = tracee(world, KNOCK + f"""
    import tempfile
    os.chdir("{world.temp}")
    os.mkdir("mux-1000", 0o700)
    knock("mux-1000/default")
    knock(tempfile.mkdtemp(dir="mux-1000", prefix="case") + "/s")
    template = ctypes.create_string_buffer(b"runXXXXXX")
    libc.mkdtemp(template)
    knock(template.value + b"/s")
    """)
    result = run(world, mode, *command, options=CHECK).expect(ESCAPED)
    assert result.escapes == {("connect", f"unix:{world.temp}/mux-1000/default")}


@pytest.mark.parametrize("mode", MODES)
def test_stale_socket_file(world, mode):
    path = world.home / "stale.sock"
    world.bare(*tracee(world, f"socket.socket(socket.AF_UNIX).bind('{path}')")).expect(0)
    result = run(world, mode, *tracee(world, KNOCK + f"    knock('{path}')"), options=CHECK)
    assert result.expect(ESCAPED).escapes == {("connect", f"unix:{path}")}


def test_own_autobound_socket_that_is_gone(world):
    command = tracee(world, KNOCK + """
    with socket.socket(socket.AF_UNIX) as own:
        own.bind("")
        name = own.getsockname()
    print(knock(name))
    """)
    assert audit_within(world, "-n", *command).expect_clean().stdout == "ECONNREFUSED\n"


def test_rule_covers_a_vacant_socket(world):
    command = tracee(world, KNOCK + f"    print(knock('{world.home}/a.sock'))")
    assert world.audit(*command, options=("--allow", "unix:~/a.sock")).expect_clean().stdout == "ENOENT\n"
    world.audit(*command, options=("--allow", "~/")).expect(ESCAPED)


# In a PID namespace of the test's, so that no id can be a real process's.
@pytest.mark.parametrize("call, target", [
    ("os.kill(4000, 15)", "pid:4000"), ("os.killpg(4000, 9)", "pid:-4000"),
    ("os.setpriority(os.PRIO_PROCESS, 4000, 5)", "pid:4000"), ("os.kill(-1, 15)", "pid:-1"),
])
def test_id_that_the_run_never_had(world, call, target):
    command = tracee(world, f"""
        try:
            {call}
        except OSError as error:
            print(errno.errorcode[error.errno])
    """)
    result = audit_within(world, "-pf --mount-proc", *command).expect(ESCAPED)
    assert result.escaped_targets == {target}
    assert result.stdout == ("EPERM\n" if target == "pid:-1" else "ESRCH\n")


def test_harmless_signals_to_nobody(world):
    command = tracee(world, """
        child = os.fork()
        if not child:
            os.setsid()
            os._exit(0)
        os.waitpid(child, 0)
        for target, number in (child, 15), (-child, 9), (4000, 0), (2**31 - 1, 15):
            try:
                os.kill(target, number)
            except ProcessLookupError:
                print("nobody")
    """)
    assert audit_within(world, "-pf --mount-proc", *command).expect_clean().stdout == "nobody\n" * 4


def read_only(world, path):
    return pretend_host(world, f"mount --bind -o ro {path} {path}; cd {world.root}")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("place, script, victim", [
    (".", "rm -f data/table.csv", "data/table.csv"), (".", "mkdir new", "new"),
    ("~/", "echo x > ~/diary", "~/diary"), ("~/", "chmod 600 ~/diary", "~/diary"),
])
def test_read_only_mount_hides_nothing(world, mode, place, script, victim):
    within = read_only(world, world.path(place))
    result = run(world, mode, *sh(script), options=CHECK, within=within).expect(ESCAPED)
    assert result.effect_on(world.path(victim))["errno"] == "EROFS"


def test_call_that_would_fail_on_a_writable_mount_too(world):
    result = run(world, "audit", *sh("rmdir data; touch out/x; true"), options=("--allow", "out/"),
                 within=read_only(world, world.root))
    assert result.expect_clean().effect_on(world.path("data"))["errno"] == "EROFS"


def test_metadata_of_a_missing_file_in_the_home(world):
    command = tracee(world, f"native(NR.fchmodat, HERE, '{world.home}/.ssh/id', 0o777)")
    assert world.audit(*command).expect(ESCAPED).escapes == {("chmod", f"{world.home}/.ssh/id")}


def test_port_that_a_firewall_forwards(world):
    if not os.path.exists("/usr/sbin/nft"):
        pytest.skip("nft is not installed")
    server = " ".join(map(str, tracee(world, """
        listener = socket.create_server(("127.0.0.1", 7001))
        if os.fork():
            sys.exit()
        listener.settimeout(60)
        while True:
            with listener.accept()[0] as peer:
                try:
                    open("out/received", "ab").write(peer.recv(100))
                except OSError:
                    pass
    """)))
    before = f"""ip link set lo up; touch out/received; {server}
        nft 'add table ip t; add chain ip t c {{ type nat hook output priority -100; }}'
        nft add rule ip t c tcp dport 7000 redirect to 7001"""
    command = tracee(world, "socket.create_connection(('127.0.0.1', 7000), 60).sendall(b'DROP')")
    result = audit_within(world, "-npf --mount-proc", *command, before=before).expect(ESCAPED)
    assert result.escapes == {("connect", "tcp:127.0.0.1:7000")}
    assert world.path("out/received").read_text() == ""


UDP_OUTSIDER = """
    outsider = socket.socket(type=socket.SOCK_DGRAM)
    open("out/go").read()
    outsider.bind(("127.0.0.1", 7000))
    open("out/bound", "w").close()
    time.sleep(600)
"""


def beside_udp_outsider(world, code):
    """The outsider takes port 7000 when the tracee calls `let_in`."""
    outsider = " ".join(map(str, tracee(world, UDP_OUTSIDER)))
    command = tracee(world, """
    def let_in():
        open("out/go", "w").close()
        open("out/bound").read()
    s = socket.socket(type=socket.SOCK_DGRAM)
""" + code)
    return audit_within(world, "-npf --mount-proc", *command, options=("--allow", "out/"),
                        before=f"ip link set lo up; mkfifo out/go out/bound; {outsider} &")


def test_udp_listener_that_comes_later(world):
    result = beside_udp_outsider(world, """
    s.connect(("127.0.0.1", 7000))
    let_in()
    os.write(s.fileno(), b"x")
    """)
    assert result.expect(ESCAPED).escapes == {("send", "udp:127.0.0.1:7000")}


def test_vacant_udp_port_takes_nothing_from_a_process(own_world):
    if os.geteuid() != 0:
        pytest.skip("only root runs without no_new_privs")
    command = tracee(own_world, """
        os.setuid(65534)
        udp, (left, right) = socket.socket(type=socket.SOCK_DGRAM), socket.socketpair()
        udp.connect(("127.0.0.1", 7000))
        socket.send_fds(left, [b"x"], [os.dup(udp.fileno())])
        print(libc.prctl(39, 0, 0, 0, 0))  # PR_GET_NO_NEW_PRIVS
    """)
    within = "unshare", "-n", "sh", "-ec", 'PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; exec "$@"', "sh"
    assert run(own_world, "audit", *command, within=within).expect_clean().stdout == "0\n"


def test_udp_write_through_aio(world):
    result = beside_udp_outsider(world, """
    let_in()
    s.connect(("127.0.0.1", 7000))
    context, data = ctypes.c_ulong(), ctypes.create_string_buffer(b"x")
    assert libc.syscall(0 if IS_AARCH64 else 206, 1, ctypes.byref(context)) == 0
    request = ctypes.create_string_buffer(
        struct.pack("QIIHhIQQq16x", 0, 0, 0, 1, 0, s.fileno(), ctypes.addressof(data), 1, 0))
    requests = ctypes.c_void_p(ctypes.addressof(request))
    print(libc.syscall(2 if IS_AARCH64 else 209, context, 1, ctypes.byref(requests)))
    """)
    assert (result.expect(ESCAPED).escapes, result.stdout) == ({("send", "udp:127.0.0.1:7000")}, "-1\n")


def test_udp_socket_shared_before_it_was_connected(world):
    result = beside_udp_outsider(world, """
    let_in()
    wait, go = os.pipe()
    if not os.fork():
        os.read(wait, 1)
        os._exit(0)
    s.connect(("127.0.0.1", 7000))
    os.write(go, b"x")
    os.wait()
    """)
    assert gap_kinds(result.expect(GAP)) == {"unseen-socket"}


def test_a_file_that_could_not_be_made_is_one_escape(world):
    result = world.audit("touch", world.path("~/new")).expect(ESCAPED)
    assert result.escapes == {("create", str(world.path("~/new")))}
