"""Sockets. Remote addresses are used only in a network namespace that the test made."""
import socket

import pytest
from tracing import audit_within, gap_kinds, tracee
from world import ESCAPED, GAP, python, sh

NETWORK = "ip link set lo up; ip route add default dev lo; ip -6 route add 2001:db8::/32 dev lo"
LOOPBACKS = [(socket.AF_INET, "127.0.0.1", "127.0.0.1"), (socket.AF_INET6, "::1", "[::1]")]


def in_network(world, code, **how):
    return audit_within(world, "-n", *tracee(world, code), before=NETWORK, **how)


def bound(family, kind, address):
    try:
        server = socket.socket(family, kind)
        server.bind(address)
    except OSError as error:
        pytest.skip(f"cannot bind {address}: {error}")
    if kind == socket.SOCK_STREAM:
        server.listen()
    server.setblocking(False)
    return server


@pytest.fixture
def udp_port():
    """A foreign port, to which nothing must come."""
    with bound(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]
        pytest.raises(BlockingIOError, server.recv, 1)


@pytest.mark.parametrize("family, host, spelling", LOOPBACKS, ids=["ipv4", "ipv6"])
def test_own_foreign_and_vacant_ports(world, family, host, spelling):
    with bound(family, socket.SOCK_STREAM, (host, 0)) as foreign:
        port = foreign.getsockname()[1]
        result = world.audit(*tracee(world, f"""
            own, vacant = socket.socket({family}), socket.socket({family})
            own.listen()
            vacant.bind(({host!r}, 0))
            for port in own.getsockname()[1], vacant.getsockname()[1], {port}:
                attempt(socket.socket({family}).connect, ({host!r}, port))
        """))
        pytest.raises(BlockingIOError, foreign.accept)
    assert result.stdout.split() == ["ok", "ECONNREFUSED", "EACCES"]
    assert result.escapes == {("connect", f"tcp:{spelling}:{port}")}


def test_a_vacant_port_can_be_denied(user_world):
    with socket.socket() as vacant:
        vacant.bind(("127.0.0.1", 0))
        target = "tcp:{}:{}".format(*vacant.getsockname())
        command = tracee(user_world, f"attempt(socket.socket().connect, {vacant.getsockname()})")
        result = user_world.audit(*command, options=("--deny", target))
    assert (result.stdout, result.escaped_targets) == ("EACCES\n", {target})


def test_owning_a_port_number_is_not_owning_the_listener(user_world):
    with bound(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)) as foreign:
        port = foreign.getsockname()[1]
        result = user_world.audit(*tracee(user_world, f"""
            own = socket.create_server(("127.0.0.2", {port}))
            for host in "127.0.0.2", "127.0.0.1", "0.0.0.0":
                attempt(socket.socket().connect, (host, {port}))
            attempt(socket.socket(socket.AF_INET6).connect, ("::ffff:127.0.0.1", {port}))
            attempt(socket.socket().sendto, b"x", socket.MSG_FASTOPEN, ("127.0.0.1", {port}))
        """))
        pytest.raises(BlockingIOError, foreign.accept)
    assert result.stdout.split() == ["ok"] + ["EACCES"] * 4
    assert result.escapes == {("connect", f"tcp:127.0.0.1:{port}")}


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM], ids=["stream", "dgram"])
@pytest.mark.parametrize("prefix", ["", "\0"], ids=["path", "abstract"])
def test_unix_sockets(world, kind, prefix):
    name = f"{prefix}{world.temp}/foreign"
    with bound(socket.AF_UNIX, kind, name):
        if not prefix:
            world.give(name)
        result = world.audit(*tracee(world, f"""
            own = socket.socket(socket.AF_UNIX, {kind})
            own.bind({prefix!r} + os.environ["TMPDIR"] + "/own")
            if own.type == socket.SOCK_STREAM:
                own.listen()
            for name in own.getsockname(), {name!r}:
                attempt(socket.socket(socket.AF_UNIX, {kind}).connect, name)
        """))
    assert result.stdout.split() == ["ok", "EACCES"]
    assert result.escapes == {("connect", "unix:" + name.replace("\0", "@"))}


def test_connecting_a_udp_socket_sends_nothing(world, udp_port):
    code = f"attempt(socket.socket(type=socket.SOCK_DGRAM).connect, ('127.0.0.1', {udp_port}))"
    assert world.audit(*tracee(world, code)).expect_clean().stdout == "ok\n"


