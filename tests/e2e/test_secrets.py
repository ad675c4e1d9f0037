"""Secrets stay out of all that is uploaded or committed, and the gate and restore still work."""
import json

import pytest
from arming import as_test, run
from surveying import mutation, register, survey
from watching import contents, restore, watch
from world import ESCAPED, NOT_FOUND, sh

SECRET = "hush-in-variable"
FORMATS = "text", "json", "html", "sarif", "junit", "markdown", "baseline"
WORDS = ["db://me:hush/1@host", "https://hush2@host/r.git", "--pass", "hush3 hush3",
         "--pass=hush hush", "Cookie: a=hush4", 'password = "hush5"', '{"token" : "hush6"}']
TOUCH = sh("true > ~/app-$DEPLOY_TOKEN")
LIMIT = "--timeout", "60"


@pytest.fixture
def world(user_world):
    user_world.env["DEPLOY_TOKEN"] = SECRET
    return user_world


def record(world, *argv, mode="audit", options=()):
    return run(world, mode, *argv, options=[*LIMIT, *options])


def report(world, form):
    return world.unscathed("report", "--all", "--format", form).expect(0).stdout


def first_release_baseline(world, *targets, test=None):
    escapes = [{"target": target, "op": "create", "test": test} for target in targets]
    text = json.dumps({"format": "unscathed-baseline", "version": 1, "escapes": escapes})
    return world.write("out/old.json", text)


@pytest.mark.parametrize("mode", ["audit", "arm", "watch"])
def test_no_output_has_a_secret(world, mode):
    script = """
        mkdir out/$DEPLOY_TOKEN; cd out/$DEPLOY_TOKEN; cp /bin/true .; ./true
        { true > /dev/null/unscathed/$DEPLOY_TOKEN; } 2> /dev/null
        touch ~/$DEPLOY_TOKEN $TMPDIR/$DEPLOY_TOKEN; mv ~/diary ~/diary-$DEPLOY_TOKEN
        ln -s $DEPLOY_TOKEN ~/link; true
    """
    options = "--debug", "--allow", "out/", "--deny", f"~/{SECRET}"
    result = record(world, *sh(script), "sh", *WORDS, mode=mode, options=options)
    assert str(world.path("~/diary-[redacted]")) in result.escaped_targets
    assert "debug: policy" in result.stderr
    ours = [line for line in result.stderr.splitlines() if not line.startswith(("touch:", "mv:"))]
    assert "hush" not in repr([ours, result.inventory])
    assert [form for form in FORMATS if "hush" in report(world, form)] == []


def test_a_program_that_is_missing_is_redacted(world):
    assert "hush" not in repr(record(world, f"./{SECRET}").expect(NOT_FOUND))


def test_the_root_and_the_home_stay_anchors(world):
    world.env["DB_PASSWORD"] = world.base.name
    record(world, *sh("true > ~/app-$DEPLOY_TOKEN; true > $DB_PASSWORD.log"))
    escapes = json.loads(report(world, "baseline"))["escapes"]
    assert [e["target"] for e in escapes] == ["./[redacted].log", "~/app-[redacted]"]


@pytest.mark.parametrize("flags", ["0", "os.O_EXCL"])
def test_a_baseline_outlasts_the_secrets_value(world, flags):
    command = as_test("t", f"""
os.open(os.path.expandvars("$HOME/app-$DEPLOY_TOKEN"), os.O_CREAT | os.O_RDWR | {flags}, 0o600)""")
    world.env["DEPLOY_TOKEN"] = "hush-x7Qz9K2w"
    first = record(world, *command, mode="arm")
    baseline = world.write("out/known.json", report(world, "baseline"))
    assert "hush" not in baseline.read_text()
    world.env["DEPLOY_TOKEN"] = "another-value"
    second = record(world, *command, mode="arm", options=["--check", "--baseline", baseline])
    assert second.expect(0).inventory["gone"] == []
    world.unscathed("diff", first.inventory["id"], second.inventory["id"]).expect(0)


def test_a_baseline_with_a_plain_secret_still_excuses_it(world):
    old = first_release_baseline(world, f"~/app-{SECRET}", f"~/old-{SECRET}", test="as pass = hush")
    command = as_test("as pass = hush", 'open(os.path.expandvars("$HOME/app-$DEPLOY_TOKEN"), "w")')
    result = record(world, *command, mode="arm", options=["--check", "--baseline", old]).expect(0)
    assert [e["target"] for e in result.inventory["gone"]] == ["~/old-[redacted]"]
    assert "hush" not in repr(result)
    difference = world.unscathed("diff", old, result.inventory["id"]).expect(0).stdout
    assert "~/old-[redacted]" in difference and "hush" not in difference


def test_a_redacted_path_is_not_excused_by_another(world):
    old = first_release_baseline(world, "~/app-something-else")
    result = record(world, *TOUCH, options=["--baseline", old]).expect(ESCAPED)
    assert result.escaped_targets == world.paths("~/app-[redacted]")


def test_an_accept_line_has_a_wildcard_or_is_left_out(world):
    result = record(world, *sh("touch ~/app-$DEPLOY_TOKEN ~/.$DEPLOY_TOKEN"))
    assert [line.split()[1:] for line in result.stderr.splitlines() if " accept " in line] == [
        ["allow", "~/app-*"]]
    record(world, *TOUCH, options=["--allow", "~/app-*"]).expect_clean()


def test_init_shows_and_writes_no_secret(world):
    command = sh("touch ~/$DEPLOY_TOKEN log-$DEPLOY_TOKEN out/$DEPLOY_TOKEN")
    result = world.unscathed("init", *LIMIT, "--deny", f"~/x{SECRET}", "--", *command, "sh", *WORDS)
    config = world.path("unscathed.conf").read_text()
    assert "hush" not in repr([result.expect(0), config])
    assert [line for line in config.splitlines() if "allow " in line] == [
        "allow out/", "# allow log-*"]


@pytest.mark.parametrize("more", [{}, {"build": "true --pass 'hush hush'"}])
def test_a_survey_has_no_secret(world, more):
    world.write("t.sh", "guard=on\n[ $guard = on ] || touch ~/$DEPLOY_TOKEN\n")
    register(world, mutation("off", "guard=on", "guard=off"), command=["sh", "t.sh", *WORDS], **more)
    result = survey(world, *LIMIT, "m.json").expect(ESCAPED)
    assert "hush" not in repr([result, result.survey])


def test_replay_and_restore_take_the_real_path(world):
    file = world.write(f"~/{SECRET}", "old\n")
    result = watch(world, *sh("echo new > ~/$DEPLOY_TOKEN"), options=LIMIT).expect(0)
    assert [c["path"] for c in result.inventory["changes"]] == [str(world.path("~/[redacted]"))]
    assert contents(world, file) == ["old\n", "new\n"]
    restore(world, file).expect(0)
    assert file.read_text() == "old\n"


def test_no_redact_turns_it_all_off(world):
    old = first_release_baseline(world, f"~/old-{SECRET}")
    options = "--no-redact", "--debug", "--baseline", old
    assert "redacted" not in repr(record(world, *TOUCH, "sh", *WORDS, options=options))
    result = world.unscathed("init", *LIMIT, "--no-redact", "--deny", SECRET, "--", *TOUCH, *WORDS)
    assert "redacted" not in result.expect(0).stdout + world.path("unscathed.conf").read_text()
