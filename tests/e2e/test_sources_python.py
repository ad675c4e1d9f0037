"""Names and lines in Python, with nothing added to the project. E2E_PYTHON chooses the version."""
import json
import os

import pytest
import world as worlds
from naming import assert_reruns_alone, details, line_with, marks, origins

PYTHON = os.environ.get("E2E_PYTHON", worlds.PYTHON)
PYTEST = PYTHON, "-m", "pytest", "-q", "-p", "no:cacheprovider"

APP = """
    import contextlib, os, sqlite3, subprocess
    HOME = os.environ["HOME"]

    def at(name):
        return f"{HOME}/by-{name}"

    def save(name):
        with contextlib.suppress(OSError):
            padding = [
                number for number in range(3)
            ]
            open(at(name), "w")

    def database(name):
        with contextlib.suppress(sqlite3.Error):
            sqlite3.connect(at(name)).execute("create table t (a)")

    def child(name):
        subprocess.run(["/usr/bin/touch", at(name)], env={})
    """


def run_pytest(world, tests, *options):
    world.write("app.py", APP)
    text = world.write("test_app.py", tests).read_text()
    world.write("test_app.py", "import asyncio, os, queue, threading, app, pytest\n" + text)
    result = world.audit(*PYTEST, *options)
    assert "the suite itself passed" in result.stderr
    return result


def names(result):
    return {name: test and test.partition("::")[2] for name, (test, _) in origins(result).items()}


def test_the_innermost_line_of_the_project(user_world):
    user_world.write("env/pyvenv.cfg")
    user_world.write("env/bin/tool.py", "def call(function, *words): function(*words)")
    user_world.write("vendor/other.py", "import os\ndef make(path): os.mkdir(path)")
    user_world.write("größe/名前.py", "import os\ndef erstelle_ä(path):\n" + "\n" * 300 + "    os.mkdir(path)")
    tests = """
        import contextlib, sys
        sys.path += ["vendor", "env/bin", "größe"]
        import other, tool, 名前
        def test_all():
            app.save("direct"), app.database("extension"), app.child("child")
            with contextlib.suppress(OSError): other.make(app.at("vendored"))
            with contextlib.suppress(OSError): tool.call(os.mkdir, app.at("environment"))
            with contextlib.suppress(OSError): exec("os.mkdir(app.at('string'))")
            with contextlib.suppress(OSError): 名前.erstelle_ä(app.at("wide"))
            os.system(f"{sys.executable} -c 'import app; app.save(\\"script\\")'")
        """
    result = run_pytest(user_world, tests)
    assert {name: place for name, (_, place) in origins(result).items()} == {
        "direct": line_with(user_world, "app.py", "open("),
        "script": line_with(user_world, "app.py", "open("),
        "extension": line_with(user_world, "app.py", "connect("),
        "child": line_with(user_world, "app.py", "subprocess.run"),
        "wide": "größe/名前.py:303",
        **{name: line_with(user_world, "test_app.py", f"at({name!r})".replace("'", quote))
           for name, quote in [("vendored", '"'), ("environment", '"'), ("string", "'")]},
    }
    assert set(names(result).values()) == {"test_all"}
    assert marks(result)["wide"]["source"]["function"] == "erstelle_ä"


def test_work_that_outlives_its_test_or_serves_several(user_world):
    tests = """
        from concurrent.futures import ThreadPoolExecutor
        from unittest import mock
        go, jobs, pool, loop = threading.Event(), queue.Queue(), ThreadPoolExecutor(1), asyncio.new_event_loop()
        def serve():
            while True:
                app.save(jobs.get())
                jobs.task_done()
        async def wait_and_save():
            while not go.is_set(): await asyncio.sleep(0)
            app.save("task")
        async def start_task():
            global task
            task = asyncio.ensure_future(wait_and_save())

        def test_starts():
            global thread, job
            thread = threading.Thread(target=lambda: (go.wait(), app.save("thread")))
            thread.start()
            job = pool.submit(lambda: (go.wait(), app.save("job")))
            loop.run_until_complete(start_task())
            threading.Thread(target=serve, daemon=True).start()
            while not jobs.not_empty._waiters: pass
        def test_goes_on():
            go.set()
            thread.join(), job.result(), loop.run_until_complete(task)
            app.save("own")
        def test_shares():
            pool.submit(os.mkdir, app.at("pool")).exception()
            jobs.put("served"), jobs.join()
        def test_awaits():
            async def save():
                await asyncio.gather(asyncio.to_thread(app.save, "awaited"))
            asyncio.run(save())
        def test_clears():
            with mock.patch.dict(os.environ, clear=True):
                app.save("cleared"), app.child("bare")
        """
    result = run_pytest(user_world, tests)
    assert names(result) == {
        **dict.fromkeys(["thread", "job", "task"], "test_starts"),
        "own": "test_goes_on",
        **dict.fromkeys(["pool", "served"], "test_shares"),
        "awaited": "test_awaits",
        **dict.fromkeys(["cleared", "bare"], "test_clears"),
    }
    assert origins(result)["pool"][1] == line_with(user_world, "test_app.py", "submit(os.mkdir")


