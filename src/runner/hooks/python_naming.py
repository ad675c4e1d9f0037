"""Keeps each thread's notice up to date. The tracer reads a thread's own frames from outside.

No wrapper here is on the stack between a test and the place where its exception is caught.
"""
import os
import sys
from _thread import _local, get_ident
from _weakref import ref

NOTICE_DESCRIPTOR = 0x7FFFFFF5
NOTICE_SIZE = 8192
MOST_FRAMES = 4
NO_TEST = b"test=\x1f"
LIBRARY = os.path.dirname(os.__file__) + "/"

# Where a thread or a task waits for work from anyone, and so stops being its creator's.
WAITS_FOR_WORK = {
    ("queue.py", "get"),
    ("queues.py", "get"),
    ("handlers.py", "dequeue"),
    ("socket.py", "accept"),
    ("socketserver.py", "serve_forever"),
    ("base_events.py", "serve_forever"),
    ("base_events.py", "run_forever"),
}
# Tasks in which a runner runs one test after another.
RUNNER_TASKS = "TestRunner.", "IsolatedAsyncioTestCase."


class Notice:
    """`test` and `frames` are fields as the tracer reads them."""

    def __init__(self):
        self.memory = bytearray(NOTICE_SIZE)
        self.test = self.frames = b""
        self.running = None

    def say(self, test, frames=b""):
        self.test, self.frames = test, frames
        text = b"".join((test, b"runs\x1f" if self.running else b"", frames, b"\0"))
        if len(text) > NOTICE_SIZE:
            text = b"\0"
        self.memory[: len(text)] = text


this_thread = _local()
notices = {}  # by thread id; they are kept, so that the tracer never reads freed memory
owned_threads = {}
new_tasks = {}
old_tasks = {}
library_files = {}


def place_notice():
    ident = get_ident()
    notice = this_thread.notice = notices.setdefault(ident, Notice())
    owned_threads.pop(ident, None)
    notice.running = None
    notice.say(b"")
    return readv(NOTICE_DESCRIPTOR, [notice.memory, bytearray(1)])  # noqa: F821


is_inside_test = place_notice() == 1


def own_notice():
    if not hasattr(this_thread, "notice"):
        place_notice()
    return this_thread.notice


def field(key, value):
    return key + b"=" + value.encode("utf-8", "backslashreplace").replace(b"\x1f", b"?") + b"\x1f"


def is_library(path):
    if path not in library_files:
        library_files[path] = path.startswith(("<", LIBRARY)) or "-packages/" in path
    return library_files[path]


def calling_frames():
    frames = []
    frame = sys._getframe(2)
    while frame and len(frames) < MOST_FRAMES:
        code = frame.f_code
        if not is_library(code.co_filename):
            frames.append(
                field(b"file", code.co_filename)
                + b"line=%d\x1f" % (frame.f_lineno or 0)
                + field(b"function", code.co_name)
            )
        frame = frame.f_back
    return b"".join(frames) or own_notice().frames


def is_in_shared_fixture():
    frame = sys._getframe()
    while frame:
        if frame.f_code.co_name == "pytest_fixture_setup":
            return getattr(frame.f_locals.get("request"), "scope", "function") != "function"
        frame = frame.f_back
    return False


def test_for_lasting_work():
    """The test that owns a thread or a task which starts now. What a shared fixture starts has none."""
    test = own_notice().test
    if test.endswith(b"phase=setup\x1f"):
        return b"" if is_in_shared_fixture() else test.rpartition(b"phase=")[0]
    return test


def test_for_other_process():
    """It is always given, since that process may have been started by another test."""
    running = [notice.test for notice in list(notices.values()) if notice.running]
    if own_notice().test or is_inside_test:
        return own_notice().test
    return running[0] if len(running) == 1 else NO_TEST


def is_waiting_for_work(codes):
    places = [(code.co_filename.rpartition("/")[2], code.co_name) for code in codes]
    if ("base_events.py", "run_until_complete") in places:
        return False
    return not WAITS_FOR_WORK.isdisjoint(places)


def thread_codes(frame):
    while frame:
        yield frame.f_code
        frame = frame.f_back


def task_codes(task):
    awaited = task.get_coro()
    while hasattr(awaited, "cr_code"):
        yield awaited.cr_code
        awaited = awaited.cr_await


def review_threads():
    frames = sys._current_frames()
    for ident, notice in list(owned_threads.items()):
        if ident not in frames or is_waiting_for_work(thread_codes(frames[ident])):
            owned_threads.pop(ident, None)
            notice.say(b"")


def review_tasks():
    for key, (reference, test) in [*old_tasks.items(), *new_tasks.items()]:
        task = reference()
        new_tasks.pop(key, None)
        if (
            task is None
            or task.done()
            or getattr(task.get_coro(), "__qualname__", "").startswith(RUNNER_TASKS)
            or is_waiting_for_work(task_codes(task))
        ):
            old_tasks.pop(key, None)
        else:
            old_tasks[key] = reference, test
    if old_tasks:
        follow_old_tasks(sys.modules["asyncio.events"].Handle)


def begin_test(running, test):
    """A runner that a test runs in its own thread names nothing."""
    notice = own_notice()
    if not is_inside_test and (notice.running is None or notice.running is running):
        owned_threads.pop(get_ident(), None)
        notice.running = running
        notice.say(test)


def end_test(running):
    notice = own_notice()
    if notice.running is running:
        notice.running = None
        notice.say(b"")
        if owned_threads:
            review_threads()
        if new_tasks or old_tasks:
            review_tasks()


