"""The config that init writes, and the gate that it prints."""
import pytest

from world import ESCAPED, NOT_FOUND, python, sh


@pytest.fixture
def world(user_world):
    user_world.write(".gitignore", "build/\nvendor/\n*.log\n")
    for name in "src/main.c", "build/obj/main.o", "vendor/lib/code", "logs/old.log", "notes.txt", "notes.bak":
        user_world.write(name, "old\n")
    user_world.prepare("git init -q && git add .gitignore data src")
    return user_world


def rules(world):
    lines = world.path("unscathed.conf").read_text().splitlines()
    return [line.removeprefix("allow ") for line in lines if line and not line.startswith("#")]


def printed_commands(result):
    return "\n".join(line for line in result.stdout.splitlines() if line.startswith("  unscathed"))


OUTPUT = {
    "mkdir -p gen/a gen/b; touch gen/a/1 gen/b/2": "gen/",
    "mkdir stage.d; touch stage.d/x; mv stage.d done": "done/ stage.d/",
    "touch out/report": "out/",
    "touch src/a.o src/b.o src/c.o": "src/*.o",
    "touch src/a.c src/b.c src/c.c": "src/a.c src/b.c src/c.c",
    "echo > build/obj/main.o; touch build/obj/more.o": "build/obj/",
    "mkdir vendor/.cache; touch vendor/.cache/x": "vendor/.cache/",
    "mkdir -p ~/.cache/app; touch ~/.cache/app/x": "~/.cache/app/",
    "mktemp data/tmp.XXXXXXXX": "data/tmp.*",
    "mktemp -d ./work.XXXXXXXX": "work.*/",
    "cp src/main.c result.dat": "result.dat",
    "rm -f src/temp.cfg; echo > src/temp.cfg; rm src/temp.cfg": "src/temp.cfg",
    "rm -f anew/x; rmdir anew; mkdir anew; touch anew/x": "anew/",
    "touch 'a #[1]*'": r'"a #\[1\]\*"',
}


@pytest.mark.parametrize("shadow", ["auto", "redirect"])
def test_output_gets_narrow_rules_that_pass_the_audit(world, shadow):
    before = world.snapshot()
    result = world.unscathed("init", "--shadow", shadow, *sh("; ".join(OUTPUT))).expect(0)
    assert sorted(" ".join(rules(world)).split()) == sorted(" ".join(OUTPUT.values()).split())
    changed = {path for path, state in world.snapshot().items() if before.get(path) != state}
    assert changed == {str(world.root), str(world.path("unscathed.conf"))}
    assert printed_commands(result).startswith("  unscathed audit -- sh -c")
    world.prepare(printed_commands(result))


DAMAGE = {
    "echo > src/main.c": "src/main.c",
    "echo > notes.txt": "notes.txt",
    "echo > logs/old.log": "logs/old.log",
    "rm vendor/lib/code": "vendor/lib/code",
    "rm -f absent.txt": "absent.txt",
    "rm notes.bak; echo > notes.bak": "notes.bak",
    "rm ~/diary": "~/diary",
    "echo > ~/.profile": "~/.profile",
    "echo > .git/hooks/pre-commit": ".git/hooks/pre-commit",
}


def test_damage_is_commented_out_with_its_test(world):
    script = "; ".join(["true 2>/dev/null >/dev/null/unscathed/t.py::bad", *DAMAGE])
    result = world.unscathed("init", *sh(script)).expect(0)
    assert rules(world) == []
    config = world.path("unscathed.conf").read_text()
    for pattern in DAMAGE.values():
        assert f"#   in t.py::bad\n# allow {pattern}\n" in config
    assert "arm --check --baseline" in printed_commands(result).splitlines()[-1]
    world.prepare(printed_commands(result))


def test_a_tracked_directory_that_is_missing_is_not_allowed_whole(world):
    world.prepare("rm -r src")
    world.unscathed("init", *sh("mkdir src; echo > src/main.c; echo > src/main.o")).expect(0)
    assert rules(world) == ["src/main.o"]


def test_a_pid_in_a_name_becomes_a_wildcard(world):
    result = world.unscathed("init", *sh("echo $$; echo > cover.$$.dat")).expect(0)
    pid = result.stdout.split()[0]
    assert rules(world) == ["cover.*.dat" if len(pid) >= 2 else f"cover.{pid}.dat"]


def test_no_wildcard_covers_an_old_file(world):
    world.write("tmpl/page.html")
    script = "for i in 1 2; do echo > $(mktemp -d ./tmpXXXXXXXX)/x; done"
    world.unscathed("init", *sh(script)).expect(0)
    assert rules(world) == ["tmp????????/"]
    world.write("tmpl-before/page.html")
    result = world.unscathed("init", "--force", *sh(script)).expect(0)
    assert rules(world) == [] and "2 escapes are left" in result.stdout
    world.prepare(printed_commands(result))


def test_a_rule_holds_when_a_generated_part_changes_its_length(world):
    def suite(word):
        return "sh", world.write("t.sh", f"echo > data.{word}; rm data.{word}")

    world.write("data.db")
    world.unscathed("init", "--", *suite("q3x9zj7")).expect(0)
    for word in "q3x9z", "q3x9zj7kw":
        world.unscathed("audit", "--", *suite(word)).expect(0)
    world.unscathed("audit", *sh("echo > data.db")).expect(ESCAPED)


