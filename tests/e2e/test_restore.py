"""Getting files back."""
import os
import shlex
import subprocess

import pytest
from arming import arm
from watching import kill_recorder, object_of, portrait, restore, start_watch, undo, watch
from world import OWN_ERROR, SETTINGS, python, sh


def test_one_file_comes_back_with_its_parents_and_nothing_else(world):
    world.prepare("chmod 750 ~/.app")
    watch(world, *sh("rm -r ~/.app ~/diary")).expect(0)
    restore(world, world.settings).expect(0)
    assert (world.settings.read_text(), world.settings.parent.stat().st_mode) == (SETTINGS, 0o40750)
    assert sorted(os.listdir(world.home)) == [".app", "empty"]
    assert os.listdir(world.settings.parent) == ["settings"]


def test_tree_comes_back_without_what_the_run_made_in_it(world):
    before = portrait(world)
    script = "cd ~/.app; rm -r cache; mkdir -p new/deep; touch new/deep/f"
    watch(world, *sh(script)).expect(0)
    restore(world, "~/.app").expect(0)
    assert portrait(world) == before
    assert "nothing to restore" in restore(world, "~/.app").expect(0).stdout


def test_metadata_comes_back(world):
    setup = """
        os.setxattr("data/table.csv", "user.kept", b"\\0\\n"); os.setxattr("data", "user.d", b"")
        os.utime("data/table.csv", ns=(1, 123456789012))
        if os.geteuid() == 0: os.chown("data/table.csv", 12, 34)
        os.chmod("data/table.csv", 0o4444)"""
    world.bare(*python(setup)).expect(0)
    undo(world, "rm", "-rf", "data")
    undo(world, *python("os.removexattr('data', 'user.d'); os.setxattr('data', 'user.e', b'1')"))


def test_file_is_replaced_and_not_rewritten(user_world):
    watch(user_world, *sh("echo x > ~/diary")).expect(0)
    with open(user_world.home / "diary") as reader:
        restore(user_world, "~/diary").expect(0)
        assert reader.read() == "x\n"


@pytest.mark.parametrize("target", ["--all", "~/.app/settings"])
@pytest.mark.parametrize("plant", ["ln -s ../../bait/settings ~/.app/settings", "ln -s ../bait ~/.app"])
def test_planted_symlink_is_not_followed(world, plant, target):
    bait = world.write("../bait/settings", "bait")
    watch(world, *sh(f"rm -r {plant.split()[-1]}; {plant}")).expect(0)
    restore(world, target).expect(0)
    assert (bait.read_text(), os.listdir(bait.parent)) == ("bait", ["settings"])
    assert world.settings.resolve() == world.settings and world.settings.read_text() == SETTINGS


def test_symlink_planted_later_is_not_followed_either(world):
    watch(world, *sh("rm ~/.app/settings")).expect(0)
    world.prepare("mv ~/.app ~/moved; ln -s moved ~/.app")
    restore(world, "--all", "--force").expect_refusal("usage", "symlink")
    assert not world.path("~/moved/settings").exists()


@pytest.mark.parametrize("later", ["echo mine > ~/diary", "sleep 0.05; echo mine > ~/new/mine"])
def test_later_work_needs_force_and_the_restore_can_be_undone(world, later):
    before = portrait(world)
    watch(world, *sh("echo x > ~/diary; mkdir ~/new; rm data/table.csv")).expect(0)
    world.prepare(later)
    with_work = portrait(world)
    restore(world, "--all").expect_refusal("usage", later.split("~")[1], "--force")
    assert portrait(world) == with_work
    way_back = restore(world, "--all", "--force").expect(0).stdout.split("to undo: ")[1]
    assert portrait(world) == before
    world.bare(*shlex.split(way_back)).expect(0)
    assert portrait(world) == with_work


def test_later_work_on_a_file_that_the_run_only_opened_is_left_alone(user_world):
    watch(user_world, *sh(": >> ~/diary")).expect(0)
    user_world.write("~/diary", "mine")
    restore(user_world, "--all", "--force").expect(0)
    assert user_world.path("~/diary").read_text() == "mine"


