"""Programs that lose a privilege under the tracer, and programs that are denied."""
import os
import shutil

import pytest
from arming import run
from tracing import gap_kinds
from world import ESCAPED, GAP, python, sh


def install(world, mode, capability=None):
    """A copy of id that belongs to root."""
    if os.geteuid() != 0:
        pytest.skip("only root can make another user's program")
    program = shutil.copy("/usr/bin/id", world.base / "privileged")
    os.chmod(program, mode)
    if capability:
        os.setxattr(program, "security.capability", capability)
    return program


NET_RAW = bytes.fromhex("01000002" "00200000") + bytes(12)


@pytest.mark.parametrize("mode", ["audit", "arm", "watch"])
@pytest.mark.parametrize("bits, capability, word", [
    (0o4755, None, "set-uid"), (0o2755, None, "set-gid"), (0o4711, None, "set-uid"),
    (0o755, NET_RAW, "file capabilities"),
], ids=["uid", "gid", "unreadable", "capability"])
def test_lost_privilege_is_a_gap(user_world, mode, bits, capability, word):
    command = sh(f"{install(user_world, bits, capability)} -u")
    result = run(user_world, mode, *command, options=("--check",)).expect(GAP)
    assert "lost-privilege" in gap_kinds(result)
    assert word in result.stderr and "--stub privileged" in result.stderr
    run(user_world, mode, *command, options=("--stub", "privileged")).expect_clean()


def test_privilege_that_the_tracer_did_not_take(user_world, own_world):
    program = install(user_world, 0o4755)
    user_world.audit("setpriv", "--no-new-privs", program).expect_clean()
    user_world.bare("setpriv", "--no-new-privs", "unscathed", "audit", program).expect(0)
    assert own_world.audit(program, "-u").expect_clean().stdout == "0\n"


@pytest.fixture
def deploy(world):
    world.env["PATH"] += f":{world.root}/bin"
    program = world.write("bin/deploy", "#!/bin/sh\necho deployed\n", mode=0o755)
    world.path("bin/ship").symlink_to("deploy")
    return program


@pytest.mark.parametrize("rule", ["deploy", "dep*", "bin/deploy", "./bin/", "*/deploy"])
@pytest.mark.parametrize("script", ["bin/deploy", "env deploy", "cd bin; ./ship"])
def test_denied_program_does_not_run(world, deploy, rule, script):
    result = world.audit(*sh(f"{script}; echo $?"), options=("--deny", f"exec:{rule}")).expect(ESCAPED)
    assert (result.stdout, result.escapes) == ("126\n", {("exec", f"exec:{deploy}")})
    assert "exec:./bin/deploy   would have been run" in result.stderr


@pytest.mark.parametrize("mode, status", [("arm", "0\n"), ("watch", "126\n")])
def test_denied_program_in_the_other_modes(world, deploy, mode, status):
    world.write("unscathed.conf", "deny exec:deploy\n")
    result = run(world, mode, *sh("deploy; echo $?"), options=("--check",)).expect(ESCAPED)
    assert (result.stdout, result.escapes) == (status, {("exec", f"exec:{deploy}")})


def test_denied_interpreter(world, deploy):
    result = world.audit(deploy, options=("--deny", "exec:sh")).expect(ESCAPED)
    assert (result.stdout, [op for op, _ in result.escapes]) == ("", ["exec"])


def test_denied_program_that_this_machine_lacks(world):
    command = python("import subprocess; subprocess.run('no-such-deploy')")
    result = world.audit(*command, options=("--deny", "exec:no-such-deploy")).expect(ESCAPED)
    assert result.escapes == {("exec", "exec:no-such-deploy")}


@pytest.mark.parametrize("mode", ["audit", "arm", "watch"])
@pytest.mark.parametrize("rule, script", [
    ("bin/absent", "bin/absent"), ("/bin/no-such-deploy", "/bin/no-such-deploy"), ("bin/absent", "env absent"),
    ("absent", """perl -e 'exec "absent"; exec "true"'"""),
])
def test_missing_program_however_it_is_called(world, deploy, mode, rule, script):
    command = sh(f"{script}; echo $?")
    result = run(world, mode, *command, options=("--check", "--deny", f"exec:{rule}")).expect(ESCAPED)
    assert (result.stdout, [op for op, _ in result.escapes]) == (world.bare(*command).stdout, ["exec"])


@pytest.mark.parametrize("rule", [("--deny", "exec:bin/"), ("--hide", "bin/")])
def test_search_may_pass_a_denied_directory(world, deploy, rule):
    world.audit("env", f"PATH={world.root}/bin:/usr/bin:/bin", "true", options=rule).expect_clean()


def test_other_programs_run(world, deploy):
    assert world.audit(deploy, options=("--deny", "exec:deplo")).expect_clean().stdout == "deployed\n"


def test_programs_can_only_be_denied(user_world):
    user_world.audit("true", options=("--allow", "exec:ls")).expect_refusal("policy", "only be denied")
    answer = user_world.unscathed("explain", "--deny", "exec:crontab", "exec:/usr/bin/crontab").expect(0)
    assert "protected\n  rule  --deny exec:crontab" in answer.stdout
