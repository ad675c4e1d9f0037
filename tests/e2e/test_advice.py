"""What the report and init suggest works when pasted, in the next run too, and spares what was there."""
import json

import pytest
from test_gate import record
from world import ESCAPED, PYTHON, sh

OLD = "src/main.c", "src/old.log", "data/table.csv", "data/deep/kept", "~/diary", "~/.app/cache/one"


@pytest.fixture
def world(user_world):
    for name in *OLD, *(f"junk/{n}.csv" for n in range(5)):
        user_world.write(name, "old\n")
    user_world.prepare("git init -q && git add data src")
    return user_world


def accepted(result):
    return [line.split(None, 1)[1] for line in result.stderr.splitlines() if line.split()[:1] == ["accept"]]


UUID = "$(cat /proc/sys/kernel/random/uuid)"
SCRIPTS = {
    "for n in a b c d e; do echo > src/$n.gcda; done": ["src/*.gcda"],
    "for n in a b c d; do echo > src/$n.c; done": ["src/a.c", "src/b.c", "src/c.c", "src/d.c"],
    "echo > trace.$$.log": ["trace.*.log"],
    "echo > src/$(date +%s%N).log": ["src/[0-9]*.log"],
    f"echo > ~/.app/cache/{UUID}": ["~/.app/cache/????????-????-????-????-????????????"],
    "mkdir run-$$; echo > run-$$/a; rm run-$$/a": ["run-*/"],
    "mkdir -p gen/a; echo > gen/a/x; chmod 600 gen/a/x; ln -s x gen/y; rm -r gen/a": ["gen/"],
    "chmod 700 data": ["dat[a]"],
    "rm junk/*": ["junk/*.csv"],
    "rm -r junk": ["junk/"],
    "rm junk/[0-3].csv": [f"junk/{n}.csv" for n in range(4)],
    "for n in a b c; do echo > ~/$n.txt; done": ["~/a.txt", "~/b.txt", "~/c.txt"],
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_accept_lines(world, script):
    suite = "sh", "-e", world.write("../t.sh", script)
    lines = accepted(record(world, "first", *suite).expect(ESCAPED))
    assert sorted(lines) == [f"allow {pattern}" for pattern in SCRIPTS[script]]
    world.write("unscathed.conf", "\n".join(lines))
    world.audit(*suite).expect_clean()
    harm = world.audit("rm", *world.paths(*OLD))
    assert harm.escaped_targets == world.paths(*OLD)


def test_every_format_and_init_suggest_the_same(world):
    suite = "sh", world.write("../t.sh", "echo > trace.$$.log")
    file = record(world, "run", *suite).file
    for kind in "text", "junit", "sarif":
        assert "allow trace.*.log" in world.unscathed("report", "--format", kind, file).stdout
    world.unscathed("init", "--", *suite).expect(0)
    assert "\nallow trace.*.log\n" in world.path("unscathed.conf").read_text()


def test_an_inventory_without_a_home(world):
    inventory = record(world, "first", *sh("echo > new")).inventory
    file = world.write("../homeless.json", json.dumps({**inventory, "home": None}).encode())
    assert "allow new" in world.unscathed("report", file).expect(0).stdout


def test_no_line_if_a_wildcard_would_cover_an_old_file(world):
    world.write("trace.1234.log")
    result = record(world, "run", "sh", world.write("../t.sh", "echo > trace.$$.log"))
    assert accepted(result) == []
    assert "a wildcard would cover old files" in result.stderr


@pytest.mark.parametrize("kind", ["text", "markdown"])
def test_what_the_run_made_and_removed_is_no_loss(world, kind):
    made = record(world, "made", *sh("echo x > data/new; echo y > data/new; mv data/new data/next; rm data/next"))
    text = world.unscathed("report", "--format", kind, made.file).stdout
    assert "removed again" in text
    assert not any(word in text for word in ("been deleted", "been overwritten", "been moved"))


@pytest.mark.parametrize("script", [
    "mv data/table.csv data/next; rm data/next",
    "rm data/table.csv; echo > data/table.csv; rm data/table.csv",
    "mkdir new; echo > new/kept; rm -r new; mv data/deep new; rm new/kept",
])
def test_an_old_file_is_still_a_loss(world, script):
    assert "would have been deleted" in record(world, "run", *sh(script)).stderr


def test_scratch_is_suggested_for_the_innermost_variable(world):
    world.env.update(XDG_CONFIG_HOME=str(world.mkdir("~/.config")), APP_LOG=str(world.path("~/log")))
    config = record(world, "config", *sh("echo > $XDG_CONFIG_HOME/x; echo > $APP_LOG")).stderr
    assert "'scratch XDG_CONFIG_HOME'" in config and "scratch HOME" not in config and "scratch APP" not in config
    assert "'scratch HOME'" in record(world, "home", *sh("echo > ~/x")).stderr
    assert "scratch" not in record(world, "root", *sh("echo > x")).stderr


def test_real_home_in_spite_of_scratch(world):
    result = record(world, "run", *sh(f"echo > {world.home}/x"), options=("--scratch", "HOME"))
    assert "clears its environment" in result.stderr and "gives the tests an empty one" not in result.stderr


def test_init_tries_scratch_before_it_suggests_it(world):
    cured = world.unscathed("init", *sh("echo > ~/.apprc; echo > data/table.csv")).expect(0)
    assert "with 'scratch HOME' the suite passes, and 1 of 2 escapes are left" in cured.stdout
    assert "\n# scratch HOME\n" in world.path("unscathed.conf").read_text()
    assert "~/.apprc" in world.unscathed("report", "--format", "baseline").stdout

    needed = world.unscathed("init", "--force", *sh("echo > ~/.apprc; cat ~/diary")).expect(0)
    assert "'scratch HOME' is no cure" in needed.stdout
    assert "scratch" not in world.path("unscathed.conf").read_text()


def test_init_ends_when_its_trial_of_scratch_is_interrupted(world):
    script = f'echo > ~/new; [ "$HOME" = {world.path("~/diary").parent} ] || kill -TERM $$'
    result = world.unscathed("init", "--", *sh(script)).expect(143)
    assert result.stderr.count("running the tests again") == 1
    assert not world.path("unscathed.conf").exists()


def test_init_foresees_a_directory_that_an_empty_home_lacks(world):
    result = world.unscathed("init", PYTHON, "-c", f"import os; os.makedirs('{world.home}/.app', exist_ok=True)")
    assert "--baseline" in result.expect(0).stdout


def test_build_first(world):
    world.write("src/main.c", "int main(void) { return 0; }\n")
    assert "build first" in record(world, "build", "cc", "-c", "src/main.c").stderr
    assert "build first" in world.unscathed("init", "cc", "-c", "src/main.c").stdout
    assert "build first" not in record(world, "copy", "cp", "src/main.c", "main.o").stderr
