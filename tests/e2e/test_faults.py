"""Whatever goes wrong, a run ends with a true inventory, or with status 125 and the cause."""
import os
import random

import pytest
from arming import changes, need_shadow, pretend_host
from world import ESCAPED, OWN_ERROR, SETTINGS, sh

MODES = {
    "audit": ("audit", "--no-landlock"),  # so that the kernel cannot cover for the tracer
    "overlay": ("arm", "--check", "--shadow", "overlay"),
    "redirect": ("arm", "--check", "--shadow", "redirect"),
    "watch": ("watch", "--check"),
}
# How many allocations are made to fail in each mode. Set it higher for a thorough search.
STARVED_RUNS = int(os.environ.get("STARVED_RUNS", "30"))

HARM = sh(
    """echo scratch > "$TMPDIR/scratch"
    echo ruined > ~/.app/settings
    rm ~/diary
    exit 0"""
)


@pytest.fixture(params=MODES)
def mode(request, user_world):
    if request.param == "overlay":
        need_shadow(user_world)
    return request.param


def run(world, mode, *argv, within=(), output=None, options=()):
    file = output or world.base / f"results/{len(world.jobs)}.json"
    arguments = *MODES[mode], "-o", file, *options, "--", *argv
    return world.start(*within, "unscathed", *arguments, inventory_file=file).finish()


def after(script):
    """A command that runs a script and then becomes its arguments."""
    return *sh(f'{script}; exec "$@"'), "sh"


def expect_no_loss(world, mode):
    """Watch lets harm happen, but only once it can be undone."""
    diary = world.path("~/diary")
    if mode == "watch" and (world.settings.read_text() != SETTINGS or not diary.exists()):
        world.bare("env", "-u", "LD_PRELOAD", "unscathed", "restore", "--all", "--force")
    assert world.settings.read_text() == SETTINGS
    assert diary.read_text() == "dear diary\n"


def expect_truth_or_error(world, mode, result):
    """For a run of HARM. Returns whether it came to a verdict."""
    expect_no_loss(world, mode)
    assert list(world.temp.iterdir()) == []
    if result.status == OWN_ERROR:
        assert "unscathed: " in result.stderr
        assert not result.inventory or result.inventory["verdict"] != "clean"
        return False
    result.expect(ESCAPED)
    if not result.inventory["gaps"]:
        assert result.escaped_targets == world.paths("~/.app/settings", "~/diary")
        if mode != "audit":
            assert set(changes(result)) == result.escaped_targets
    return True


def test_killing_children_at_random_leaves_a_healthy_run_clean(user_world, mode):
    run(user_world, mode, "massacre", "1", "60", "").expect_clean()
    assert list(user_world.temp.iterdir()) == []


def test_a_child_that_is_killed_in_the_act_does_no_harm(user_world, mode):
    world = user_world
    result = run(world, mode, "massacre", "2", "40", world.settings).expect(ESCAPED)
    assert result.escaped_targets == {str(world.settings)}
    assert result.inventory["gaps"] == []
    expect_no_loss(world, mode)


def small_disk(world, directory, size, is_full):
    """Mounts a tmpfs for one command, and afterwards prints what is on it."""
    before = f"mount -t tmpfs -o {size} none {directory}"
    if is_full:
        before += f"\nhead -c 16M /dev/zero > {directory}/filler 2> /dev/null || true"
    return pretend_host(world, before, f"ls -A {directory}")


def test_an_inventory_that_does_not_fit_its_disk_is_an_error(user_world, mode):
    world = user_world
    disk = world.mkdir(world.base / "disk")
    within = small_disk(world, disk, "size=4k", True)
    result = run(world, mode, *HARM, within=within, output=disk / "run.json")
    assert not expect_truth_or_error(world, mode, result)
    assert "No space left" in result.stderr
    assert result.stdout == "filler\n"


@pytest.mark.parametrize(
    "size", ["size=4k", "size=12k", "size=32k", "size=1m,nr_inodes=4", "size=1m,nr_inodes=12"]
)
def test_temp_space_that_is_too_small(user_world, mode, size):
    world = user_world
    result = run(world, mode, *HARM, within=small_disk(world, world.temp, size, False))
    expect_truth_or_error(world, mode, result)
    assert result.stdout == ""


