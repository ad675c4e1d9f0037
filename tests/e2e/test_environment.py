"""What the command inherits."""
import os
import pwd

import pytest
from world import python, sh


def environment_of(result):
    return dict(entry.split("=", 1) for entry in result.stdout.split("\0")[:-1])


def test_environment_gains_only_what_the_manual_lists(world):
    world.env["ODD"] = "two\nlines \udcff"
    seen = environment_of(world.audit("env", "-0").expect_clean())
    added = {"npm_config_update_notifier": "false"}
    for changed in "TMPDIR", "ASAN_OPTIONS":
        added[changed] = seen[changed]
    assert seen == {**world.env, **added}


def test_variables_that_are_set_already_are_kept(user_world):
    own = {"npm_config_update_notifier": "true"}
    user_world.env.update(own)
    assert own.items() <= environment_of(user_world.audit("env", "-0")).items()


@pytest.mark.parametrize(
    "probe",
    [
        "pwd; umask; id",
        "ls /proc/$$/fd",
        "ulimit -a | grep -v core",
        "exec grep -E '^Sig(Blk|Ign)' /proc/self/status",
    ],
)
def test_process_starts_as_it_does_bare(world, probe):
    setting = "trap '' USR1 PIPE; umask 027; ulimit -Sn 200; exec 7< ~/diary; exec \"$@\""
    bare = world.bare(*sh(setting), "-", *sh(probe), cwd="data").expect(0)
    guarded = world.bare(*sh(setting), "-", "unscathed", "audit", *sh(probe), cwd="data").expect(0)
    assert (guarded.stdout, guarded.stderr) == (bare.stdout, "")


def test_arguments_arrive_untouched(user_world):
    arguments = ["", "two words", "--allow", "--", "-q", "*", "\udcff"]
    result = user_world.unscathed("audit", *python("print(ascii(sys.argv[1:]))"), *arguments)
    assert result.expect(0).stdout == f"{arguments!a}\n"


def test_script_without_an_interpreter_line_runs_in_the_shell(user_world):
    user_world.write("plain", "echo hello\n", mode=0o755)
    assert user_world.audit("./plain").expect_clean().stdout == "hello\n"


def test_git_status_leaves_the_index_alone(world):
    world.prepare("rm -r .git; git init -q; git add data; touch -d 2001-01-01 data/table.csv")
    assert world.audit("git", "status", "-s").expect_clean().stdout == "A  data/table.csv\n"


def test_without_home_the_account_gives_it(world):
    del world.env["HOME"]
    home = os.path.realpath(pwd.getpwuid(world.account.pw_uid if world.account else os.getuid()).pw_dir)
    assert world.audit("true").expect_clean().inventory["home"] == home


def test_an_account_that_only_a_directory_service_knows_has_a_home(own_world):
    if own_world.bare("unshare", "--map-user=54321", "true").status != 0:
        pytest.skip("there are no user namespaces")
    del own_world.env["HOME"]
    explain = "unshare", "--map-user=54321", "unscathed", "explain", "~/diary"
    own_world.bare(*explain).expect_refusal("set-up", "set HOME")
    getent = own_world.write("tools/getent", f'#!/bin/sh\necho "far:*:$2:1::{own_world.home}:/bin/sh"', 0o755)
    own_world.env["PATH"] = f"{getent.parent}:{own_world.env['PATH']}"
    assert own_world.bare(*explain).stdout.startswith(f"{own_world.home}/diary: ")
