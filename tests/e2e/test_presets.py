"""A preset allows what its runner writes, and nothing beside it."""
import pytest
from world import ESCAPED, PYTHON, sh


@pytest.mark.parametrize(
    "marker, allowed, neighbour",
    [
        ("app.py", "data/__pycache__/app.pyc", "data/app.pyc"),
        ("app.py", ".pytest_cache/v/cache/lastfailed", ".pytest_cache.old"),
        ("app.py", ".coverage.host.123", ".coveragerc"),
        ("app.py", ".hypothesis/examples/1", "hypothesis"),
        ("package.json", "coverage/lcov.info", "package.json"),
        ("package.json", "node_modules/.cache/tool/f", "node_modules/index.js"),
        ("package.json", "~/.npm/_logs/debug.log", "~/.npmrc"),
        ("data/package.json", "data/coverage/lcov.info", "coverage"),
        ("Cargo.toml", "target/debug/app", "targets.txt"),
        ("Cargo.toml", "~/.cargo/.package-cache", "~/.cargo/config.toml"),
        ("data/Cargo.toml", "data/Cargo.lock", "Cargo.lock"),
        ("go.mod", "~/.cache/go-build/00/entry", "~/.cache/other"),
        ("data/CTestTestfile.cmake", "data/Testing/Temporary/log", "Testing"),
    ],
)
def test_preset_is_narrow(world, marker, allowed, neighbour):
    world.write(marker)
    script = f"mkdir -p $(dirname {allowed}) && date > {allowed}; date > {neighbour}"
    world.audit(*sh(script), options=["--no-presets"]).expect(ESCAPED)
    assert not world.path(allowed).exists()
    assert world.audit(*sh(script)).expect(ESCAPED).escaped_targets == world.paths(neighbour)
    assert world.path(allowed).exists()


@pytest.mark.parametrize("name", ["target", "coverage", "Testing"])
def test_preset_needs_its_marker_file(user_world, name):
    user_world.audit("mkdir", name).expect(ESCAPED)


def test_preset_can_be_forced(user_world):
    options = ["--no-presets", "--preset", "cargo"]
    result = user_world.audit("mkdir", "target", ".pytest_cache", options=options)
    assert result.expect(ESCAPED).escaped_targets == user_world.paths(".pytest_cache")


def test_deny_beats_a_preset(user_world):
    user_world.write("Cargo.toml")
    user_world.audit("touch", "Cargo.lock", options=["--deny", "Cargo.lock"]).expect(ESCAPED)


def test_go_cache_follows_its_variable(world):
    world.write("go.mod")
    world.env["GOCACHE"] = str(world.path("~/empty"))
    script = f"cd $GOCACHE; mkdir 0a; date > 0a/{'0a' * 32}-d; date > notes"
    assert world.audit(*sh(script)).escaped_targets == world.paths("~/empty/notes")


def test_bytecode_outside_the_root_is_refused_quietly(world):
    library = world.write("~/site/library.py", "print('imported')\n").parent
    world.env["PYTHONPATH"] = str(library)
    result = world.audit(PYTHON, "-c", "import library").expect_clean()
    assert (result.stdout, result.stderr) == ("imported\n", "")
    assert not (library / "__pycache__").exists()


def test_no_preset_covers_a_tracked_file(user_world):
    world = user_world
    tracked = "coverage/index.js", ".coverage.yml", "Cargo.lock", "target/kept/notes"
    for name in "package.json", "Cargo.toml", *tracked:
        world.write(name, "source\n")
    world.prepare("rm -r .git; git init -q; git add .")
    script = """
        date > coverage/lcov.info; date > coverage/index.js; rm .coverage.yml; date > Cargo.lock
        mv target/kept $TMPDIR; mkdir target/new && mv target/new $TMPDIR
    """
    result = world.audit(*sh(script)).expect(ESCAPED)
    assert result.escaped_targets == world.paths(*tracked[:3], "target/kept")
    assert {world.path(name).read_text() for name in tracked} == {"source\n"}
    assert world.path("coverage/lcov.info").exists()


@pytest.mark.parametrize("tree", ["out", "~/build"])
def test_coverage_counts_need_the_compilers_notes(user_world, tree):
    world = user_world
    directory = world.write(f"{tree}/CTestTestfile.cmake").parent
    world.write(f"{tree}/sub/app.c", "int main(void) { return 0; }\n")
    world.prepare(f"cd {directory}/sub; gcc --coverage -o app app.c")
    result = world.audit(*sh(f"cd {directory}; sub/app; sub/app; date > sub/other.gcda"))
    assert result.escaped_targets == world.paths(f"{tree}/sub/other.gcda")
    assert world.path(f"{tree}/sub/app.gcda").exists()
