"""The start of each of the tracer's Python tracees: raw system calls, through either entry."""
import ctypes
import errno
import mmap
import os
import signal
import socket
import struct
import sys
import time
import types

HERE = -100  # AT_FDCWD
IS_AARCH64 = os.uname().machine == "aarch64"
MAP_32BIT = 0 if IS_AARCH64 else 0x40
LOW_SIZE = 1 << 20

# On x86-64 and on aarch64, where epoll_pwait stands in for epoll_wait.
NUMBERS = dict(
    clone=(56, 220), clone3=(435, 435), connect=(42, 203), dup=(32, 23), epoll_pwait=(281, 22),
    epoll_pwait2=(441, 441), epoll_wait=(232, 22), fchmod=(91, 52), fchmodat=(268, 53),
    kill=(62, 129), linkat=(265, 37), mkdirat=(258, 34), mknodat=(259, 33), msgget=(68, 186),
    msgsnd=(69, 189), open_by_handle_at=(304, 265), openat=(257, 56), openat2=(437, 437),
    prctl=(157, 167), ptrace=(101, 117), renameat2=(316, 276), rt_sigtimedwait=(128, 137),
    seccomp=(317, 277), shmat=(30, 196), shmctl=(31, 195), shmget=(29, 194),
    symlinkat=(266, 36), truncate=(76, 45), unlinkat=(263, 35), unshare=(272, 97),
    utimensat=(280, 88),
)
NR = types.SimpleNamespace(**{name: pair[IS_AARCH64] for name, pair in NUMBERS.items()})

libc = ctypes.CDLL(None, use_errno=True)
libc.syscall.restype = ctypes.c_long

# Below 4 GiB, where i386 calls can reach: code and arguments from the start, a stack at the end.
low = mmap.mmap(-1, LOW_SIZE, mmap.MAP_PRIVATE | MAP_32BIT, 7)
low_start = ctypes.addressof(ctypes.c_char.from_buffer(low))


def place(value):
    """A number stays as it is. Text and bytes are copied to low memory, and give their address."""
    if isinstance(value, int):
        return value
    address = low_start + low.tell()
    data = os.fsencode(value)
    low.write(data + bytes(8 - len(data) % 8))
    return address


def native(number, *arguments):
    """Returns the call's result, or minus its errno."""
    values = (ctypes.c_long(place(value)) for value in (number, *arguments, 0, 0, 0, 0, 0, 0))
    result = libc.syscall(*values)
    return -ctypes.get_errno() if result == -1 else result


def i386(number, *arguments):
    code = b"\x53\x55\x41\x54\x49\x89\xe4"  # push rbx, rbp, r12; mov r12, rsp
    code += b"\xbc" + struct.pack("<I", low_start + LOW_SIZE - 64)  # mov esp
    for move, value in zip(b"\xb8\xbb\xb9\xba\xbe\xbf\xbd", (number, *arguments, 0, 0, 0, 0, 0, 0)):
        code += struct.pack("<BI", move, place(value) & 0xFFFFFFFF)  # eax, then ebx to ebp
    code += b"\xcd\x80\x4c\x89\xe4\x41\x5c\x5d\x5b\xc3"  # int 0x80; mov rsp, r12; pops; ret
    return ctypes.CFUNCTYPE(ctypes.c_int)(place(code))()


def outcome(result):
    return errno.errorcode[-result] if result < 0 else "ok"


def attempt(function, *arguments):
    """Prints "ok" or the name of the error."""
    try:
        function(*arguments)
        print("ok", flush=True)
    except OSError as error:
        print(errno.errorcode[error.errno], flush=True)


def name_test(name):
    native(NR.openat, HERE, f"/dev/null/unscathed/{name}", os.O_WRONLY)


def state_of(pid):
    with open(f"/proc/{pid}/stat") as file:
        return file.read().rpartition(") ")[2][0]


def await_state(pid, states):
    while state_of(pid) not in states:
        time.sleep(0.002)


def in_child(function):
    pid = os.fork()
    if pid == 0:
        try:
            function()
        finally:
            os._exit(0)
    return pid
