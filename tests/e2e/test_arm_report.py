"""What the report says of an arm run, and of a watch run."""
import hashlib

import pytest
from arming import arm, as_test, run
from world import SETTINGS, sh


def lines_of(result):
    return [" ".join(line.split()) for line in result.stderr.splitlines()]


def test_headline_and_what_a_file_would_have_become(user_world):
    result = arm(user_world, *sh("echo x > ~/.app/settings"))
    lines = lines_of(result)
    assert lines[0].startswith("unscathed: 1 escape shadowed; the host is untouched; the suite")
    digest = hashlib.sha256(b"x\n").hexdigest()[:12]
    assert f"result {len(SETTINGS)} bytes -> 2 bytes, sha256 {digest}" in lines
    pointer = f"unscathed replay --from {result.inventory['id']} PATH"
    assert pointer in result.stderr and pointer in user_world.unscathed("report").stdout


def test_each_kind_of_change_is_put_into_words(user_world):
    script = "rm ~/diary; chmod 600 data/table.csv; ln -s 'a b' link; mkdir ~/new; touch .git/HEAD"
    assert {line for line in lines_of(arm(user_world, *sh(script))) if "result" in line} == {
        "result gone, was 11 bytes",
        "result same contents, mode 0644 -> 0600",
        "result new, a link to 'a b'",
        "result new, a directory",
        "result same contents, other times or attributes",
    }


def test_folded_tree_has_its_changes_in_the_full_report(user_world):
    assert "cache/one   gone" not in arm(user_world, *sh("rm -r ~/.app")).stderr
    assert "~/.app/cache/one   gone, was 2 bytes" in user_world.unscathed("report", "--all").stdout


def test_clean_arm_says_nothing(user_world):
    assert arm(user_world, *sh('date > "$TMPDIR/f"')).expect_clean().stderr == ""


def test_kept_file_is_listed_and_the_host_is_not_called_untouched(user_world):
    result = arm(user_world, *sh("date > out/log"), options=["--allow", "out", "--keep", "out"])
    assert "1 file kept" in result.stderr and "untouched" not in result.stderr
    assert "kept ./out/log" in lines_of(result)


def test_stubbed_commands_are_listed_once_each_with_their_test(user_world):
    test = as_test("cleans up", "for c in 'date', 'date', 'rm ~/diary': os.system(c)")
    lines = lines_of(arm(user_world, *test, options=["--stub", "sh"]).expect_clean())
    first = lines.index("unscathed: 2 commands stubbed; 1 names the real home")
    assert lines[first + 1 : first + 5] == [
        "stubbed sh -c 'rm ~/diary' names the real home",
        "test cleans up",
        "stubbed sh -c date (2 times)",
        "test cleans up",
    ]


@pytest.mark.parametrize("mode", ["audit", "arm"])
def test_it_is_said_that_no_stubbed_command_names_the_home(user_world, mode):
    result = run(user_world, mode, *sh("date; true"), options=["--stub", "date"]).expect_clean()
    assert "1 command stubbed; none names the real home" in result.stderr


def test_each_sentinel_has_a_line_and_gets_no_allow_rule(user_world):
    options = "--sentinel", "ONE", "--sentinel", "TWO"
    result = arm(user_world, *sh('date > "$ONE/f"'), options=options)
    for text in result.stderr, user_world.unscathed("report").stdout:
        assert "sentinel ONE: changed" in text and "sentinel TWO: intact" in text
        assert "sentinel $ONE/f   would have been created" in text and "allow" not in text


def test_watch_says_what_changed_for_real(user_world):
    result = run(user_world, "watch", *sh("rm ~/diary"))
    assert "1 protected path changed for real" in result.stderr and "untouched" not in result.stderr
    assert "result gone, was 11 bytes" in lines_of(result) and "unscathed replay" in result.stderr
