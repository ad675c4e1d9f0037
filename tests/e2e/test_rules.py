"""--allow, --deny and explain."""
import pytest
from world import ESCAPED, sh

CANDIDATES = [
    "a.log",
    "b.txt",
    "data/c.log",
    "data/deep/d.log",
    "data/deep/e.txt",
    "database/f.txt",
    "~/.app/settings",
    "~/.app/cache/one",
]


def writable(world, options, cwd="."):
    """The candidates that a run really changes. Its inventory has to agree."""
    files = {name: world.write(name) for name in CANDIDATES}
    script = 'for file; do echo x >> "$file"; done; true'
    result = world.audit(*sh(script), "-", *files.values(), options=options, cwd=cwd)
    changed = {name for name, path in files.items() if path.read_text()}
    assert result.expect(ESCAPED).escaped_targets == world.paths(*files.keys() - changed)
    return changed


@pytest.mark.parametrize(
    "options, expected",
    [
        ("", ""),
        ("--allow b.txt", "b.txt"),
        ("--allow=b.txt --allow a.log", "a.log b.txt"),
        ("--allow data/", "data/c.log data/deep/d.log data/deep/e.txt"),
        ("--allow data", "data/c.log data/deep/d.log data/deep/e.txt"),
        ("--allow ./data//deep/../c.log", "data/c.log"),
        ("--allow *.log", "a.log"),
        ("--allow */*.log", "data/c.log"),
        ("--allow **/*.log", "a.log data/c.log data/deep/d.log"),
        ("--allow data/**/*.txt", "data/deep/e.txt"),
        ("--allow ?.txt", "b.txt"),
        ("--allow **/[a-c].*", "a.log b.txt data/c.log"),
        ("--allow ~/.app/cache/", "~/.app/cache/one"),
        ("--allow data --deny data/deep", "data/c.log"),
        ("--deny data/deep --allow data", "data/c.log"),
        ("--allow data --deny **/*.log", "data/deep/e.txt"),
        ("--allow b.txt --deny b.txt", ""),
        ("--deny data --allow data/deep/d.log", "data/deep/d.log"),
        ("--deny data --allow data/deep/", "data/deep/d.log data/deep/e.txt"),
        ("--deny data --allow data/deep/*.log", ""),
    ],
)
def test_patterns(user_world, options, expected):
    assert writable(user_world, options.split()) == set(expected.split())


def test_absolute_pattern(world):
    assert writable(world, ["--allow", world.settings]) == {"~/.app/settings"}


def test_flag_is_anchored_at_the_working_directory(user_world):
    assert writable(user_world, ["--allow", "*.log"], cwd="data") == {"data/c.log"}


def test_pattern_may_go_through_a_symlink(world):
    world.path("alias").symlink_to("database")
    assert writable(world, ["--allow", "alias/"]) == {"database/f.txt"}


def test_allowed_link_covers_a_target_that_is_yet_to_be_made(world):
    world.prepare("ln -s ../home/built far; ln -s far build")
    script = "mkdir ~/built && echo x > build/program"
    world.audit(*sh(script), options=["--allow", "build/"]).expect_clean()


def test_denied_link_covers_a_target_that_is_yet_to_be_made(world):
    world.prepare("ln -s out/golden golden")
    options = "--allow", "out/", "--deny", "golden"
    result = world.audit(*sh("echo x > golden"), options=options).expect(ESCAPED)
    assert result.escaped_targets == world.paths("out/golden")


@pytest.mark.parametrize("target", ["loop", "missing/../loop"])
def test_link_that_leads_to_itself_covers_only_itself(user_world, target):
    user_world.path("loop").symlink_to(target)
    assert writable(user_world, ["--allow", "loop"]) == set()


def test_home_may_be_a_symlink(world):
    (world.base / "alias").symlink_to(world.home)
    world.env["HOME"] = str(world.base / "alias")
    assert writable(world, ["--allow", "~/.app/settings"]) == {"~/.app/settings"}


def test_wildcards_in_the_working_directory_are_plain_characters(user_world):
    user_world.mkdir("v[1]")
    user_world.mkdir("v1")
    result = user_world.audit("touch", "f", "../v1/f", cwd="v[1]", options=["--allow", "f"])
    assert result.expect(ESCAPED).escaped_targets == user_world.paths("v1/f")


def test_missing_parents_of_an_allowed_path_may_be_made(world):
    options = ["--allow", "~/.cache/app/"]
    script = "mkdir -p ~/.cache/app/v1 && date > ~/.cache/app/v1/f"
    world.audit(*sh(script), options=options).expect_clean()
    result = world.audit(*sh("mkdir ~/.cache/other"), options=options).expect(ESCAPED)
    assert result.escaped_targets == world.paths("~/.cache/other")


def test_allowed_directory_may_be_replaced(world):
    script = "rm -r out && mkdir out && date > out/f"
    world.audit(*sh(script), options=["--allow", "out/"]).expect_clean()


def test_rename_acts_on_all_below_it(world):
    golden = world.write("out/suite/golden/expected")
    options = ["--allow", "out/", "--deny", "out/suite/golden/"]
    result = world.audit("mv", "out/suite", "out/moved", options=options).expect(ESCAPED)
    assert ("rename-from", str(world.path("out/suite"))) in result.escapes
    assert golden.exists()


def test_rename_cannot_put_a_denied_path_in_place(world):
    world.write("out/staged/golden/expected")
    options = ["--allow", "out/", "--deny", "out/suite/golden/"]
    world.audit("mv", "out/staged", "out/suite", options=options).expect(ESCAPED)
    assert not world.path("out/suite").exists()


def test_deny_holds_in_shared_temp(user_world):
    lock = user_world.temp / "app.lock"
    user_world.audit("touch", lock, options=["--deny", lock]).expect(ESCAPED)
    assert not lock.exists()


def test_inventory_names_the_rule(user_world):
    options = ["--allow", "out/", "--deny", "out/golden"]
    result = user_world.audit(*sh("true > out/f; true > out/golden; true > f"), options=options)
    allowed, denied, other = (effect["rule"] for effect in result.inventory["effects"])
    assert "allow" in allowed and "out/" in allowed
    assert "deny" in denied and "out/golden" in denied
    assert other == "default"


@pytest.mark.parametrize(
    "target, words",
    [
        ("out/f", ["allowed", "allow out/", "unscathed.conf:2"]),
        ("out/golden/f", ["protected", "deny out/golden/", "unscathed.conf:3"]),
        ("alias/f", ["allowed", "/out/f", "unscathed.conf:2"]),
        ("data/table.csv", ["protected", "default"]),
        ("~/diary", ["protected", "default"]),
        (".pytest_cache/f", ["allowed", "preset"]),
        ("/dev/null", ["allowed"]),
        ("tcp:127.0.0.1:5432", ["allowed", "unscathed.conf:4"]),
    ],
)
def test_explain(user_world, target, words):
    rules = "# rules\nallow out/\ndeny out/golden/\nallow tcp:127.0.0.1:54*\n"
    user_world.write("unscathed.conf", rules)
    user_world.path("alias").symlink_to("out")
    before = user_world.snapshot()
    result = user_world.unscathed("explain", target)
    assert [word for word in words if word not in result.stdout] == []
    assert (result.stderr, user_world.snapshot()) == ("", before)


def test_explain_takes_flags(user_world):
    assert "allow data/" in user_world.unscathed("explain", "--allow", "data/", "data/f").stdout
