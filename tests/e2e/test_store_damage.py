"""A fault in the store costs no more than what it hit, and restore never hides a loss."""
import os

import pytest
from arming import pretend_host
from watching import gc, kill_recorder, object_of, replay, restore, start_watch, watch
from world import OWN_ERROR, SETTINGS, python, sh

DIARY = "dear diary\n"


@pytest.fixture
def world(user_world):
    return user_world


def log_of(world, script):
    return world.store / "runs" / watch(world, *sh(script)).inventory["id"] / "history"


def cut(log):
    os.truncate(log, log.read_bytes().index(b"/.app/settings\t"))


def empty(log):
    os.truncate(log, 0)


def garble(log):
    log.write_bytes(log.read_bytes().replace(b"/.app/settings\tdel", b"/.app/set\njunk\tdel"))


def garble_start(log):
    log.write_bytes(b"X" + log.read_bytes()[1:])


DAMAGES = [cut, empty, garble, garble_start, os.unlink]
WRECK = "rm ~/diary; rm ~/.app/settings; rm ~/.app/cache/one"


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("has_inventory", [True, False])
def test_gc_spares_all_that_a_damaged_log_may_need(world, damage, has_inventory):
    log = log_of(world, WRECK)
    damage(log)
    if not has_inventory and log.exists():
        log.with_name("inventory.json").unlink()
    said = gc(world)
    assert log.parent.name in said.stdout + said.stderr
    assert object_of(world, SETTINGS.encode()).exists() and log.parent.exists()
    gc(world, "--older-than", "0").expect(0)
    assert os.listdir(world.store / "objects") == []


@pytest.mark.parametrize("damage, back", [
    (cut, ["diary"]), (garble, ["diary", "one"]), (garble_start, ["diary", "one", "settings"]),
    (empty, []), (os.unlink, []),
])
def test_what_is_intact_comes_back_and_the_status_tells_of_the_rest(world, damage, back):
    log = log_of(world, WRECK)
    damage(log)
    assert log.parent.name in restore(world, "--all").expect(OWN_ERROR).stderr
    assert sorted(p.name for p in world.home.rglob("*") if p.is_file() and p.name != "two") == back
    assert log.parent.name in world.unscathed("doctor", "--store").expect(OWN_ERROR).stdout


def test_only_a_file_from_before_the_damage_is_certain(world):
    garble(log_of(world, WRECK))
    restore(world, "~/diary").expect(0)
    restore(world, "~/.app/cache/one").expect(OWN_ERROR)
    assert world.path("~/.app/cache/one").exists()


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("is_older", [True, False])
def test_a_damaged_run_is_named_and_blocks_no_other(world, damage, is_older):
    scripts = ["rm ~/.app/cache/two", WRECK]
    logs = {script: log_of(world, script) for script in (scripts[::-1] if is_older else scripts)}
    damage(logs[WRECK])
    assert logs[WRECK].parent.name in restore(world, "~/.app/cache/two").expect(0).stderr
    assert world.path("~/.app/cache/two").read_text() == "2\n"
    world.unscathed("replay", "~/.app/cache/two").expect(0)


def test_a_damaged_copy_costs_only_its_file_and_nothing_is_removed(world):
    watch(world, *sh("mv ~/diary ~/moved; rm ~/.app/settings"))
    object_of(world, DIARY.encode()).write_text("rotten")
    said = world.unscathed("doctor", "--store", world.store).expect(OWN_ERROR).stdout
    assert f"{world.home}/diary can no longer be restored" in said and "settings" not in said
    assert "diary is damaged" in restore(world, "--all").expect(OWN_ERROR).stderr
    assert (world.settings.read_text(), world.path("~/moved").read_text()) == (SETTINGS, DIARY)


def test_a_sound_store_passes_with_a_killed_run(world):
    assert "0 runs checked" in world.unscathed("doctor", "--store").expect(0).stdout
    watch(world, *sh(WRECK))
    job = start_watch(world, *sh("rm ~/.app/cache/two; echo ready; read line"))
    job.read_line()
    kill_recorder(job)
    said = world.unscathed("doctor", "--store").expect(0).stdout
    assert "killed" in said and "2 runs checked, with 0 faults" in said


READ_ONLY = 'mount --bind -o ro "$XDG_STATE_HOME" "$XDG_STATE_HOME"'
FULL = ('cp -a "$XDG_STATE_HOME" ../copy; mount -t tmpfs -o size=256k none "$XDG_STATE_HOME";'
        'cp -a ../copy/. "$XDG_STATE_HOME"; cat /dev/zero 2> /dev/null > "$XDG_STATE_HOME/fill" || true')