def test_cache_in_a_directory_that_the_run_made_is_no_later_work(user_world):
    before = portrait(user_world)
    watch(user_world, *sh("mkdir -p new/__pycache__; touch new/__pycache__/m.pyc")).expect(0)
    restore(user_world, "--all").expect(0)
    assert portrait(user_world) == before


def test_killed_run_needs_force_only_to_overwrite(world):
    job = start_watch(world, *sh("rm -r data; echo x > ~/diary; echo; read x"))
    job.read_line()
    kill_recorder(job)
    restore(world, "data").expect(0)
    assert world.path("data/table.csv").exists()
    restore(world, "~/diary").expect_refusal("usage", "cut off", "--force")


def test_dry_run_changes_nothing(world):
    watch(world, *sh("rm ~/diary; touch ~/new")).expect(0)
    wreck, runs = portrait(world), os.listdir(world.store / "runs")
    lines = restore(world, "--all", "--dry-run").expect(0).stdout.splitlines()
    assert [line.split() for line in lines] == [["would", "restore", "~/diary"], ["would", "remove", "~/new"]]
    assert (portrait(world), os.listdir(world.store / "runs")) == (wreck, runs)


def test_any_version_can_be_put_in_place_or_elsewhere(user_world):
    watch(user_world, *sh("echo 1 > ~/diary; echo 2 > ~/diary; rm -r ~/.app")).expect(0)
    for arguments, path, text in [
        (("--at", "1", "--to", "new/copy", "~/diary"), "new/copy", "1\n"),
        (("--to", "out", "~/diary"), "out/diary", "dear diary\n"),
        (("--to", "app", "~/.app"), "app/cache/two", "2\n"),
        (("--at", "1", "~/diary"), "~/diary", "1\n"),
        (("~/diary",), "~/diary", "dear diary\n"),
    ]:
        restore(user_world, *arguments).expect(0)
        assert user_world.path(path).read_text() == text
    assert not user_world.settings.exists()
    restore(user_world, "--to", "new/copy", "~/diary").expect_refusal("usage", "already", "--force")


def test_copy_is_not_linked_to_the_original(user_world):
    user_world.prepare("ln ~/diary data/twin")
    watch(user_world, *sh("rm ~/diary")).expect(0)
    restore(user_world, "--to", "copy", "~/diary").expect(0)
    assert user_world.path("copy").stat().st_nlink == 1


@pytest.mark.parametrize("harm, words", [(lambda p: p.write_text("3\n"), "damaged"), (os.unlink, "missing")])
def test_one_bad_copy_is_named_and_the_rest_is_done(user_world, harm, words):
    watch(user_world, *sh("rm -r ~/.app")).expect(0)
    harm(object_of(user_world, b"2\n"))
    restore(user_world, "~/.app/cache/two").expect_refusal("cache/two", words, "nothing was changed")
    assert not user_world.path("~/.app").exists()
    assert f"cache/two is {words}" in restore(user_world, "--all").expect(OWN_ERROR).stderr
    assert os.listdir(user_world.path("~/.app/cache")) == ["one"]


@pytest.mark.parametrize("old, new, words", [(b"/diary", b"/../x", "damaged"), (b"history\t2", b"history\t3", "newer")])
def test_bad_history_is_refused(user_world, old, new, words):
    run = watch(user_world, *sh("rm ~/diary")).inventory["id"]
    history = user_world.store / "runs" / run / "history"
    history.write_bytes(history.read_bytes().replace(old, new))
    for options in ("--from", run), ():
        restore(user_world, *options, "--all").expect_refusal(words)


def test_what_cannot_be_put_back_is_named_and_the_rest_is_done(user_world):
    if not user_world.account:
        pytest.skip("it takes root to give a directory away")
    watch(user_world, *sh("rm ~/diary data/table.csv")).expect(0)
    os.chown(user_world.home, 0, 0)
    restore(user_world, "--all").expect_refusal("~/diary: Permission denied", "1 of 2")
    assert user_world.path("data/table.csv").exists()


