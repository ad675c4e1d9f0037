"""every_call.py ABI NUMBERS PID TCP_PORT UDP_PORT: aims each judged call at something outside.

It follows raw.py. NUMBERS maps names to numbers, in JSON. Each call is made as a test of its own,
and a line of JSON gives its name, the effect that it should have, and its result.
It must run without privilege: the kernel, too, is to refuse the changes to the whole system.
"""
import json

assert os.geteuid() != 0
enter, word = (i386, "I") if sys.argv[1] == "i386" else (native, "Q")
numbers = json.loads(sys.argv[2])
pid, tcp_port, udp_port = map(int, sys.argv[3:])


def words(*values):
    return struct.pack(f"{len(values)}{word}", *map(place, values))


def row(names, effect, *arguments):
    for name in names.split():
        if name in numbers:
            name_test(name)
            result = enter(numbers[name], *arguments)
            name_test("")
            print(json.dumps([name, effect.format(name), outcome(result)]))


def loopback(port):
    return struct.pack("=H", socket.AF_INET) + struct.pack("!H4B8x", port, 127, 0, 0, 1)


def new_socket(kind, family=socket.AF_INET):
    return socket.socket(family, kind).detach()


home = os.environ["HOME"]
file, new, empty = f"{home}/diary", f"{home}/new", f"{home}/empty"
at, fd = os.open(home, os.O_RDONLY), os.open(file, os.O_RDONLY)
EMPTY_PATH = 0x1000

row("open", f"write {file}", file, os.O_WRONLY)
row("openat", f"write {file}", at, "diary", os.O_RDWR)
row("creat", f"create {new}", new, 0o600)
row("openat2", f"write {file}", at, "/../diary", struct.pack("3Q", os.O_WRONLY, 0, 0x10), 24)
row("truncate truncate64", f"truncate {file}", file, 0)
row("ftruncate ftruncate64 fallocate", f"truncate {file}", fd, 0, 0, 1)
row("chmod", f"chmod {file}", file, 0o600)
row("fchmod", f"chmod {file}", fd, 0o600)
row("fchmodat", f"chmod {file}", at, "diary", 0o600)
row("fchmodat2", f"chmod {file}", fd, "", 0o600, EMPTY_PATH)
row("chown chown32 lchown lchown32", f"chown {file}", file, -1, -1)
row("fchown fchown32", f"chown {file}", fd, -1, -1)
row("fchownat", f"chown {file}", fd, "", -1, -1, EMPTY_PATH)
row("utime utimes", f"times {file}", file, 0)
row("futimesat", f"times {file}", at, "diary", 0)
row("utimensat utimensat_time64", f"times {file}", fd, 0, 0, 0)
row("setxattr lsetxattr removexattr lremovexattr", f"attribute {file}", file, "user.a", "b", 1)
row("fsetxattr fremovexattr", f"attribute {file}", fd, "user.a", "b", 1)
value = struct.pack("QII", place("b"), 1, 0)
row("setxattrat removexattrat", f"attribute {file}", at, "diary", 0, "user.a", value, 16)
row("file_setattr", f"attribute {file}", at, "diary", bytes(24), 24, 0)
set_flags = 0x40006602 | struct.calcsize(word) << 16
row("ioctl", f"attribute {file}", fd, set_flags, words(0x40))
row("unlink", f"delete {file}", file)
row("unlinkat", f"delete {file}", at, "diary", 0)
row("rmdir", f"rmdir {empty}", empty)
row("mkdir", f"mkdir {new}", new, 0o755)
row("mkdirat", f"mkdir {new}", at, "new", 0o755)
row("mknod", f"mknod {new}", new, 0o10600)
row("mknodat", f"mknod {new}", at, "new", 0o10600)
row("symlink", f"symlink {new}", "x", new)
row("symlinkat", f"symlink {new}", "x", at, "new")
row("rename", f"rename-from {file}", file, new)
row("renameat", f"rename-to {new}", at, "diary", at, "new")
row("renameat2", f"rename-to {empty}", at, "diary", at, "empty", 2)
row("link", f"link-from {file}", file, new)
row("linkat", f"link-to {new}", at, "diary", at, "new")

