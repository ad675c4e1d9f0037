"""What one run leaves in a shared temp directory is the next one's, and nobody else's file is."""
import os

import pytest
from arming import MODES, run_in
from world import ESCAPED, PYTHON, sh

SUITE = """
echo x > fixed.db; echo x >> fixed.log
echo x > "$TMPDIR/draft"; mv "$TMPDIR/draft" moved
mkdir -p cache/a/b; echo x > cache/a/b/f; ln -sfn a cache/current; chmod 700 cache
rm -rf cache/old cache/missing; mv cache/a cache/old; echo y >> cache/old/b/f; ln cache/old/b/f cache/old/g
mkdir -p "$TMPDIR/new/in"; echo x > "$TMPDIR/new/in/f"
if [ -e built ]; then echo y > built/in/f; rm -r built; rm -f built; fi; mv "$TMPDIR/new" built
"""
TREE = "mkdir -p tree/in; echo ours > tree/ours; echo ours > tree/in/f"


def in_temp(world, script):
    return "sh", "-ec", f"cd {world.temp}\n{script}"


def leftovers(result):
    return sorted(left["target"] for left in result.inventory["leftovers"])


def test_suite_passes_again_and_again_in_every_mode(world):
    first = world.audit(*in_temp(world, SUITE)).expect_clean()
    assert len(leftovers(first)) == 5
    for mode in *MODES, "audit":
        again = run_in(world, mode, *in_temp(world, SUITE)).expect_clean()
        assert leftovers(again) == leftovers(first)