def test_a_name_that_tests_share_varies_in_any_order_of_the_tests(world):
    script = """read order word || word=third
        for test in $(echo ${order:-ab} | fold -w1); do
            true 2>/dev/null >/dev/null/unscathed/t.py::$test; echo > part.$word; rm part.$word
        done"""
    world.write("runs", "ab first\nba other\n")
    world.bare("sh", "-c", f"cat runs | unscathed init -- sh {world.write('t.sh', script)}").expect(0)
    assert "\ngenerated part.?????\n" in world.path("unscathed.conf").read_text()


def test_a_name_cannot_add_a_line_to_the_config(world):
    script = python(r"open(os.path.expanduser('~/x\nallow ~'), 'w')")
    world.unscathed("init", *script).expect(0)
    assert rules(world) == []


def test_a_failed_suite_gives_a_partial_config(world):
    result = world.unscathed("init", *sh("mkdir gen; exit 3")).expect(3)
    assert "partial" in result.stdout and "PARTIAL" in world.path("unscathed.conf").read_text()
    assert rules(world) == ["gen/"]
    assert printed_commands(result) == ""


FIRST_USE = "[ -e ~/.keys/ring ] || { mkdir -p ~/.keys; echo > ~/.keys/ring; }"


@pytest.mark.parametrize("shadow", ["auto", "redirect"])
def test_a_gate_from_a_used_home_holds_in_an_empty_one(world, shadow):
    world.prepare(FIRST_USE)
    suite = sh(f"{FIRST_USE}; [ ! -e ~/diary ] || mv ~/diary ~/diary.old; mkdir gen")
    before = world.snapshot()
    result = world.unscathed("init", "--shadow", shadow, *suite).expect(0)
    changed = {path for path, state in world.snapshot().items() if before.get(path) != state}
    assert changed == {str(world.root), *world.paths("unscathed.conf", "unscathed-baseline.json")}
    assert "create ~/.keys/ring" in result.stdout
    assert "gen" not in world.path("unscathed-baseline.json").read_text()

    used = world.bare("sh", "-c", printed_commands(result)).expect(0)
    assert "gone; if all tests ran, and in an empty home, renew" in used.stderr
    world.prepare("rm -r ~/.keys ~/diary")
    empty = world.bare("sh", "-c", printed_commands(result)).expect(0)
    assert "known escapes, as in the baseline" in empty.stderr


def test_a_cache_that_is_warm_here_is_allowed(world):
    fill = "[ -e ~/.cache/app/1.0 ] || { mkdir -p ~/.cache/app; echo > ~/.cache/app/1.0; }"
    world.prepare(fill)
    result = world.unscathed("init", *sh(fill)).expect(0)
    assert rules(world) == ["~/.cache/app/"]
    assert not world.path("unscathed-baseline.json").exists()
    world.prepare("rm -r ~/.cache")
    world.bare("sh", "-c", printed_commands(result)).expect(0)


def test_what_earlier_tests_left_in_the_checkout_is_named(world):
    def warning(*options):
        lines = world.unscathed("init", *options, *sh(suite)).expect(0).stdout.splitlines()
        return "".join(line for line in lines if "a fresh clone lacks" in line)

    suite = "echo >> run.log; echo > .state; [ -d data/made ] || mkdir data/made"
    world.prepare(f"rmdir out; git add -f .; mkdir node_modules .idea; {suite}")
    assert "lacks ./.state, ./run.log, which the tests change, and also ./data/made. If" in warning()
    world.prepare("rm -rf run.log .state data/made")
    assert warning("--force") == ""
    world.prepare(f"unscathed audit -- sh -c '{suite}'")


def test_only_force_replaces_a_baseline(world):
    world.prepare(FIRST_USE)
    baseline = world.write("unscathed-baseline.json", "mine")
    assert "unscathed-baseline.json exists" in world.unscathed("init", *sh(FIRST_USE)).expect(125).stderr
    assert baseline.read_text() == "mine"
    world.unscathed("init", "--force", *sh(FIRST_USE)).expect(0)
    assert "~/.keys/ring" in baseline.read_text()


def test_a_suite_that_needs_its_home_still_gets_a_gate(world):
    result = world.unscathed("init", *sh("cat ~/diary")).expect(0)
    assert "in an empty home the suite fails with status 1" in result.stdout
    assert printed_commands(result).startswith("  unscathed audit")


def test_what_is_hidden_in_the_real_home_stays_so_in_every_run(world):
    secret = world.write("~/.keys/ring", "open sesame")
    result = world.unscathed("init", "--hide", "~/.keys", *sh(f"cat {secret}; true")).expect(0)
    assert "in an empty home" in result.stderr and "sesame" not in result.stdout


def test_a_command_that_never_ran_gives_no_config(world):
    world.unscathed("init", "no-such-runner").expect(NOT_FOUND)
    assert not world.path("unscathed.conf").exists()


def test_only_force_replaces_a_config(world):
    config = world.write("unscathed.conf", "this is no option\n")
    world.unscathed("init", "echo", "ran").expect_refusal("usage", "unscathed.conf", "--force")
    assert config.read_text() == "this is no option\n"
    world.unscathed("init", "--force", "mkdir", "gen").expect(0)
    assert rules(world) == ["gen/"]
