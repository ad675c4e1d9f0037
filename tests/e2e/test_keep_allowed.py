"""arm --keep-allowed, in both shadows."""
import arming
import pytest
from arming import arm, run
from test_sections import in_tests
from world import OWN_ERROR, sh


@pytest.fixture(autouse=True, params=["overlay", "redirect"])
def shadow(request, monkeypatch):
    monkeypatch.setattr(arming, "SHADOW", request.param)


def keep(world, config, script):
    """Returns the result, and checks that only what it lists has changed outside out/."""
    world.write("unscathed.conf", config)
    before = world.snapshot()
    result = run(world, "arm", *sh(script), options=["--keep-allowed"])
    kept = result.inventory["kept"]
    after = world.snapshot()
    for path in {*before, *after}:
        is_on_the_way = any(f"{file}/".startswith(f"{path}/") for file in kept)
        assert is_on_the_way or before.get(path) == after.get(path)
    result.kept = set(kept)
    return result


def test_allowed_files_come_out_and_nothing_else(world):
    world.write("out/old", "old")
    world.write("out/gone", "stays")
    result = keep(world, "allow out/\ndeny out/golden/\nallow ~/.new/*.log\n", """
        echo new > out/old; rm out/gone; mkdir -p out/golden ~/.new; echo > out/golden/a
        echo > ~/.new/a.log; echo > ~/.new/a.txt; echo > "$TMPDIR/t"; rm ~/diary
        ln -s ~/.app out/link; echo > out/link/settings; ln -s ~/.app/settings out/file
        mkdir -p "$TMPDIR/d/e"; echo 1 > "$TMPDIR/d/e/f"; mv "$TMPDIR/d" out/; exit 3""").expect(3)
    assert result.kept == world.paths("out/old", "out/d/e/f", "~/.new/a.log")
    assert sorted(path.name for path in world.path("out").iterdir()) == ["d", "gone", "old"]
    assert [world.path(name).read_text() for name in ("out/old", "out/d/e/f")] == ["new\n", "1\n"]


def test_moved_directory_is_judged_file_by_file(user_world):
    script = "mkdir -p new/golden; echo > new/a; echo > new/golden/b; mv new out/site"
    result = keep(user_world, "allow out/\ndeny out/site/golden/\n", script)
    assert result.kept == user_world.paths("out/site/a")


def test_protected_directory_is_not_made_for_an_allowed_file(user_world):
    result = keep(user_world, "allow **/*.log\n", "mkdir gen; echo > gen/a.log; echo > data/b.log")
    assert result.kept == user_world.paths("data/b.log")
    assert "no rule allows making its directory" in result.stderr


def test_section_lets_out_only_what_its_tests_wrote(world):
    config = "allow out/\n[test owner]\nallow ~/.new/\n[test strict]\ndeny out/\n"
    result = keep(world, config, in_tests(
        owner="mkdir ~/.new; cd ~/.new; echo > own; echo > shared; echo > linked; cd -; ln ~/.new/linked out/l",
        other="echo > ~/.new/foreign; echo >> ~/.new/shared; echo > out/a; echo >> out/l",
        strict="echo > out/b"))
    assert result.kept == world.paths("~/.new/own", "out/a", "out/l")
    assert "shared in the shadow: an escape changed it too" in result.stderr


def test_runners_reports_come_out_but_not_their_caches(user_world):
    for marker in "web/package.json", "pom.xml":
        user_world.write(marker)
    reports = ".coverage", "web/coverage/lcov.info", "target/surefire-reports/TEST-a.xml"
    rest = "target/classes/A.class", "lib/coverage/__pycache__/a.pyc", "coverage/a", "web/coverage/no"
    script = "".join(f"mkdir -p $(dirname {name}); echo > {name}\n" for name in reports + rest)
    assert keep(user_world, "deny web/coverage/no\n", script).kept == user_world.paths(*reports)


def test_link_on_the_host_is_not_followed(user_world):
    user_world.prepare("ln -s ~ out/r")
    result = keep(user_world, "allow out/\n", "rm out/r; mkdir out/r; echo > out/r/diary")
    assert "--keep-allowed cannot bring out" in result.expect(OWN_ERROR).stderr


def test_only_the_user_can_ask_for_it(user_world):
    user_world.write("unscathed.conf", "allow ~/\nkeep-allowed\n")
    arm(user_world, *sh("echo > ~/diary")).expect_refusal("unscathed.conf:2", "came with the checkout")
    own = user_world.write("~/own.conf", "keep-allowed\n")
    user_world.unscathed("survey", "--config", own, "m.json").expect_refusal("no --keep-allowed")
