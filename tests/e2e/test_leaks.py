"""Processes that outlive the suite, and reports on a suite that did not run to its end."""
import json
import signal
from xml.etree import ElementTree

import pytest
from arming import as_test
from world import ESCAPED, sh


DAEMON = """
done, held = os.pipe()
if not os.fork():
    os.setsid()
    if not os.fork():
        os.execvp("sleep", ["sleep", "600"])
    os._exit(0)
os.close(held)
os.read(done, 1)
"""
AT_ONCE = "--linger", "0.2"


@pytest.fixture
def world(user_world):
    return user_world


def report(world, form):
    return world.unscathed("report", "--format", form).expect(0).stdout


def test_daemon_is_named_with_its_test(world):
    result = world.audit(*as_test("starts a daemon", DAEMON), options=AT_ONCE).expect_clean()
    assert [e["test"] for e in result.inventory["leftovers"]] == ["starts a daemon"]
    for text in result.stderr, report(world, "markdown"), report(world, "sarif"):
        assert "sleep 600" in text and "starts a daemon" in text
    assert "1 process outlived the suite" in result.stderr


def test_leaks_can_fail_the_run_or_be_ignored(world):
    command = as_test("t", DAEMON)
    failed = world.audit(*command, options=("--leaks", "fail", *AT_ONCE)).expect(ESCAPED)
    assert [(e["op"], e["test"]) for e in failed.inventory["effects"] if e["escape"]] == [("leak", "t")]
    assert "sleep 600" in failed.stderr
    world.write("unscathed.conf", "leaks ignore\nlinger 0.2\n")
    assert world.audit(*command).expect_clean().stderr == ""


def test_lingering_process_is_guarded(world):
    script = "(sleep 1.5; touch ~/late) >/dev/null 2>&1 &"
    result = world.audit(*sh(script), options=("--linger", "600")).expect(ESCAPED)
    assert (result.escaped_targets, result.inventory["leftovers"]) == (world.paths("~/late"), [])


def test_timeout_and_signals_cut_lingering_short(world):
    result = world.audit(*sh("sleep 600 &"), options=("--linger", "600", "--timeout", "1")).expect(0)
    assert len(result.inventory["leftovers"]) == 1

    script = "(while kill -0 $$; do sleep 0.05; done; echo alone; exec sleep 600) 2>/dev/null &"
    job = world.start_audit(*sh(script), options=("--linger", "600"))
    assert job.read_line() == "alone"
    job.process.send_signal(signal.SIGTERM)
    assert len(job.finish().expect(0).inventory["leftovers"]) == 1


@pytest.mark.parametrize("option, value", [("--leaks", "never"), ("--linger", "soon")])
def test_bad_value(world, option, value):
    world.audit("true", options=(option, value)).expect_refusal("usage", option, value)


@pytest.mark.parametrize("command, options, words", [
    (["no-such-runner"], (), "never started"),
    (["sleep", "600"], ("--timeout", "0.1"), "timed out"),
    (sh("no-such-runner"), (), "may not have run"),
    (["./turbo", "--force=false"], (), "gap"),
])
def test_reports_are_red_for_a_run_that_shows_nothing(world, command, options, words):
    world.prepare("cp /bin/true turbo")
    world.audit(*command, options=options)
    assert ElementTree.fromstring(report(world, "junit")).findall(".//testcase/error")
    (sarif,) = json.loads(report(world, "sarif"))["runs"]
    assert not sarif["invocations"][0]["executionSuccessful"]
    assert [result["level"] for result in sarif["results"]] == ["error"]
    markdown = report(world, "markdown")
    assert "[!CAUTION]" in markdown and words in markdown
