"""System V objects and POSIX queues, in every mode. Each test has an IPC namespace of its own."""
import arming
import pytest
from arming import pretend_host, run
from tracing import gap_kinds, need_landlock, tracee
from world import ESCAPED

COUNT = "echo left $(tail -qn+2 /proc/sysvipc/* | wc -l) $(ls out)"
MAKERS = {"system:shmget", "system:semget", "system:msgget", "system:mq_open"}

MAKE = """
CREATE = 0o1600
def must(result):
    assert result >= 0, errno.errorcode[ctypes.get_errno()]
    return result
memory = must(libc.shmget(7, 4096, CREATE))
semaphore = must(libc.semget(7, 1, CREATE))
messages = must(libc.msgget(7, CREATE))
queue = must(libc.mq_open(b"/jobs", os.O_CREAT | os.O_RDWR, 0o600, None))
"""
USE_AND_REMOVE = """
if os.fork() == 0:
    must(native(NR.shmat, libc.shmget(7, 0, 0)))
    must(libc.semop(libc.semget(7, 0, 0), struct.pack("3h", 0, 1, 0), 1))
    must(libc.msgsnd(libc.msgget(7, 0), struct.pack("q1s", 1, b"x"), 1, 0))
    must(libc.mq_send(must(libc.mq_open(b"/jobs", os.O_WRONLY)), b"x", 1, 0))
    os._exit(0)
assert os.wait()[1] == 0
must(libc.shmctl(memory, 0, None))
must(libc.semctl(semaphore, 0, 0))
must(libc.msgctl(messages, 0, None))
must(libc.mq_unlink(b"/jobs"))
assert libc.mq_unlink(b"/jobs") < 0 and ctypes.get_errno() == errno.ENOENT
"""


@pytest.fixture(params=["audit", "watch", "overlay", "redirect"])
def mode(request, monkeypatch):
    if request.param in ("audit", "watch"):
        return request.param
    monkeypatch.setattr(arming, "SHADOW", request.param)
    return "arm"


def run_on_pretend_host(world, mode, command, before="", options=(), mounts_early=True):
    """The queues are listed in out/, which stands in for /dev/mqueue."""
    mount = "mount -t mqueue none out\n"
    before, after = (mount + before, COUNT) if mounts_early else (before, mount + COUNT)
    host = pretend_host(world, before, after, kinds="-m -i")
    check = () if mode == "audit" else ("--check",)
    return run(world, mode, *command, within=host, options=[*check, *options])


def test_what_the_run_makes_and_removes_is_its_own(world, mode):
    result = run_on_pretend_host(world, mode, tracee(world, (MAKE + USE_AND_REMOVE) * 2))
    assert result.expect_clean().stdout == "left 0\n"
    assert result.inventory["leftovers"] == []


@pytest.mark.parametrize("options", [(), ("--allow", "system:*")], ids=["protected", "allowed"])
def test_what_is_left_is_reported(user_world, mode, options):
    result = run_on_pretend_host(user_world, mode, tracee(user_world, MAKE), options=options)
    assert result.inventory["exit"] == {"code": 0}
    assert result.escaped_targets == (set() if options else MAKERS)
    assert {leftover["target"] for leftover in result.inventory["leftovers"]} == MAKERS
    stays = mode == "watch" or (mode == "audit" and options)
    assert result.stdout == ("left 3 jobs\n" if stays else "left 0\n")


def test_what_was_there_before_stays_protected(user_world, mode):
    remove = """
        CREATE = 0o1600
        libc.shmctl(libc.shmget(7, 4096, CREATE), 0, None)
        libc.semctl(libc.semget(7, 1, CREATE), 0, 0)
        libc.msgctl(libc.msgget(7, CREATE), 0, None)
        libc.mq_open(b"/jobs", os.O_CREAT | os.O_RDWR, 0o600, None)
        libc.mq_unlink(b"/jobs")
    """
    before = " ".join(map(str, tracee(user_world, MAKE)))
    result = run_on_pretend_host(user_world, mode, tracee(user_world, remove), before)
    calls = "shmctl", "semctl", "msgctl", "mq_open", "mq_unlink"
    assert result.expect(ESCAPED).escaped_targets == {f"system:{call}" for call in calls}
    assert result.stdout == ("left 0\n" if mode == "watch" else "left 3 jobs\n")


def test_a_queues_name_is_foreign_once_someone_else_takes_it(user_world):
    world = user_world
    world.prepare("mkfifo ../tmp/made ../tmp/taken")
    take = " ".join(map(str, tracee(world, 'libc.mq_open(b"/jobs", os.O_CREAT, 0o600, None)')))
    # Opening a FIFO to read waits for the other side, and is no effect.
    before = f"(: > ../tmp/made; {take}; : > ../tmp/taken) &"
    code = MAKE + USE_AND_REMOVE + """
open("../tmp/made").read(), open("../tmp/taken").read()
libc.mq_unlink(b"/jobs")
"""
    result = run_on_pretend_host(world, "audit", tracee(world, code), before)
    assert (result.escaped_targets, result.stdout) == ({"system:mq_unlink"}, "left 0 jobs\n")


def test_removing_a_queue_that_is_absent_here_is_an_escape(user_world):
    code = 'libc.mq_unlink(b"/jobs"); print(errno.errorcode[ctypes.get_errno()])'
    result = run_on_pretend_host(user_world, "audit", tracee(user_world, code))
    assert (result.escaped_targets, result.stdout) == ({"system:mq_unlink"}, "ENOENT\nleft 0\n")


def test_landlock_never_refuses_a_queue_unnoticed(world):
    """It can be told of queues only through a mount, which takes privilege to make."""
    need_landlock()
    command = tracee(world, 'libc.mq_open(b"/jobs", os.O_CREAT | os.O_RDWR, 0o600, None)')
    result = run_on_pretend_host(world, "audit", command, mounts_early=False)
    is_root = world.bare("id", "-u").stdout == "0\n"
    assert gap_kinds(result) == (set() if is_root else {"second-wall"})
    assert (result.escaped_targets, result.stdout) == ({"system:mq_open"}, "left 0\n")


def test_posix_shared_memory_is_a_temp_file(user_world, mode):
    code = """
        for flags in os.O_CREAT, 0:
            os.ftruncate(libc.shm_open(b"/own", os.O_RDWR | flags, 0o600), 4096)
        libc.sem_open(b"/own", os.O_CREAT, 0o600, 1)
        print(libc.shm_unlink(b"/own"), libc.sem_unlink(b"/own"))
    """
    command = tracee(user_world, code)
    result = run_on_pretend_host(user_world, mode, command, "mount -t tmpfs none /dev/shm")
    assert result.expect_clean().stdout == "0 0\nleft 0\n"