signalled, changed = f"signal pid:{pid}", f"system pid:{pid}"
pidfd = os.pidfd_open(pid)
queued = struct.pack("3i116x", signal.SIGTERM, 0, -1)
row("kill tkill rt_sigqueueinfo", signalled, pid, signal.SIGTERM, queued)
row("tgkill rt_tgsigqueueinfo", signalled, pid, pid, signal.SIGTERM, queued)
row("pidfd_send_signal", signalled, pidfd, signal.SIGTERM)
row("fcntl fcntl64", signalled, os.pipe()[0], 8, pid)  # F_SETOWN
row("pidfd_getfd process_madvise process_mrelease", changed, pidfd)
row("prlimit64", changed, pid, 7, struct.pack("2Q", 9, 9))
row("sched_setaffinity", changed, pid, 8, struct.pack("Q", 1))
row("sched_setattr sched_setparam", changed, pid, bytes(56))
row("sched_setscheduler", changed, pid, 3, bytes(4))
row("migrate_pages move_pages process_vm_writev", changed, pid)
row("setpriority", changed, 0, pid, 19)
row("ioprio_set", changed, 1, pid, 3 << 13)
row("ptrace", changed, 0x4206, pid)  # PTRACE_SEIZE

tcp, udp = loopback(tcp_port), loopback(udp_port)
connected, sent = f"connect tcp:127.0.0.1:{tcp_port}", f"send udp:127.0.0.1:{udp_port}"
stream, datagram = new_socket(socket.SOCK_STREAM), new_socket(socket.SOCK_DGRAM)
name = struct.pack("=H", socket.AF_UNIX) + os.fsencode(new)
message = words(udp, 16, words("x", 1), 1, 0, 0, 0, 0)
row("socket", "system system:network", socket.AF_PACKET, socket.SOCK_RAW)
row("bind", f"bind unix:{new}", new_socket(socket.SOCK_STREAM, socket.AF_UNIX), name, len(name))
row("listen", "listen tcp:", new_socket(socket.SOCK_STREAM), 1)
row("connect", connected, stream, tcp, 16)
row("sendto", sent, datagram, "x", 1, 0, udp, 16)
row("sendmsg", sent, datagram, message, 0)
row("sendmmsg", sent, datagram, message, 1, 0)
row("setsockopt", "system system:{}", datagram, 0, 64, 0, 0)
row("socketcall", connected, 3, words(stream, tcp, 16))
row("socketcall", sent, 11, words(datagram, "x", 1, 0, udp, 16))
row("socketcall", sent, 16, words(datagram, message, 0))

assert enter(numbers["connect"], datagram, udp, 16) == 0
source, filler = os.pipe()
os.write(filler, b"x")
row("socketcall", sent, 9, words(datagram, "x", 1, 0))
row("write", sent, datagram, "x", 1)
row("writev", sent, datagram, words("x", 1), 1)
row("pwritev2", sent, datagram, words("x", 1), 1, -1, -1, 0)
row("sendfile sendfile64", sent, datagram, fd, 0, 1)
row("splice", sent, source, 0, datagram, 0, 1, 0)
iocb = struct.pack("QIIHhIQQq16x", 0, 0, 0, 1, 0, datagram, 0, 0, 0)
row("io_submit", sent, 0, 1, words(iocb))

system = "system system:{}"
row("mount", system, "none", empty, "tmpfs")
row("umount umount2", system, empty, 0)
row("pivot_root", system, empty, empty)
row("move_mount", system, at, "empty", at, "empty")
row("mount_setattr", system, at, "empty")
row("fsconfig", system, -1, 7)  # FSCONFIG_CMD_RECONFIGURE
row("setns", system, fd)
row("sethostname setdomainname settimeofday stime clock_settime clock_settime64", system, -1, -1)
row("init_module finit_module delete_module reboot kexec_load kexec_file_load", system, -1, -1)
row("swapon swapoff acct iopl ioperm vhangup", system, -1, -1)
no_such_mode = struct.pack("I204x", 0x8000)
row("adjtimex", system, no_such_mode)
row("clock_adjtime clock_adjtime64", system, 0, no_such_mode)
row("syslog", system, 8, -1)
row("bpf", system, 6)  # BPF_OBJ_PIN, of nothing
row("fanotify_init", system, 4)
row("quotactl", system, 0x800003 << 8)
row("quotactl_fd", system, -1, 0x800003 << 8)
row("add_key", system, 0, 0, 0, 0, -4)
row("request_key", system, 0, 0, 0, -4)
row("keyctl", system, 3, -99)  # KEYCTL_REVOKE, of no key

# The kernel refuses these sizes, ids and names, so nothing is made even if a call gets through.
KEY, CREATE = 0x756E7363, 0o3600
row("shmget", system, KEY, 0, CREATE)
row("semget", system, KEY, -1, CREATE)
row("shmat semop semtimedop semtimedop_time64 msgsnd msgrcv shmctl msgctl semctl", system, -1)
row("ipc", "system system:shmctl", 24, -1)
row("mq_open mq_unlink", system, "no/such")