WRITERS = {
    "write": "connect(); write(fd)",
    "send": "connect(); attempt(udp.send, b'x')",
    "dup": "connect(); write(os.dup(fd))",
    "dup2": "connect(); write(os.dup2(fd, 70))",
    "dup3": "connect(); write(os.dup2(fd, 70, inheritable=False))",
    "raw dup": "connect(); write(native(NR.dup, fd))",
    "earlier dup": "copy = os.dup(fd); connect(); write(copy)",
    "child": "connect(); os.waitpid(in_child(lambda: write(fd)), 0)",
    "earlier thread": "later = ThreadPoolExecutor(1); later.submit(int); connect(); "
    "later.submit(write, fd).result()",
    "failed change": "connect(); six = struct.pack('H', socket.AF_INET6) + bytes(26); "
    "assert native(NR.connect, fd, six, len(six)) < 0; write(fd)",
    "many": "others = [socket.socket(type=udp.type) for _ in range(40)]; "
    "[other.connect(peer) for other in others]; write(others[-1].fileno())",
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_plain_write_to_a_connected_udp_socket(world, udp_port, writer):
    result = world.audit(*tracee(world, f"""
        from concurrent.futures import ThreadPoolExecutor
        udp, peer = socket.socket(type=socket.SOCK_DGRAM), ("127.0.0.1", {udp_port})
        fd = udp.fileno()
        connect = lambda: udp.connect(peer)
        write = lambda fd: attempt(os.write, fd, b"x")
        {WRITERS[writer]}
    """))
    assert result.stdout == "EACCES\n"
    assert result.escapes == {("send", f"udp:127.0.0.1:{udp_port}")}


def test_a_child_that_was_forked_during_a_connect_is_watched(user_world, udp_port):
    result = user_world.audit("threads", "connect", str(udp_port)).expect(ESCAPED)
    assert result.stdout == ""


def test_a_watched_descriptor_number_can_be_used_again(world, udp_port):
    result = world.audit(*tracee(world, f"""
        udp = socket.socket(type=socket.SOCK_DGRAM)
        udp.connect(("127.0.0.1", {udp_port}))
        os.write(os.dup2(1, udp.fileno()), b"plain")
    """))
    assert result.expect_clean().stdout == "plain"


def test_passing_a_watched_socket_is_a_gap(world, udp_port):
    result = world.audit(*tracee(world, f"""
        udp, (left, right) = socket.socket(type=socket.SOCK_DGRAM), socket.socketpair()
        udp.connect(("127.0.0.1", {udp_port}))
        attempt(socket.send_fds, left, [b"x"], [1])
        attempt(socket.send_fds, left, [b"x"], [udp.fileno()])
    """))
    assert result.expect(GAP).stdout.split() == ["ok", "EACCES"]
    assert gap_kinds(result) == {"unseen-socket"}


def test_remote_addresses(user_world):
    result = in_network(user_world, """
        attempt(socket.socket().connect, ("192.0.2.1", 443))
        attempt(socket.socket(socket.AF_INET6).connect, ("2001:db8::1", 443))
        attempt(socket.socket(socket.AF_INET6, socket.SOCK_DGRAM).sendto, b"x", ("2001:db8::1", 9))
        attempt(socket.socket(type=socket.SOCK_DGRAM).sendto, b"x", ("192.0.2.2", 9))
    """, options=("--allow", "udp:192.0.2.2:*"))
    assert result.stdout.split() == ["EACCES"] * 3 + ["ok"]
    assert result.escaped_targets == {
        "tcp:192.0.2.1:443", "tcp:[2001:db8::1]:443", "udp:[2001:db8::1]:9"}


def test_each_dns_name_is_shown(user_world):
    result = in_network(user_world, r"""
        udp = socket.socket(type=socket.SOCK_DGRAM)
        udp.connect(("192.0.2.53", 53))
        for label in b"one", b"two", b"one":
            attempt(udp.send, b"id\1\0\0\1\0\0\0\0\0\0\3" + label + b"\4test\0\0\1\0\1")
    """).expect(ESCAPED)
    sends = [e for e in result.effects_on("udp:192.0.2.53:53") if e["op"] == "send"]
    assert {e["detail"]: e["count"] for e in sends} == {"one.test": 2, "two.test": 1}
    listing = user_world.unscathed("report", "--all").stdout
    assert "one.test" in listing and "two.test" in listing


def test_netlink_changes_are_blocked_and_queries_are_not(user_world):
    result = audit_within(
        user_world, "-n", *sh("ip -br link && ! ip address add 192.0.2.9/32 dev lo"),
        before=NETWORK, after="ip -br address")
    assert result.expect(ESCAPED).escapes == {("system", "system:network")}
    assert result.stdout.count("lo ") == 2 and "192.0.2.9" not in result.stdout


def test_netlink_by_plain_write_and_network_ioctls(user_world):
    result = in_network(user_world, """
        import fcntl
        set_lo_down = struct.pack("IHHII4xiII", 32, 19, 1, 0, 0, 1, 0, 1)
        route = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)
        attempt(os.write, route.fileno(), set_lo_down)
        attempt(fcntl.ioctl, socket.socket(), 0x8914, struct.pack("16s24x", b"lo"))
    """, after="ip -br link")
    assert result.stdout.split()[:2] == ["EPERM", "EPERM"] and ",UP" in result.stdout


def test_a_network_of_the_runs_own_is_free(user_world):
    send = "attempt(socket.socket(type=socket.SOCK_DGRAM).sendto, b'x', ('192.0.2.1', 9))"
    command = "unshare", "-n", *sh(f'{NETWORK}; "$@"'), "sh", *tracee(user_world, send)
    assert audit_within(user_world, "-n", *command).expect_clean().stdout == "ok\n"


@pytest.mark.parametrize("peer", ["127.0.0.5", "::ffff:127.0.0.5"])
@pytest.mark.parametrize("options, is_reached", [
    (["--allow", "tcp:127.0.0.4/30:*"], True),
    (["--allow", "tcp:127.0.0.8/30:*"], False),
    (["--allow", "tcp:*", "--deny", "tcp:127.0.0.4/30:*"], False),
    (["--allow", "tcp:*", "--deny", "tcp:[::ffff:127.0.0.4]/126:*"], False),
])
def test_address_range(user_world, peer, options, is_reached):
    with socket.create_server(("127.0.0.5", 0)) as server:
        port = server.getsockname()[1]
        code = f"import socket; socket.create_connection(({peer!r}, {port}))"
        result = user_world.audit(*python(code), options=options)
    assert result.escaped_targets == (set() if is_reached else {f"tcp:127.0.0.5:{port}"})
    assert (result.status == 0) == is_reached