def test_a_shared_fixtures_thread_works_for_the_running_test(user_world):
    tests = """
        @pytest.fixture(scope="module")
        def server():
            asked, done = threading.Event(), threading.Event()
            threading.Thread(target=lambda: (asked.wait(), app.save("one"), done.set())).start()
            return asked, done
        def test_first(server): pass
        def test_second(server): server[0].set(), server[1].wait()
        """
    assert names(run_pytest(user_world, tests)) == {"one": "test_second"}


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_processes_that_serve_several_tests(user_world, method):
    tests = f"""
        import functools, multiprocessing
        from concurrent.futures import ProcessPoolExecutor
        context = multiprocessing.get_context("{method}")
        pools = functools.cache(lambda: (context.Pool(1), ProcessPoolExecutor(1, context)))
        @pytest.mark.filterwarnings("ignore")
        @pytest.mark.parametrize("n", [1, 2])
        def test_n(n):
            child = context.Process(target=app.save, args=[f"process{{n}}"])
            child.start(), child.join()
            pools()[0].map(app.save, [f"pool{{n}}"])
            pools()[1].submit(app.save, f"executor{{n}}").result()
        """
    wanted = {f"{name}{n}": f"test_n[{n}]" for n in (1, 2) for name in ("process", "pool", "executor")}
    assert names(run_pytest(user_world, tests)) == wanted


UNITTEST = """
    import threading, unittest, app
    class Settings(unittest.TestCase):
        @classmethod
        def setUpClass(cls): cls.addClassCleanup(lambda: len(ran) > 1 and app.save("class"))
        def test_saves(self): ran.append(app.save("one"))
        def test_saves_again(self):
            ran.append(app.save("two"))
            unittest.FunctionTestCase(lambda: app.save("inner")).run(unittest.TestResult())
    ran = []
    if __name__ == "__main__": unittest.main()
    """


@pytest.mark.parametrize("words, module", [(["-m", "unittest"], "test_app"), (["test_app.py"], "__main__")])
def test_unittest(user_world, words, module):
    user_world.write("app.py", APP)
    user_world.write("test_app.py", UNITTEST)
    result = user_world.audit(PYTHON, *words)
    test, line = f"{module}.Settings.test_saves", line_with(user_world, "app.py", "open(")
    again = test + "_again", line
    assert origins(result) == {"one": (test, line), "two": again, "inner": again, "class": (None, line)}
    assert_reruns_alone(user_world, result, "one")


def test_tests_side_by_side_in_threads(user_world):
    user_world.write("app.py", APP)
    script = """
        import threading, unittest, app
        both = threading.Barrier(2)
        class T(unittest.TestCase):
            def test_a(self): both.wait(), app.save("a"), both.wait()
            def test_b(self): both.wait(), app.child("b"), both.wait()
        for name in "test_a", "test_b":
            threading.Thread(target=T(name).run, args=[unittest.TestResult()]).start()
        """
    user_world.write("run.py", script)
    found = origins(user_world.audit(PYTHON, "run.py"))
    assert (found["a"][0], found["b"][0]) == ("__main__.T.test_a", "__main__.T.test_b")


def test_lines_need_no_hook(user_world):
    user_world.write("app.py", APP + 'save("one")')
    wanted = {"one": (None, line_with(user_world, "app.py", "open("))}
    assert origins(user_world.audit(PYTHON, "app.py", options=["--no-hooks"])) == wanted
    assert origins(user_world.audit(PYTHON, "-I", "app.py")) == wanted


LOOK = """
    import os, sys, subprocess, unittest, concurrent.futures
    print(os.environ, sys.path, sys.meta_path[0], list(sys.path_importer_cache), sorted(sys.modules), flush=True)
    print(getattr(sys.modules.get("sitecustomize"), "__file__", None), flush=True)
    subprocess.run("env")
    raise concurrent.futures.ThreadPoolExecutor().submit(int, "x").exception()
    """


@pytest.mark.parametrize("path, flag", [(None, "-B"), ("", "-u"), ("own", "-Werror"), ("own", "-uI"), (None, "-S")])
def test_a_program_cannot_tell(user_world, path, flag):
    user_world.write("look.py", LOOK.replace("sys.meta_path[0]", "len(sys.meta_path)"))
    user_world.write("own/sitecustomize.py", "import os; print(os.environ['PYTHONPATH'])")
    command = "env", "-i", *([] if path is None else [f"PYTHONPATH={path}"]), PYTHON, flag, "look.py"
    traced, bare = user_world.audit(*command, options=["-q"]), user_world.bare(*command).expect(1)
    assert (traced.status, traced.stdout, traced.stderr) == (1, bare.stdout, bare.stderr)
    assert not [e for e in traced.inventory["effects"] if "/hook-" in e["target"]]


def test_each_report_has_the_line(user_world):
    result = run_pytest(user_world, 'def test_saves(): app.save("one")')
    line = line_with(user_world, "app.py", "open(")
    assert details(result, "one", "at") == [f"save (./{line})"]
    for format in "markdown", "html", "junit":
        assert line in user_world.unscathed("report", "--format", format).stdout
    (found,) = json.loads(user_world.unscathed("report", "--format", "sarif").stdout)["runs"][0]["results"]
    place = found["locations"][0]["physicalLocation"]
    assert f"{place['artifactLocation']['uri']}:{place['region']['startLine']}" == line


def test_a_line_that_moves_is_the_same_escape(user_world):
    run_pytest(user_world, 'def test_saves(): app.save("one")')
    user_world.write("known.json", user_world.unscathed("report", "--format", "baseline").stdout)
    user_world.write("app.py", "#\n#\n" + user_world.path("app.py").read_text())
    user_world.audit(*PYTEST, options=["--baseline", "known.json"]).expect(0)


def test_an_unknown_version_gives_a_note_and_the_same_verdict(user_world):
    source = """
        #include <stdio.h>
        const unsigned long Py_Version = 0x036300f0;
        char _PyRuntime[8];
        int Py_IsInitialized(void) { return 1; }
        int main(int count, char **words) { return !fopen(words[count - 1], "w"); }
        """
    user_world.write("fake.c", source)
    user_world.prepare("cc fake.c -o out/python3")
    result = user_world.audit("out/python3", user_world.home / "by-one")
    assert origins(result) == {"one": (None, None)}
    assert "cannot read the frames of Python 3.99" in result.stderr