def test_pytest_prunes_the_directories_of_earlier_runs(user_world):
    user_world.write("test_it.py", "def test_it(tmp_path): (tmp_path / 'f').write_text('x')")
    user_world.env.update(PYTEST_DEBUG_TEMPROOT=str(user_world.temp), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    for _ in range(4):
        user_world.audit(PYTHON, "-m", "pytest", "-q").expect_clean()
    (top,) = user_world.temp.iterdir()
    assert sorted(os.listdir(top)) == ["pytest-1", "pytest-2", "pytest-3", "pytest-current"]


@pytest.mark.parametrize(
    "meddling",
    [
        "echo mine > f",
        "rm f; echo mine > f",
        "cp -a f copy; mv copy f",
        "touch -r f time; echo mine > f; touch -r time f",
        "chmod 600 f",
    ],
)
def test_file_that_someone_changed_or_replaced_is_protected(user_world, meddling):
    suite = in_temp(user_world, "echo ours > f")
    user_world.audit(*suite).expect_clean()
    user_world.bare(*in_temp(user_world, meddling)).expect(0)
    for _ in range(2):
        assert user_world.audit(*suite).escapes == {("write", f"{user_world.temp}/f")}


@pytest.mark.parametrize("mode", MODES)
def test_only_the_runs_own_files_in_a_left_tree_are_free(user_world, mode):
    world, tree = user_world, user_world.temp / "tree"
    world.audit(*in_temp(world, TREE)).expect_clean()
    world.prepare(f"cd {tree}; echo mine > added; echo mine > in/f; mkdir theirs")
    # A run in between does not make them its own.
    world.audit(*in_temp(world, "echo x > tree/ours; echo x > tree/new")).expect_clean()
    script = f"cd {tree}; rm ours new added in/f; mkdir in/new theirs/new"
    assert run_in(world, mode, *sh(script)).expect(ESCAPED).escapes == {
        ("delete", f"{tree}/added"),
        ("delete", f"{tree}/in/f"),
        ("mkdir", f"{tree}/theirs/new"),
    }


def test_left_tree_cannot_be_moved_with_someones_file_in_it(user_world):
    user_world.audit(*in_temp(user_world, TREE)).expect_clean()
    theirs = user_world.write(user_world.temp / "tree/in/theirs")
    user_world.audit(*in_temp(user_world, "mv tree $TMPDIR")).expect(ESCAPED)
    assert theirs.exists()


def test_directory_that_took_the_name_is_protected(user_world):
    user_world.audit(*in_temp(user_world, "mkdir tree")).expect_clean()
    user_world.bare(*in_temp(user_world, "rmdir tree; mkdir tree")).expect(0)
    user_world.audit(*in_temp(user_world, "touch tree/f")).expect(ESCAPED)


def test_file_that_someone_added_during_the_run_is_not_left_by_it(user_world):
    job = user_world.start_audit(*in_temp(user_world, f"{TREE}; echo ready; read line"))
    assert job.read_line() == "ready"
    theirs = user_world.write(user_world.temp / "tree/theirs")
    job.finish(b"\n").expect_clean()
    result = user_world.audit(*in_temp(user_world, "rm -r tree"))
    assert ("delete", str(theirs)) in result.escapes
    assert os.listdir(theirs.parent) == ["theirs"]


def test_what_watch_let_a_run_take_or_overwrite_stays_protected(user_world):
    user_world.write(user_world.temp / "theirs")
    run_in(user_world, "watch", *in_temp(user_world, "mv ~/diary .; date > theirs")).expect(ESCAPED)
    assert len(user_world.audit(*in_temp(user_world, "rm diary theirs")).escapes) == 2


def test_checkout_that_a_run_made_is_protected(user_world):
    user_world.audit(*in_temp(user_world, TREE)).expect_clean()
    user_world.audit("rm", "ours", cwd=user_world.temp / "tree").expect(ESCAPED)


@pytest.mark.parametrize("option", ["--strict-temp", "--deny={}/tree"])
def test_rules_beat_a_leftover(user_world, option):
    user_world.audit(*in_temp(user_world, TREE)).expect_clean()
    options = [option.format(user_world.temp)]
    user_world.audit(*in_temp(user_world, "rm tree/ours"), options=options).expect(ESCAPED)


def test_run_may_use_the_files_of_one_that_is_still_going(user_world):
    suite = in_temp(user_world, TREE)
    job = user_world.start_audit(*in_temp(user_world, f"{TREE}; echo ready; read line; {TREE}"))
    assert job.read_line() == "ready"
    for mode in MODES:
        run_in(user_world, mode, *suite).expect_clean()
    job.finish(b"\n").expect_clean()
    user_world.audit(*suite).expect_clean()


def test_runs_side_by_side_all_pass(user_world):
    step = "mkdir -p d; echo x >> f; echo x > d/$$; mv d/$$ d/f; echo x >> d/g; rm -f d/g"
    suite = in_temp(user_world, f"for i in $(seq 15); do {step}; done")
    for _ in range(2):
        for job in [user_world.start_audit(*suite) for _ in range(4)]:
            job.finish().expect_clean()


def test_claims_of_a_killed_run_count_for_nothing(user_world):
    job = user_world.start_audit(*in_temp(user_world, "echo x > f; echo ready; read line"))
    assert job.read_line() == "ready"
    job.end()
    user_world.write(user_world.temp / "f", "mine")
    user_world.audit(*in_temp(user_world, "rm f")).expect(ESCAPED)
    assert os.listdir(user_world.store / "left/claims") == []


@pytest.mark.parametrize("damage", [b"", b"\0\0x", b"\xff" * 5000])
def test_damaged_list_protects(user_world, damage):
    user_world.audit(*in_temp(user_world, "echo x > f")).expect_clean()
    (listed,) = (path for path in (user_world.store / "left").iterdir() if path.is_file())
    listed.write_bytes(damage)
    user_world.audit(*in_temp(user_world, "rm f")).expect(ESCAPED)


def test_notes_are_made_only_for_leftovers_and_go_with_them(user_world):
    user_world.audit(*sh('touch "$TMPDIR/f"')).expect_clean()
    assert not (user_world.store / "left").exists()
    user_world.audit(*in_temp(user_world, "touch kept gone brief; rm brief")).expect_clean()
    (user_world.temp / "gone").unlink()
    user_world.unscathed("gc").expect(0)
    assert sum(path.is_file() for path in (user_world.store / "left").rglob("*")) == 1
    user_world.audit(*in_temp(user_world, "rm kept")).expect_clean()