def give_away(world, owners):
    """`owners` has, for each path, what chown(1) takes."""
    if not world.account:
        pytest.skip("it takes root to give a file away")
    for path, owner in owners.items():
        subprocess.run(["chown", owner, world.path(path)], check=True, timeout=30)


@pytest.mark.parametrize("owners", [{"data/table.csv": ":0"}, {"data": "0:0"}])
@pytest.mark.parametrize("first", ["", "rm ~/twin;"])
def test_own_file_that_cannot_be_replaced_is_rewritten(user_world, owners, first):
    user_world.prepare("ln data/table.csv ~/twin" if first else "")
    give_away(user_world, owners)
    undo(user_world, *sh(first + "echo x >> data/table.csv"))


@pytest.mark.parametrize("directory, mode", [("nobody", 0o755), ("0", 0o755), ("0", 0o1777)])
def test_file_of_another_user_is_rewritten_and_lacks_only_its_time(user_world, directory, mode):
    file = user_world.write("data/shared", "old", 0o666)
    give_away(user_world, {"data/shared": "0:0", "data": directory})
    file.parent.chmod(mode)
    watch(user_world, *sh("echo x >> data/shared")).expect(0)
    restore(user_world, "--all").expect_refusal("shared is back, but its modification time cannot")
    assert (file.read_text(), file.stat().st_uid, file.stat().st_gid) == ("old", 0, 0)


@pytest.mark.parametrize("owner, words", [("0", "owner"), (":0", "group"), ("0:0", "owner and group")])
def test_owner_that_cannot_be_set_is_named(user_world, owner, words):
    user_world.prepare("ln ~/diary ~/twin")
    give_away(user_world, {"~/diary": owner})
    watch(user_world, *sh("rm -f ~/diary ~/twin")).expect(0)
    restore(user_world, "--all").expect_refusal(f"~/diary is back, but its {words} cannot be set")
    assert user_world.path("~/diary").read_text() == "dear diary\n"
    assert user_world.path("~/diary").samefile(user_world.path("~/twin"))


@pytest.mark.parametrize(
    "script",
    ["mv ~/.app/cache ~/.app/moved", "mv ~/.app ~/moved; echo x > ~/moved/settings", "mv ~/diary ~/link data"],
)
def test_what_was_renamed_is_renamed_back_and_so_keeps_its_owner(user_world, script):
    user_world.prepare("ln -s diary ~/link")
    give_away(user_world, dict.fromkeys(["~/.app/cache", "~/.app/cache/one", "~/diary"], "0:0"))
    os.lchown(user_world.home / "link", 0, 0)
    undo(user_world, *sh(script))


def test_renaming_back_brings_along_nothing_new(user_world):
    undo(user_world, *sh("mv ~/.app ~/moved; touch ~/moved/cache/new"))


def test_it_does_not_guess_between_runs_and_ignores_the_arm(user_world):
    first, second = (watch(user_world, *sh(f"echo {n} > ~/diary")).inventory["id"] for n in "12")
    arm(user_world, *sh("rm ~/diary")).expect(0)
    restore(user_world, "~/diary").expect_refusal("usage", "--from", first, second)
    restore(user_world, "--all").expect(0)
    assert user_world.path("~/diary").read_text() == "1\n"
    restore(user_world, "--from", first, "~/diary").expect(0)
    assert user_world.path("~/diary").read_text() == "dear diary\n"


@pytest.mark.parametrize(
    "arguments, words",
    [
        ((), "--all"),
        (("--all", "data"), "--all"),
        (("--all", "--at", "1"), "one path"),
        (("",), "empty"),
        (("~/diary",), "diary"),
        (("data", "~/diary"), "diary"),
        (("--at", "1", "data"), "versions of its own"),
        (("--at", "1", "--to", "copy", "data/table.csv"), "nothing at"),
    ],
)
def test_bad_request_is_refused(user_world, arguments, words):
    watch(user_world, "rm", "-r", "data").expect(0)
    restore(user_world, *arguments).expect_refusal("usage", words)
    assert not user_world.path("data").exists()
