"""A file's story."""
import json
import os

import pytest
from arming import arm, as_test, changes
from watching import contents, kill_recorder, object_of, replay, restore, start_watch, watch
from world import ESCAPED, SETTINGS, python, sh

WRECK = """
    cd ~/.app; echo x > settings; rmdir settings; ln -s diary settings
    echo y > new; mv new settings; chmod 600 settings; rm settings"""


@pytest.mark.parametrize("record", [watch, arm])
def test_each_call_that_succeeds_leaves_a_version(world, record):
    record(world, *sh(WRECK)).expect(0)
    versions = replay(world, world.settings)["versions"]
    assert [(v["op"], v["argv"][0]) for v in versions[1:]] == [
        ("write", "sh"), ("rename-to", "mv"), ("chmod", "chmod"), ("delete", "rm")
    ]
    assert contents(world, world.settings) == [SETTINGS, "x\n", "y\n", "y\n", None]
    text = world.unscathed("replay", world.settings).expect(0).stdout
    for words in "| -colour = true", "| +x", "renamed from ~/.app/new", "written  sh", "was 0644":
        assert words in text
    assert ("would have happened" in text) == (record is arm)
    assert ("unscathed restore" in text) == (record is watch)


def test_version_names_its_test_and_call(user_world):
    watch(user_world, *as_test("test_cut", "os.truncate('data/table.csv', 2)")).expect(0)
    version = replay(user_world, "data/table.csv")["versions"][1]
    assert (version["test"], version["syscall"]) == ("test_cut", "truncate")
    assert "test     test_cut" in user_world.unscathed("replay", "data/table.csv").stdout


def test_write_through_another_name_is_in_the_story(user_world):
    watch(user_world, *sh('ln ~/diary "$TMPDIR/l"; echo x > "$TMPDIR/l"')).expect(0)
    assert contents(user_world, "~/diary") == ["dear diary\n", "dear diary\n", "x\n"]
    assert "write through " in user_world.unscathed("replay", "~/diary").stdout


def test_binary_file_shows_size_and_hash(user_world):
    watch(user_world, *sh(r"printf 'a\0b' > ~/diary")).expect(0)
    text = user_world.unscathed("replay", "~/diary").expect(0).stdout
    assert "3 bytes, sha256 " + object_of(user_world, b"a\0b").name + ", binary" in text
    assert user_world.unscathed("replay", "--at", "1", "~/diary").stdout == "a\0b"


def test_hostile_text_stays_text(user_world):
    name = b"data/\x1b[2J\n::error\xff\t\\"
    code = f"open({name!r}, 'w').write('\\x1b[2J\\n::error::x\\r\\n')"
    watch(user_world, *as_test("\x1b[2J\n::error", code)).expect(0)
    for path in name, "data":
        text = user_world.unscathed("replay", path).expect(0).stdout
        assert "error" in text and "\x1b" not in text and "\r" not in text
        assert not any(line.lstrip().startswith("::") for line in text.splitlines())
    assert "path_base64" in replay(user_world, name)


def test_directory_lists_what_was_lost_below_it(user_world):
    watch(user_world, *sh("rm -r ~/.app/cache; : >> ~/.app/settings; rm ~/diary")).expect(0)
    below = replay(user_world, "~/.app/")["below"]
    assert [(os.path.basename(c["path"]), c["change"], c["argv"][0]) for c in below] == [
        (name, "deleted", "rm") for name in ("cache", "one", "two")
    ]
    assert "deleted  ~/.app/cache/one" in user_world.unscathed("replay", "~/.app").stdout


def test_audit_lists_the_attempts_even_from_a_file_alone(user_world):
    result = user_world.audit(*sh("rm -f ~/diary; echo x > ~/diary; rm -r data")).expect(ESCAPED)
    file = user_world.write("../kept.json", json.dumps({**result.inventory, "id": "elsewhere"}))
    for options in (), ("--from", file):
        attempts = replay(user_world, "~/diary", *options)["attempts"]
        assert [(a["op"], a["outcome"], a["argv"][0]) for a in attempts] == [
            ("delete", "blocked", "rm"), ("write", "blocked", "sh")
        ]
    assert "delete blocked" in user_world.unscathed("replay", "~/diary").stdout
    user_world.unscathed("replay", "--at", "0", "~/diary").expect_refusal("usage", "no versions")


def test_default_is_the_newest_run_that_touched_the_path(user_world):
    scripts = "echo 1 > ~/diary", "echo 2 > ~/diary", "rm data/table.csv"
    ids = [watch(user_world, *sh(script)).inventory["id"] for script in scripts]
    restore(user_world, "--from", ids[1], "~/diary").expect(0)
    assert replay(user_world, "~/diary")["run"] == ids[1]
    assert replay(user_world, "~/diary", "--from", ids[0])["run"] == ids[0]
    user_world.unscathed("replay", "--from", ids[2], "~/diary").expect_refusal("usage", "diary")


def test_path_may_lead_through_links(user_world):
    user_world.prepare("ln -s .app ~/dots; ln -s dots/settings ~/rc")
    watch(user_world, *sh("echo x > ~/rc")).expect(0)
    for path in "~/rc", "~/dots/settings", "../home/dots/cache/../settings":
        assert replay(user_world, path)["path"] == str(user_world.settings)


def test_killed_recorder_leaves_the_last_version_unknown(world):
    job = start_watch(world, *sh("echo 1 > ~/diary; echo 2 > ~/diary; echo; read x"))
    job.read_line()
    kill_recorder(job)
    (history,) = world.store.glob("runs/*/history")
    history.write_bytes(history.read_bytes() + b"step\t/cut off")
    assert contents(world, "~/diary") == ["dear diary\n", "1\n", None]
    assert "cut off" in world.unscathed("replay", "~/diary").expect(0).stdout
    world.unscathed("replay", "--at", "2", "~/diary").expect_refusal("usage", "not known")


def test_arm_keeps_only_the_hash_of_a_big_file(user_world):
    arm(user_world, *python("open('data/table.csv', 'w').write('x' * 2**21)")).expect(0)
    version = replay(user_world, "data/table.csv")["versions"][1]
    assert version["state"]["sha256"] == object_of(user_world, b"x" * 2**21).name
    user_world.unscathed("replay", "--at", "1", "data/table.csv").expect_refusal("not saved")


def test_arm_lists_changes_without_a_store(user_world):
    result = arm(user_world, *sh("rm ~/diary"), options=["--store", user_world.home / "diary/s"])
    assert changes(result.expect(0)) == {str(user_world.home / "diary"): "deleted"}


@pytest.mark.parametrize(
    "arguments, words",
    [
        ((), "one path"),
        (("",), "one path"),
        (("~/.app/settings",), "settings"),
        (("--at", "2", "~/diary"), "0 to 1"),
        (("--at", "-1", "~/diary"), "--at"),
        (("--at", "1", "~/diary"), "absent"),
        (("--at", "0", "--json", "~/diary"), "--json"),
        (("--from", "../nonsense", "~/diary"), "nonsense"),
    ],
)
def test_bad_request_is_refused(user_world, arguments, words):
    watch(user_world, *sh("rm ~/diary")).expect(0)
    user_world.unscathed("replay", *arguments).expect_refusal("usage", words)
