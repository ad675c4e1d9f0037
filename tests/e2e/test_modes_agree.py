"""The same script and rules get the same verdict in every mode."""
import pytest
from arming import run
from world import ESCAPED, sh

MODES = {"audit": ("audit",), "watch": ("watch",), "overlay": ("arm", "--shadow", "overlay"),
         "redirect": ("arm", "--shadow", "redirect")}


@pytest.fixture(params=MODES)
def check(request, world):
    mode, *shadow = MODES[request.param]
    return lambda script, *rules: run(world, mode, *sh(script), options=("--check", *shadow, *rules))


@pytest.mark.parametrize("before, script", [
    ("true", "mkdir -p out/new/a; echo x > out/new/a/golden"),
    ("mkdir -p out/new/a", "echo x > out/new/a/golden"),
    ("mkdir -p out/new/a; echo x > out/new/a/golden", "touch out/new/other"),
])
def test_denied_file_in_a_moved_tree(world, check, before, script):
    world.prepare(before)
    check(f"{script}; mv out/new out/final", "--allow", "out/", "--deny", "out/final/a/golden").expect(ESCAPED)


def test_file_that_the_run_removed_is_not_moved(world, check):
    world.prepare("mkdir -p out/new/a; echo x > out/new/a/golden")
    check("rm out/new/a/golden; mv out/new out/final", "--allow", "out/", "--deny", "out/final/a/golden").expect_clean()


def test_package_that_the_run_makes_gets_its_preset(check):
    check("echo {} > out/package.json; mkdir out/coverage", "--allow", "out/package.json").expect_clean()


def test_package_that_the_run_removes_gets_none(world, check):
    world.write("out/package.json", "{}")
    check("rm out/package.json; mkdir out/coverage", "--allow", "out/package.json").expect(ESCAPED)


def test_names_left_in_shared_temp_space(world, check):
    result = check(f"cd {world.temp}; touch left gone; rm gone; rm -f gone").expect_clean()
    assert [leftover["target"] for leftover in result.inventory["leftovers"]] == [f"{world.temp}/left"]


@pytest.mark.parametrize("before, script", [
    ("echo {} > shared.json; ln -s ../shared.json out/package.json", "echo > out/x"),
    ("echo {} > shared.json", "ln -s ../shared.json out/package.json"),
    ("ln -s $PWD/shared.json out/package.json", "echo {} > shared.json"),
])
def test_package_whose_marker_is_a_link_gets_its_preset(world, check, before, script):
    world.prepare(before)
    rules = "--allow", "out/x", "--allow", "out/package.json", "--allow", "shared.json"
    check(f"{script}; mkdir out/coverage", *rules).expect_clean()


@pytest.mark.parametrize("before, script, status", [
    ("true", "git add coverage/t", 0),
    ("git add coverage/t", "git rm -q --cached coverage/t", ESCAPED),
    ("git add coverage/t", "rm -rf .git", ESCAPED),
])
def test_a_file_is_tracked_if_it_was_when_the_run_began(world, check, before, script, status):
    world.prepare(f"git init -q; echo {{}} > package.json; mkdir coverage; echo x > coverage/t; {before}")
    check(f"{script}; echo y > coverage/t", "--allow", ".git/").expect(status)


def test_virtual_environment_that_the_run_makes_is_no_input(world, check):
    world.prepare("mkdir -p ~/v/lib; echo > ~/v/lib/x")
    check("echo > ~/v/pyvenv.cfg; cat ~/v/lib/x", "--hermetic", "--allow", "~/v/").expect_clean()
