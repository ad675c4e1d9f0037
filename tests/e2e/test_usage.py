"""Help, the version, and mistakes on the command line."""
import re

import pytest
from world import OWN_ERROR, SOURCE, sh


def test_version_is_the_packages(user_world):
    version = re.search(r"AC_INIT\(.*?, \[(.*?)\]", (SOURCE / "configure.ac").read_text())[1]
    result = user_world.unscathed("--version").expect(0)
    assert result.stdout.splitlines()[0] == f"unscathed {version}"


def test_help_lists_the_commands(user_world):
    result = user_world.unscathed("--help").expect(0)
    assert all(command in result.stdout for command in ("audit", "report", "explain"))
    assert result.stderr == ""


@pytest.mark.parametrize(
    "command, option", [("audit", "--strict-temp"), ("report", "--format"), ("explain", "--allow")]
)
def test_each_command_has_help_with_examples(user_world, command, option):
    result = user_world.unscathed(command, "--help").expect(0)
    assert option in result.stdout
    assert f"unscathed {command}" in result.stdout.partition("Example")[2]


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], []),
        (["adit"], ["adit", "audit"]),
        (["audit"], []),
        (["audit", "--"], []),
        (["audit", "--allow"], ["--allow"]),
        (["explain"], []),
        (["report", "--format", "yaml"], ["yaml", "json"]),
        (["report", "--allow", "x"], ["--allow"]),
        (["report", "one", "two"], []),
    ],
    ids=str,
)
def test_bad_command_line(user_world, arguments, words):
    user_world.unscathed(*arguments).expect_refusal("usage", *words)


@pytest.mark.parametrize(
    "options, words",
    [
        (["--dney", "x"], ["--dney", "--deny"]),
        (["-Z"], ["-Z"]),
        (["--allow", ""], ["--allow", "empty"]),
        (["--deny="], ["--deny", "empty"]),
        (["--output", ""], ["empty"]),
        (["--strict-temp=no"], ["--strict-temp"]),
        (["--color", "blue"], ["blue", "never"]),
        *((["--timeout", value], [value]) for value in ("later", "-1", "5 years", "nan", "1e99")),
    ],
    ids=str,
)
def test_bad_option_never_starts_the_command(user_world, options, words):
    user_world.audit("echo", "started", options=options).expect_refusal("usage", *words)
    assert list(user_world.temp.iterdir()) == []


@pytest.mark.parametrize(
    "option, value",
    [
        ("--root", "absent"),
        ("--root", "data/table.csv"),
        ("--output", "absent/run.json"),
        ("--output", "data"),
        ("--preset", "cobol"),
    ],
)
def test_unusable_value_never_starts_the_command(user_world, option, value):
    user_world.audit("echo", "started", options=[option, value]).expect_refusal(value)
    assert list(user_world.temp.iterdir()) == []


def test_repeated_option_takes_its_last_value(user_world):
    user_world.unscathed("audit", "-o", "out/first", "--output=out/last", "true").expect(0)
    assert [path.name for path in user_world.path("out").iterdir()] == ["last"]


def test_message_escapes_control_characters(user_world):
    assert "\033" not in user_world.unscathed("audit", "--\033[2J").expect(OWN_ERROR).stderr


@pytest.mark.parametrize("command", ["--help", "report", "report --format json", "explain f"])
def test_output_that_cannot_be_written_is_an_error(user_world, command):
    user_world.audit("true").expect_clean()
    result = user_world.bare(*sh(f"unscathed {command} > /dev/full")).expect(OWN_ERROR)
    assert "No space left" in result.stderr


def test_the_store_can_be_used_from_a_directory_that_is_gone(user_world):
    script = 'unscathed watch -q -- rm -r "$PWD"; unscathed runs; unscathed restore --all'
    user_world.bare("sh", "-ec", script, cwd="data").expect(0)
    assert user_world.path("data/table.csv").exists()


def test_no_run_starts_in_a_directory_that_is_gone(user_world):
    script = 'rmdir "$PWD"; unscathed audit echo started'
    user_world.bare(*sh(script), cwd="out").expect_refusal("working directory", "cd")


@pytest.mark.parametrize("command, option", [("init", "--config"), ("init", "--keep"), ("survey", "--keep")])
def test_help_leaves_out_an_option_that_is_refused(user_world, command, option):
    assert f" {option} " not in user_world.unscathed(command, "--help").stdout
    user_world.unscathed(command, option, "x", "true").expect_refusal("usage", option)


@pytest.mark.parametrize("line, shown", [(b"#!/no/such/sh\n", "/no/such/sh"), (b"#!/bin/sh\r\n", "/bin/sh\\")])
def test_a_missing_interpreter_is_named(user_world, line, shown):
    user_world.write("script", line, mode=0o755)
    assert f"its interpreter {shown}" in user_world.audit("./script").expect(127).stderr
