"""In a long row of changes in temp space no call stops for its result. The inventory stays true."""
import collections
import json

import pytest
from test_gate import record
from world import python

ROW = """
import json, resource, threading
os.chdir(os.environ["TMPDIR"])
seen = []
def call(op, name, action):
    try: action(name); outcome = "done"
    except OSError: outcome = "failed"
    seen.append((op, name, outcome))
def create(name): os.close(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
def row(prefix):
    for n in range(40): call("create", f"{prefix}{n}", create)
"""


@pytest.fixture(params=["audit", "arm"])
def check(request, world):
    def run(code):
        command = python(ROW + code + "\nprint(json.dumps(seen))")
        result = world.audit(*command) if request.param == "audit" else record(world, "run", *command)
        recorded = collections.Counter()
        for e in result.expect_clean().inventory["effects"]:
            outcome = "failed" if e["outcome"] == "failed" else "done"
            recorded[e["op"], e["target"].rpartition("/")[2], outcome] += e["count"]
        assert recorded == collections.Counter(map(tuple, json.loads(result.stdout)))
        return result
    return run


def test_failures_in_a_row(check):
    result = check("""
row("a"); call("mkdir", "d", os.mkdir); call("create", "f", lambda _: create("d/f")); call("rmdir", "d", os.rmdir)
row("b"); call("delete", "d", os.unlink)
row("c"); limit = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (0, limit[1])); call("create", "late", create); call("create", "next", create)
""")
    errors = {e["target"].rpartition("/")[2] + " " + e["op"]: e.get("errno") for e in result.inventory["effects"]}
    assert [errors[call] for call in ("d rmdir", "d delete", "late create", "next create")] == [
        "ENOTEMPTY", "EISDIR", "EUNKNOWN", "EMFILE"]


def test_threads_that_race_for_one_name(check):
    check("""
row("a")
def churn():
    for n in range(300): call("create", "same", create); call("delete", "same", os.unlink); call("create", f"{n}-{threading.get_native_id()}", create)
threads = [threading.Thread(target=churn) for _ in range(3)]
[thread.start() for thread in threads]; [thread.join() for thread in threads]
""")


def test_threads_that_all_fail_at_one_name(check):
    """The tracer collects stops in rounds, so a failed thread's next stop may be in its hands already."""
    check("""
call("mkdir", "d", os.mkdir); call("create", "f", lambda _: create("d/f")); row("a")
def insist():
    for n in range(1000): call("rmdir", "d", os.rmdir)
threads = [threading.Thread(target=insist) for _ in range(4)]
[thread.start() for thread in threads]; [thread.join() for thread in threads]
""")


def test_another_thread_takes_a_name_that_a_sleeping_one_failed_to_make(check):
    check("""
row("a"); limit = resource.getrlimit(resource.RLIMIT_NOFILE)
failed, done = threading.Event(), threading.Event()
def take(): failed.wait(); resource.setrlimit(resource.RLIMIT_NOFILE, limit); call("mkdir", "x", os.mkdir); done.set()
threading.Thread(target=take).start()
resource.setrlimit(resource.RLIMIT_NOFILE, (0, limit[1])); call("create", "x", create); failed.set(); done.wait()
""")


def test_the_time_is_that_of_the_call(check):
    result = check("row('a'); import time; time.sleep(0.3)")
    assert result.inventory["effects"][-1]["at"] + 0.25 < result.inventory["commands"][0]["ended"]