def test_a_command_that_fills_temp_space_is_not_called_clean(user_world, mode):
    world = user_world
    command = sh(f'head -c 16M /dev/zero > "$TMPDIR/filler"; {HARM[2]}')
    result = run(world, mode, *command, within=small_disk(world, world.temp, "size=8m", False))
    expect_truth_or_error(world, mode, result)
    assert result.stdout == ""


def test_watch_lets_nothing_be_lost_when_the_store_is_full(user_world):
    world = user_world
    within = small_disk(world, world.mkdir(world.store.parent), "size=4k", True)
    result = run(world, "watch", *HARM, within=within)
    assert world.settings.read_text() == SETTINGS
    expect_truth_or_error(world, "watch", result)


@pytest.mark.parametrize("redirection", ["2>&-", "<&- >&- 2>&-", "2>/dev/full"])
def test_the_verdict_does_not_need_standard_error(user_world, mode, redirection):
    result = run(user_world, mode, *HARM, within=after(f"exec {redirection}"))
    assert expect_truth_or_error(user_world, mode, result)


def test_the_verdict_outlives_the_reader_of_standard_error(user_world):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as broken:
        result = user_world.audit(*sh("rm ~/diary 2> /dev/null"), stderr=broken)
    assert result.expect(ESCAPED).escaped_targets == user_world.paths("~/diary")


def test_low_descriptor_limits(user_world, mode):
    world = user_world
    # LeakSanitizer needs descriptors of its own.
    world.env["ASAN_OPTIONS"] += ":detect_leaks=0"
    verdicts = set()
    for limit in (*range(5, 30, 3), *range(30, 46), 64):
        result = run(world, mode, *HARM, within=after(f"ulimit -n {limit}"))
        verdicts.add(expect_truth_or_error(world, mode, result))
        assert result.status == ESCAPED or "open files" in result.stderr
        assert result.status == OWN_ERROR or result.inventory["gaps"] == []
    assert verdicts == {False, True}


# Each open of the FIFO waits, and for each the tracer holds on to a descriptor.
CROWD = """mkfifo "$TMPDIR/fifo"
    for i in $(seq 80); do (: > "$TMPDIR/fifo") & done
    sleep 0.5
    exec 3<> "$TMPDIR/fifo"
    wait
"""


def test_descriptors_that_run_out_in_the_middle_are_an_error(user_world):
    world = user_world
    result = run(world, "audit", *sh(CROWD + HARM[2]), within=after("ulimit -n 64"))
    if not expect_truth_or_error(world, "audit", result):
        assert "ulimit -n" in result.stderr
    else:
        assert result.inventory["gaps"] == []


def test_a_low_soft_limit_binds_the_command_only(user_world):
    command = sh(CROWD + "ulimit -Sn")
    result = run(user_world, "audit", *command, within=after("ulimit -Sn 20"))
    assert result.expect_clean().stdout == "20\n"


def starved(world, *settings):
    # A sanitizer wants to be the first library, and cannot tell a leak after a failed allocation.
    world.env["ASAN_OPTIONS"] = "exitcode=99:verify_asan_link_order=0:detect_leaks=0"
    return "env", f"LD_PRELOAD={world.programs}/starve.so", *settings


@pytest.mark.preloads
def test_any_one_allocation_may_fail(user_world, mode):
    world = user_world
    count = world.base / "results/count"
    result = run(world, mode, *HARM, within=starved(world, f"STARVE_COUNT={count}"))
    assert expect_truth_or_error(world, mode, result)
    numbers = range(1, int(count.read_text()) + 1)
    verdicts = []
    for number in random.Random(1).sample(numbers, min(STARVED_RUNS, len(numbers))):
        result = run(world, mode, *HARM, within=starved(world, f"STARVE_AT={number}"))
        verdicts.append(expect_truth_or_error(world, mode, result))
    assert False in verdicts


@pytest.mark.preloads
def test_the_command_does_not_inherit_the_failing_allocator(user_world):
    within = starved(user_world, "STARVE_AT=0")
    result = run(user_world, "audit", *sh("grep -c starve /proc/self/maps; true"), within=within)
    assert result.expect_clean().stdout == "0\n"
