"""unscathed.conf, and how the root is found."""
import pytest
from world import ESCAPED, TIMED_OUT, sh

START = "echo", "started"


@pytest.mark.parametrize(
    "content",
    [
        b"allow out/\n",
        b"allow out/",
        b"allow out/\r\n",
        b"\xef\xbb\xbfallow out/\n",
        b"\n \t\n# a comment\n\tallow\t\tout/ \t\n",
        b"allow out/ # build output\n",
        b"allow = out/\n",
        b"allow=out/\n",
        b"--allow out/\n",
        b"--allow=out/\n",
        b"Allow out/\n",
        b'allow "out/" # quoted\r\n',
        b"allow 'out/'\n",
    ],
)
def test_spellings_of_one_rule(user_world, content):
    user_world.write("unscathed.conf", content)
    result = user_world.audit("touch", "out/f", "data/f").expect(ESCAPED)
    assert result.escaped_targets == user_world.paths("data/f")


def test_quotes_keep_spaces_and_hashes(user_world):
    user_world.write("unscathed.conf", 'allow "take #2.txt"\n')
    user_world.audit("touch", "take #2.txt").expect_clean()


@pytest.mark.parametrize(
    "line, word",
    [
        (b"dney data/", "deny"),
        (b"allow", "allow"),
        (b'allow ""', "value"),
        (b'allow "out/', "quot"),
        (b"timeout never", "never"),
        (b"preset pyhton", "python"),
        (b"strict-temp maybe", "strict-temp"),
        (b"allow a\0b", "NUL"),
        (b"store elsewhere", "store"),
        (b"output elsewhere", "output"),
        (b"root /", "root"),
        (b"config other.conf", "config"),
    ],
)
def test_bad_line_is_refused_with_its_place(user_world, line, word):
    user_world.write("unscathed.conf", b"allow out/\n\n" + line + b"\n")
    user_world.audit(*START).expect_refusal("policy", "unscathed.conf:3", word)


def test_unreadable_file_is_refused(user_world):
    user_world.write("unscathed.conf", "deny out/\n", mode=0)
    user_world.audit(*START).expect_refusal("policy", "unscathed.conf", "Permission denied")


@pytest.mark.parametrize("name", ["absent.conf", "data"])
def test_named_file_must_be_a_file(user_world, name):
    user_world.audit(*START, options=["--config", name]).expect_refusal("policy", name)


def test_rules_are_anchored_at_the_file(user_world):
    user_world.write("unscathed.conf", "allow *.log\n")
    result = user_world.audit("touch", "a.log", "../b.log", cwd="data").expect(ESCAPED)
    assert result.escaped_targets == user_world.paths("data/a.log")


def test_named_file_replaces_the_one_in_the_root(user_world):
    user_world.write("unscathed.conf", "allow a\n")
    user_world.write("data/other.conf", "allow b\n")
    result = user_world.audit("touch", "a", "data/b", options=["--config", "data/other.conf"])
    assert result.expect(ESCAPED).escaped_targets == user_world.paths("a")


def test_no_config_ignores_the_file(user_world):
    user_world.write("unscathed.conf", "allow a\nnonsense\n")
    user_world.audit("touch", "a", options=["--no-config"]).expect(ESCAPED)


def test_flags_add_to_the_file(user_world):
    user_world.write("unscathed.conf", "allow a\ndeny c\n")
    result = user_world.audit("touch", "a", "b", "c", options=["--allow", "[bc]"])
    assert result.expect(ESCAPED).escaped_targets == user_world.paths("c")


def test_flag_overrides_a_single_option_in_the_file(user_world):
    user_world.write("unscathed.conf", "timeout 0.1\n")
    user_world.audit("sleep", "100").expect(TIMED_OUT)
    user_world.audit("sleep", "0.3", options=["--timeout", "1000"]).expect_clean()


def test_switch_in_the_file(user_world):
    user_world.write("unscathed.conf", "strict-temp\n")
    user_world.audit("touch", user_world.temp / "new").expect(ESCAPED)


def test_run_cannot_loosen_its_own_rules(world):
    world.audit(*sh("echo 'allow ~/' > unscathed.conf")).expect(ESCAPED)
    assert not world.path("unscathed.conf").exists()


def test_root_is_the_nearest_directory_with_git(user_world):
    def root_from(cwd, *options):
        return user_world.audit("true", cwd=cwd, options=options).inventory["root"]

    # In a worktree or a submodule, .git is a file.
    module = user_world.write("data/module/.git", "gitdir: elsewhere\n").parent
    assert root_from("data") == str(user_world.root)
    assert root_from(user_world.mkdir(module / "src")) == str(module)
    assert root_from("~/.app") == str(user_world.home / ".app")
    assert root_from(".", "--root", "data") == str(user_world.root / "data")
