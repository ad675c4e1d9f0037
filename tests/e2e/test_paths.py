"""A target is what the kernel would touch. Also descriptors."""
import json
import os

import pytest
from tracing import tracee
from world import ESCAPED, SOURCE, remove_tree, sh

# UNSCATHED_TEST_SEEDS="$(seq 100)" searches further.
SEEDS = os.environ.get("UNSCATHED_TEST_SEEDS", "5 6").split()
CALLS_PER_SEED = 400


def random_calls(world, seed, run):
    """Builds the trees afresh, and returns the result of `run` and the line for each call."""
    top = world.path("out/trees")
    code = (SOURCE / "tests/tracees/random_calls.py").read_text()
    command = tracee(world, code, seed, top, CALLS_PER_SEED)
    if top.exists():
        remove_tree(top)
    world.bare(*command, "build").expect(0)
    result = run(*command)
    calls = [json.loads(line) for line in result.stdout.splitlines()]
    assert len(calls) == CALLS_PER_SEED
    return result, calls


def targets_by_call(result):
    targets = [set() for _ in range(CALLS_PER_SEED)]
    for effect in result.inventory["effects"]:
        if effect["op"] != "link-from" and effect["outcome"] != "failed":
            targets[int(effect["test"])].add(effect["target"])
    return targets


@pytest.mark.parametrize("seed", SEEDS)
def test_random_calls_on_random_trees(user_world, seed):
    world = user_world
    _, bare = random_calls(world, seed, world.bare)
    assert sum(bool(changed) for _, _, changed in bare) > CALLS_PER_SEED / 10

    allowed, calls = random_calls(
        world, seed, lambda *command: world.audit(*command, options=("--allow", "out/")))
    blocked, refused = random_calls(world, seed, world.audit)
    faults = [f"{one} bare, {two} when allowed" for one, two in zip(bare, calls) if one != two]
    for (call, answer, changed), (_, forecast, harm), performed, stopped in zip(
            bare, refused, targets_by_call(allowed), targets_by_call(blocked)):
        # Renaming something to itself succeeds, and changes nothing.
        is_idle = answer == "ok" and not changed and len(performed) == 1
        if harm or performed != stopped or (performed != set(changed) and not is_idle):
            faults.append(f"{call}: changed {changed}, seen {performed}, blocked {stopped}")
        # Kernels differ on which error comes first if a rename has both of these faults.
        is_either = call.startswith("(316") and forecast == "ENOTDIR" and "/'" in call and (
            answer in ("EINVAL", "ENOTEMPTY"))
        if forecast != ("EACCES" if answer == "ok" else answer) and not is_either:
            faults.append(f"{call}: {answer} bare, {forecast} when protected")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("path", ["/proc/self/fd/3", "/dev/fd/3", "/proc/thread-self/fd/3"])
def test_reopening_a_descriptor_for_writing(world, path):
    result = world.audit(*sh(f"exec 3<~/diary; echo x >{path}"))
    assert result.escapes == {("write", str(world.path("~/diary")))}


def test_pipes_and_memory_files_are_no_targets(world):
    result = world.audit(*tracee(world, """
        for fd in os.pipe()[1], os.memfd_create("m"):
            attempt(open, f"/proc/self/fd/{fd}", "w")
            attempt(os.fchmod, fd, 0o600)
    """))
    assert result.expect_clean().stdout.split() == ["ok"] * 4


def test_a_nameless_file_counts_when_it_is_linked(world):
    result = world.audit(*tracee(world, """
        fd = os.open(os.environ["TMPDIR"], os.O_TMPFILE | os.O_WRONLY)
        for name in os.environ["TMPDIR"] + "/new", "data/new":
            print(outcome(native(NR.linkat, HERE, f"/proc/self/fd/{fd}", HERE, name, 0x400)))
    """))
    assert result.stdout.split() == ["ok", "EACCES"]
    assert result.escapes == {("link-to", str(world.path("data/new")))}


def test_o_path_cancels_writing(world):
    code = "attempt(os.open, 'data/table.csv', os.O_PATH | os.O_WRONLY | os.O_TRUNC)"
    assert world.audit(*tracee(world, code)).expect_clean().stdout == "ok\n"


def test_a_directory_deeper_than_path_max(world):
    descend = "for name in ['d' * 200] * 25: os.makedirs(name, exist_ok=True); os.chdir(name)"
    world.bare(*tracee(world, descend), cwd="~/empty").expect(0)
    result = world.audit(*tracee(world, f"{descend}\nattempt(open, 'f', 'w')"), cwd="~/empty")
    assert result.escaped_targets == {f"{world.home}/empty{('/' + 'd' * 200) * 25}/f"}


def test_bad_pointers_and_descriptors_get_the_kernels_errors(world):
    command = tracee(world, """
        for call in [(NR.unlinkat, HERE, path) for path in (1, "x" * 5000, "")] + [
                (NR.unlinkat, 99, "x"), (NR.fchmod, 99), (NR.connect, 99, 1, 16)]:
            print(outcome(native(*call)))
    """)
    assert world.audit(*command).expect_clean().stdout == world.bare(*command).stdout