@pytest.mark.parametrize("trouble", [READ_ONLY, FULL])
def test_a_store_that_cannot_be_written_still_restores(world, trouble):
    watch(world, *sh("rm ~/diary; echo new > ~/.app/settings; mkdir ~/made"))
    result = world.bare(*pretend_host(world, trouble), "unscathed", "restore", "--all").expect(0)
    assert "no undo" in result.stderr and "to undo" not in result.stdout
    assert (world.path("~/diary").read_text(), world.settings.read_text()) == (DIARY, SETTINGS)
    assert not world.path("~/made").exists()


@pytest.mark.parametrize("trouble", [READ_ONLY, FULL])
def test_later_work_is_never_overwritten_without_an_undo(world, trouble):
    watch(world, *sh("echo new > ~/diary"))
    world.write("~/diary", "later work")
    result = world.bare(*pretend_host(world, trouble), "unscathed", "restore", "--all", "--force")
    result.expect_refusal("record", "diary would be lost")
    assert world.path("~/diary").read_text() == "later work"


@pytest.mark.parametrize("name, is_in_all", [("~/diary", True), ("/dev/fd/3", False)])
def test_a_file_that_was_inherited_is_saved_too(world, name, is_in_all):
    inner = f"echo x > {name}"
    world.bare(*sh(f"exec unscathed watch -- sh -c '{inner}' 3>> ~/diary")).expect(0)
    restore(world, "--all").expect(0)
    assert (world.path("~/diary").read_text() == DIARY) == is_in_all
    restore(world, "~/diary").expect(0)
    assert world.path("~/diary").read_text() == DIARY


def test_a_tree_of_hard_links_is_searched_once(world):
    world.bare(*python("""
        for n in range(1500):
            os.makedirs(f"many/{n % 50}/{n % 3}", exist_ok=True)
            open(f"many/{n % 50}/{n % 3}/{n}", "w").write(str(n))
    """), cwd="~/").expect(0)
    world.prepare("cp -al ~/many ~/twin")
    rewrite = "for f in ~/many/*/*/*; do echo new > $f; done"
    trace = world.base / "results/trace"
    world.env["ASAN_OPTIONS"] += ":detect_leaks=0"
    world.bare("strace", "-o", trace, "-e", "trace=getdents64", "unscathed", "watch", "-q", "--",
               *sh(rewrite + "; rm -r ~/many")).expect(0)
    assert len(trace.read_text().splitlines()) < 20_000
    restore(world, "--all").expect(0)
    files = [*world.home.glob("many/*/*/*"), *world.home.glob("twin/*/*/*")]
    assert len(files) == 3000
    assert all(path.read_text() == path.name and path.stat().st_nlink == 2 for path in files)
    world.audit(*sh(rewrite), options=["--allow", "~/many", "--allow", "~/twin"]).expect_clean()


def test_a_name_that_was_never_found_is_not_called_restored(world):
    world.prepare("mkdir ~/hidden; ln ~/diary ~/hidden/twin")
    hide = pretend_host(world, "mount -t tmpfs none ~/hidden")
    world.bare(*hide, "unscathed", "watch", "--", *sh("echo new > ~/diary; rm ~/diary")).expect(0)
    assert "hard link" in restore(world, "--all").expect(OWN_ERROR).stderr
    assert world.path("~/diary").read_text() == DIARY


@pytest.mark.parametrize("ending", ["", "os.unlink(path)"])
def test_a_file_that_is_reopened_is_not_stored_each_time(world, ending):
    world.write("~/db", bytes(1 << 20))
    watch(world, *python(f"""
        path = os.path.expanduser("~/db")
        for n in range(1, 201):
            with open(path, "r+b") as file:
                file.write(bytes([n]))
        {ending}
    """)).expect(0)
    assert sum(path.stat().st_size for path in world.store.glob("objects/*")) < 26 << 20
    for version, first in (0, 0), (200, 200):
        restore(world, "--at", str(version), "--to", f"out/{version}", "~/db").expect(0)
        assert world.path(f"out/{version}").read_bytes() == bytes([first]) + bytes((1 << 20) - 1)
    assert len(replay(world, "~/db")["versions"]) == 201 + bool(ending)
    world.unscathed("replay", "~/db").expect(0)
