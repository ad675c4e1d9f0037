"""Every judged row of the table, through both entries, and the calls that have no row."""
import json
import re
import socket
import struct

import pytest
from tracing import audit_within, gap_kinds, need_i386, start_bystander, tracee
from world import ESCAPED, GAP, IS_AARCH64, SOURCE, is_running

COLUMNS = "x86-64", "i386", "aarch64"
ABIS = COLUMNS[2:] if IS_AARCH64 else COLUMNS[:2]


def judged_rows(world, abi):
    """The number of each call, by name."""
    manual = world.bare("list_syscalls").expect(0).stdout
    rows = re.findall(r"^\| `(\w+)` \| (\S+) \| (\S+) \| (\S+) \|.*\| judged \|$", manual, re.M)
    column = 1 + COLUMNS.index(abi)
    return {row[0]: int(row[column]) for row in rows if row[column] != "-"}


def test_the_manual_is_current(user_world):
    """To renew it: build/tests/tracees/list_syscalls > doc/syscalls.md"""
    manual = (SOURCE / "doc/syscalls.md").read_text()
    assert user_world.bare("list_syscalls").expect(0).stdout == manual


@pytest.mark.parametrize("abi", ABIS)
@pytest.mark.parametrize("options", [(), ("--no-landlock",)], ids=["landlock", "no-landlock"])
def test_every_judged_call(user_world, abi, options):
    world = user_world
    if abi == "i386":
        need_i386(world)
    numbers = judged_rows(world, abi)
    assert len(numbers) > 100
    del numbers["readv"]  # it stops only for a hook's notice, which has no effect
    del numbers["msgget"]  # it has no form that the kernel is sure to refuse; see below
    bystander = start_bystander(world)
    before = world.snapshot()
    any_port = "127.0.0.1", 0
    with socket.create_server(any_port) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(any_port)
        code = (SOURCE / "tests/tracees/every_call.py").read_text()
        ports = tcp.getsockname()[1], udp.getsockname()[1]
        command = tracee(world, code, abi, json.dumps(numbers), bystander.pid, *ports)
        result = world.audit(*command, options=options).expect(ESCAPED)
        for server, receive in (tcp, tcp.accept), (udp, lambda: udp.recv(1)):
            server.setblocking(False)
            pytest.raises(BlockingIOError, receive)

    calls = [json.loads(line) for line in result.stdout.splitlines()]
    assert {name for name, _, _ in calls} == set(numbers), "each row needs a line in every_call.py"
    effects = result.inventory["effects"]
    for name, expected, answer in calls:
        seen = [f"{e['op']} {e['target']}" for e in effects if e["test"] == name]
        if name == "listen":
            assert answer == "ok" and seen[0].startswith(expected)
        else:
            assert answer != "ok" and expected in seen, name
    assert gap_kinds(result) == set()
    assert world.snapshot() == before
    assert is_running(bystander.pid)


@pytest.mark.parametrize("abi", ABIS)
def test_msgget(user_world, abi):
    if abi == "i386":
        need_i386(user_world)
    call = f"{'i386' if abi == 'i386' else 'native'}({judged_rows(user_world, abi)['msgget']}"
    command = tracee(user_world, f"print(outcome({call}, 7, 0o1600)))")
    result = audit_within(user_world, "-i", *command)
    assert (result.stdout, result.escapes) == ("ok\n", {("system", "system:msgget")})


def test_upper_halves_of_int_arguments_are_ignored(world):
    bystander = start_bystander(world)
    result = world.audit(*tracee(world, f"""
        junk = 0x1234 << 32
        print(outcome(native(junk | NR.openat, junk | HERE & 0xFFFFFFFF, "data/table.csv", junk | 1)))
        print(outcome(native(NR.kill, junk | {bystander.pid}, junk | 15)))
    """))
    assert result.stdout.split() == ["EACCES", "EPERM"]
    assert result.escaped_targets == {str(world.path("data/table.csv")), f"pid:{bystander.pid}"}


def test_x32_and_io_uring_are_missing(world):
    result = world.audit(*tracee(world, """
        print(outcome(native(0x40000000 | NR.unlinkat, HERE, "data/table.csv")))
        for call in (425, 8, bytes(120)), (426, -1), (427, -1):
            print(outcome(native(*call)))
    """))
    assert result.expect_clean().stdout.split() == ["ENOSYS"] * 4


def arm32_program(path):
    """The smallest 32-bit ARM executable that deletes `path`."""
    # add r0, pc, #12; mov r7, #10 (unlink); svc; mov r7, #1 (exit); svc
    code = struct.pack("<5I", 0xE28F000C, 0xE3A0700A, 0xEF000000, 0xE3A07001, 0xEF000000)
    code += path.encode() + b"\0"
    base, start = 0x10000, 52 + 32
    header = struct.pack("<2H5I6H", 2, 40, 1, base + start, 52, 0, 0x5000000, 52, 32, 1, 0, 0, 0)
    segment = struct.pack("<8I", 1, 0, base, base, start + len(code), start + len(code), 5, 0x10000)
    return b"\x7fELF\1\1\1".ljust(16, b"\0") + header + segment + code


if IS_AARCH64:

    def test_a_32_bit_arm_program_is_killed_and_is_a_gap(world):
        for name in "probe", "victim":
            world.write(f"out/{name}")
            world.write(name, arm32_program(f"out/{name}"), mode=0o755)
        world.bare("sh", "-c", "./probe")
        if world.path("out/probe").exists():
            pytest.skip("this machine cannot run 32-bit ARM programs")
        result = world.audit("./victim", options=["--no-landlock"]).expect(GAP)
        assert gap_kinds(result) == {"unknown-call"}
        assert world.path("out/victim").exists()


def test_a_call_that_no_kernel_has_is_no_gap(world):
    result = world.audit(*tracee(world, "print(outcome(native(400)), outcome(native(9999)))"))
    assert result.expect_clean().stdout.split() == ["ENOSYS"] * 2


def test_a_call_newer_than_the_table_is_a_gap(world):
    last = int(re.search(r"up to number (\d+)", world.bare("list_syscalls").stdout)[1])
    command = tracee(world, f"print(outcome(native({last + 1}, -1, -1, -1, -1, -1, -1)))")
    is_in_kernel = world.bare(*command).stdout != "ENOSYS\n"
    result = world.audit(*command).expect(GAP if is_in_kernel else 0)
    assert result.stdout == "ENOSYS\n"
    assert gap_kinds(result) == ({"unknown-call"} if is_in_kernel else set())