def replace(holder, name):
    """Decorates the function that takes the place of holder.name. It gets the old one first."""

    def install(make):
        old = getattr(holder, name)
        if getattr(old, "is_unscathed", False):
            return
        new = make(old)
        for attribute in "__module__", "__name__", "__qualname__", "__doc__":
            setattr(new, attribute, getattr(old, attribute))
        new.__wrapped__ = old
        new.is_unscathed = True
        setattr(holder, name, new)

    return install


def also(holder, name, *, before=None, after=None):
    """Has a function called with the same arguments as holder.name. Its errors cost only a name."""

    def call_quietly(function, arguments):
        try:
            function(*arguments)
        except Exception:
            pass

    @replace(holder, name)
    def make(old):
        def new(*arguments, **keywords):
            if before:
                call_quietly(before, arguments)
            result = old(*arguments, **keywords)
            if after:
                call_quietly(after, (result, *arguments))
            return result

        return new


class Token:
    """Stands for a test, without keeping it alive and without asking it anything."""

    def __init__(self, test):
        self.identity = id(test)

    @staticmethod
    def of(test):
        running = own_notice().running
        return running if running and running.identity == id(test) else Token(test)


def patch_pytest(runner):
    def update(item, when):
        if when:
            name = field(b"test", item.nodeid.replace("\0", "(null)"))
            begin_test(Token.of(item), name + b"runner=pytest\x1f" + field(b"phase", when))
        else:
            end_test(Token.of(item))

    also(runner, "_update_current_test_var", before=update)


def patch_unittest(result):
    def start(_result, test):
        name = test.id()
        if name.startswith("__main__."):
            script = os.path.abspath(sys.modules["__main__"].__file__)
            runner = b"runner=unittest.main\x1f" + field(b"scope", script)
        elif "django.test.runner" in sys.modules:
            runner = b"runner=django\x1f"
        else:
            runner = b"runner=unittest\x1f"
        begin_test(Token.of(test), field(b"test", name) + runner)

    also(result.TestResult, "startTest", before=start)
    also(result.TestResult, "stopTest", before=lambda _result, test: end_test(Token.of(test)))


def patch_threading(threading):
    starting = {}

    def start(thread):
        starting[id(thread)] = test_for_lasting_work(), calling_frames()

    def begin(thread):
        test, frames = starting.pop(id(thread))
        if test or frames:
            own_notice().say(test, frames)
            owned_threads[get_ident()] = own_notice()

    also(threading.Thread, "start", before=start)
    also(threading.Thread, "_set_native_id", before=begin)


def take_job(test, frames):
    owned_threads.pop(get_ident(), None)
    own_notice().say(test, frames)


def patch_thread_pool(pool):
    def submit(item, *_):
        item.unscathed_origin = own_notice().test, calling_frames()

    also(pool._WorkItem, "__init__", before=submit)
    also(pool._WorkItem, "run", before=lambda item, *_: take_job(*item.unscathed_origin))


def patch_process_pool(pool):
    # A job's dictionary of keywords is its own, and is all that the two items share for certain.
    origins = {}

    def submit(_item, _future, _function, _arguments, keywords):
        origins[id(keywords)] = test_for_other_process(), calling_frames()

    def send(item, _number, _function, _arguments, keywords):
        item.unscathed_origin = origins.pop(id(keywords))

    def receive(item, state):
        item.__dict__.update(state)
        take_job(*state.get("unscathed_origin", (NO_TEST, b"")))

    also(pool._WorkItem, "__init__", before=submit)
    also(pool._CallItem, "__init__", before=send)
    pool._CallItem.__setstate__ = receive


def patch_multiprocessing_pool(pool):
    numbers = pool.job_counter

    class JobNumbers:
        """A job's number goes to the worker and comes back, and is only ever compared."""

        def __next__(self):
            return next(numbers), test_for_other_process(), calling_frames()

    class Jobs:
        def __init__(self, queue):
            self.queue = queue

        def __getattr__(self, name):
            return getattr(self.queue, name)

        def get(self):
            job = self.queue.get()
            if job and isinstance(job[0], tuple):
                take_job(*job[0][1:])
            return job

    @replace(pool, "worker")
    def make(worker):
        return lambda jobs, *rest, **keywords: worker(Jobs(jobs), *rest, **keywords)

    pool.job_counter = JobNumbers()


def patch_spawn(spawn):
    """A fork server's child is not the doing of the test that started the server."""

    def send(data, *_):
        data["unscathed_origin"] = test_for_other_process(), calling_frames()

    also(spawn, "get_preparation_data", after=send)
    also(spawn, "prepare", before=lambda data: take_job(*data["unscathed_origin"]))


def patch_event_loop(base_events):
    def created(task, *_):
        test = test_for_lasting_work()
        if test:
            key = id(task)
            new_tasks[key] = ref(task, lambda _: new_tasks.pop(key, None)), test

    also(base_events.BaseEventLoop, "create_task", after=created)


def follow_old_tasks(handle_class):
    """This costs time at each step of a loop, so it waits until a task has outlived its test."""

    @replace(handle_class, "_run")
    def make(run):
        def run_as_owner(handle):
            task = getattr(handle._callback, "__self__", None)
            reference, test = old_tasks.get(id(task), (None, None))
            if not reference or reference() is not task:
                return run(handle)
            notice = own_notice()
            before = notice.test, notice.frames
            running, notice.running = notice.running, None
            notice.say(test)
            try:
                return run(handle)
            finally:
                notice.running = running
                notice.say(*before)

        return run_as_owner


PATCHES = {
    "_pytest.runner": patch_pytest,
    "unittest.result": patch_unittest,
    "threading": patch_threading,
    "concurrent.futures.thread": patch_thread_pool,
    "concurrent.futures.process": patch_process_pool,
    "multiprocessing.pool": patch_multiprocessing_pool,
    "multiprocessing.spawn": patch_spawn,
    "asyncio.base_events": patch_event_loop,
}
