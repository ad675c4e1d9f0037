"""An allowed name and a protected one that were already the same file when the run began."""
import arming
import pytest
from arming import pretend_host
from watching import portrait, restore, watch
from world import ESCAPED, GAP, SETTINGS, python, sh

ALLOW = "--allow", "out/"
CHANGES = {
    "write": "open('out/link', 'w')",
    "truncate": "os.truncate('out/link', 0)",
    "chmod": "os.fchmod(os.open('out/link', os.O_RDONLY), 0)",
    "times": "os.utime('out/link', (1, 1))",
}


def linked(world, name="out/link"):
    world.prepare(f"mkdir -p $(dirname {name}) && ln ~/.app/settings {name}")
    return world


@pytest.mark.parametrize("op", CHANGES)
def test_a_change_through_the_allowed_name_is_an_escape_of_the_protected_one(world, op):
    before = linked(world).snapshot()
    result = world.audit(*python(CHANGES[op]), options=ALLOW).expect(ESCAPED)
    assert result.escapes == {(op, str(world.settings))}
    assert world.snapshot() == before


def test_the_report_names_the_link_and_its_accept_line_works(world):
    write = sh("echo x > out/link")
    report = linked(world).audit(*write, options=ALLOW).stderr
    assert f"through its hard link {world.path('out/link')}" in report
    assert "allow ~/.app/settings" in report
    world.audit(*write, options=(*ALLOW, "--allow", "~/.app/settings")).expect_clean()
    assert world.settings.read_text() == "x\n"


@pytest.mark.parametrize(
    "script",
    [
        "mv out/link out/moved; echo x > out/moved",
        "ln out/link out/third; rm out/link; echo x > out/third",
        'mv out/link "$TMPDIR"; echo x > "$TMPDIR/link"',
    ],
)
def test_a_new_name_for_the_link_gains_nothing(world, script):
    result = linked(world).audit(*sh(script), options=ALLOW).expect(ESCAPED)
    assert result.escapes == {("write", str(world.settings))}
    assert world.settings.read_text() == SETTINGS


def test_the_allowed_name_may_be_replaced(world):
    linked(world).audit(*sh("rm out/link; echo x > out/link"), options=ALLOW).expect_clean()
    assert world.settings.read_text() == SETTINGS


def test_links_between_allowed_names_are_no_escape(world):
    world.prepare("mkdir out/deps; echo old > out/deps/program; ln out/deps/program out/program")
    world.audit(*sh("echo new > out/program"), options=ALLOW).expect_clean()
    assert world.path("out/deps/program").read_text() == "new\n"


def test_links_that_the_run_made_need_not_be_found(world):
    script = "mkdir out/shut; : > out/a; ln out/a out/shut/b; chmod 0 out/shut; echo x > out/a"
    world.audit(*sh(script), options=ALLOW).expect_clean()


@pytest.mark.parametrize("shadow", ["overlay", "redirect"])
def test_the_arm_calls_it_an_escape_too(world, shadow, monkeypatch):
    monkeypatch.setattr(arming, "SHADOW", shadow)
    result = arming.arm(linked(world), *sh("echo x > out/link"), options=(*ALLOW, "--check"))
    assert result.expect(ESCAPED).escapes == {("write", str(world.settings))}
    assert arming.changes(result) == {str(world.settings): "modified"}


def test_watch_saves_what_is_changed_through_a_cache(world):
    before = portrait(linked(world, ".pytest_cache/link"))
    result = watch(world, *sh("echo x > .pytest_cache/link")).expect(0)
    assert result.escapes == {("write", str(world.settings))}
    restore(world, "--all").expect(0)
    assert portrait(world) == before


def out_of_reach(world):
    """A search stays within its mount, and out/ becomes one."""
    return pretend_host(linked(world), "mount --bind out out")


def test_a_write_is_refused_as_a_gap_if_a_name_cannot_be_found(world):
    within = out_of_reach(world)
    result = arming.run(world, "audit", *sh("echo x > out/link"), options=ALLOW, within=within)
    (gap,) = result.expect(GAP).inventory["gaps"]
    assert gap["kind"] == "unresolved-path"
    assert str(world.path("out/link")) in gap["detail"]
    assert world.settings.read_text() == SETTINGS


@pytest.mark.parametrize("mode", ["audit", "arm"])
def test_a_new_mode_is_a_gap_too(world, mode):
    options = *ALLOW, "--check"
    result = arming.run(world, mode, "chmod", "+x", "out/link", options=options, within=out_of_reach(world))
    assert "unresolved-path" in {gap["kind"] for gap in result.expect(GAP).inventory["gaps"]}


def test_a_name_that_an_image_layer_deleted_is_not_missed(world):
    world.prepare("mkdir lower upper work; echo old > lower/a; ln lower/a lower/b")
    layers = "mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work,userxattr none out"
    within = pretend_host(world, f"{layers}; mknod upper/b c 0 0; test $(stat -c %h out/a) = 2")
    arming.run(world, "audit", *sh("echo x > out/a"), options=ALLOW, within=within).expect_clean()


def test_the_search_leaves_closed_directories_alone(user_world):
    linked(user_world).prepare("chmod 0 ~/.app")
    changed = user_world.path("~/.app").stat().st_ctime_ns
    user_world.audit(*sh("echo x > out/link"), options=ALLOW).expect(GAP)
    assert user_world.path("~/.app").stat().st_ctime_ns == changed
