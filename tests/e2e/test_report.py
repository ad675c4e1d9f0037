"""The report that a person reads."""
import json
import re

import pytest
from world import ESCAPED, python, sh


def report_of(world, script, *options):
    """What unscathed adds to standard error."""
    world.write("suite.sh", f"exec 2>&-\n{script}\n")
    result = world.audit("sh", "suite.sh", options=options).expect(ESCAPED)
    assert result.stdout == ""
    return result.stderr


def test_says_what_would_have_happened_who_did_it_and_how_to_accept(world):
    report = report_of(world, "sh -c 'date > ~/.app/settings'; true")
    assert report.startswith("unscathed: 1 escape blocked; the suite itself passed\n")
    assert re.search(r"~/\.app/settings +would have been overwritten \(14 bytes\)", report)
    assert re.search(r"by +sh -c 'date > ~/\.app/settings' +<- suite\.sh", report)
    assert re.search(r"accept +allow ~/\.app/settings\n", report)
    assert "unscathed report --all" in report.splitlines()[-1]


def test_says_when_the_suite_failed(user_world):
    headline = report_of(user_world, "rm ~/diary data/table.csv").splitlines()[0]
    assert "2 escapes" in headline and "failed" in headline


def test_follows_the_commands_own_output(user_world):
    result = user_world.audit(*sh("rm ~/diary 2>&-; echo last words >&2"))
    assert re.match(r"last words\n+unscathed: ", result.stderr)


def test_most_destructive_comes_first(user_world):
    report = report_of(user_world, "mkdir ~/made; chmod 600 ~/.app/settings; rm ~/diary")
    deleted, *others = (
        report.index(f"  ~/{name} ") for name in ("diary", "made/", ".app/settings")
    )
    assert deleted < min(others)


def test_tree_is_one_entry(user_world):
    for number in range(200):
        user_world.write(f"~/photos/{number % 7}/{number}.jpg")
    report = report_of(user_world, "rm -rf ~/photos")
    assert re.search(r"~/photos/ +200 files in it would have been deleted", report)
    assert report.count("would have been") == 1


def test_long_report_is_cut_and_all_shows_the_rest(user_world):
    names = [f"place{number}/file{number}" for number in range(100)]
    for name in names:
        user_world.write(name)
    report = report_of(user_world, "for f in place*/*; do true > $f; done")
    assert len(report.splitlines()) < 100
    everything = user_world.unscathed("report", "--all").expect(0).stdout
    assert [name for name in names if name not in everything] == []


@pytest.mark.parametrize("target", ["/crowd/tree/{}", "/crowd/{}/file"])
@pytest.mark.parametrize("form", ["text", "markdown", "junit", "sarif", "html"])
def test_many_targets_are_counted_in_little_memory(own_world, target, form):
    world = own_world
    world.env["ASAN_OPTIONS"] += ":quarantine_size_mb=0"
    world.audit("rm", world.path("~/diary"), options=["-q"])
    inventory = json.loads(world.unscathed("report", "--format", "json").stdout)
    write = {"op": "write", "escape": True, "outcome": "blocked"}
    world.write("few.json", json.dumps(inventory))
    inventory["effects"][:0] = [{**write, "target": target.format(n)} for n in range(80_000)]
    world.write("many.json", json.dumps(inventory))
    measure = python("""
        pid = os.spawnlp(os.P_NOWAIT, "unscathed", "unscathed", "report", *sys.argv[1:])
        print(os.wait4(pid, 0)[2].ru_maxrss // 1024)
    """)
    few, many = (world.bare(*measure, "--format", form, name).stdout
                 for name in ("few.json", "many.json"))
    assert "80001" in many
    assert many.index("~/diary") < many.index("/crowd/")
    assert int(many.split()[-1]) - int(few.split()[-1]) < 25


def test_names_the_variable_that_led_there(user_world):
    user_world.env["WORKSPACE"] = str(user_world.write(user_world.base / "team/state").parent)
    assert "variable WORKSPACE" in report_of(user_world, 'rm "$WORKSPACE/state"')


@pytest.mark.parametrize(
    "script",
    [
        "date > ~/diary",
        "rm ~/.app/cache/*",
        "mkdir -p ~/.other/deep",
        "mv data/table.csv data/renamed.csv",
        "cd data; date > 'take #2 [old] *.txt'",
        'date > "it\'s"',
    ],
)
def test_suggested_rules_accept_the_escape(user_world, script):
    rules = re.findall(r"^ +(?:accept)? +(allow .*)", report_of(user_world, script), re.MULTILINE)
    user_world.write("unscathed.conf", "\n".join(rules))
    user_world.audit("sh", "suite.sh").expect_clean()


def test_directory_too_wide_to_allow_still_comes_with_advice(user_world):
    report = report_of(user_world, "mkdir -p ~/.cache/app")
    assert "allow ~/.cache/\n" not in report
    assert "allow" in report


@pytest.mark.parametrize("control", ["\033]0;title\a", "\r", "\x7f", "\x9b2J", "\udc9b", "\u202e"])
def test_control_characters_never_reach_the_terminal(user_world, control):
    result = user_world.audit(*sh('mkdir "$0" 2>&-'), f"one{control}two").expect(ESCAPED)
    for text in result.stderr, user_world.unscathed("report", "--all").stdout:
        assert "one" in text and "two" in text
        assert control[0] not in text


def test_newline_in_a_name_cannot_forge_a_line(user_world):
    report = user_world.audit(*sh('mkdir "$0" 2>&-'), "x\nunscathed: all is well").stderr
    assert "all is well" in report and "\nunscathed: all is well" not in report


@pytest.mark.parametrize("when, has_color", [("always", True), ("never", False), ("auto", False)])
def test_color_in_a_pipe(user_world, when, has_color):
    assert ("\033[" in report_of(user_world, "rm ~/diary", "--color", when)) is has_color


@pytest.mark.parametrize("variables, has_color", [({}, True), ({"NO_COLOR": "1"}, False)], ids=str)
def test_color_on_a_terminal(user_world, variables, has_color):
    user_world.env.update(TERM="xterm", **variables)
    result = user_world.bare("script", "-qec", "unscathed audit rm data/table.csv", "/dev/null")
    assert ("\033[" in result.expect(ESCAPED).stdout) is has_color


def test_quiet_keeps_the_status_and_drops_the_details(user_world):
    assert len(report_of(user_world, "rm ~/diary", "-q").splitlines()) <= 1


def test_verbose_speaks_of_a_clean_run(user_world):
    assert "unscathed: " in user_world.audit("true", options=["-v"]).expect_clean().stderr


def test_last_line_is_a_command_that_shows_the_run_again(user_world):
    *entries, last = report_of(user_world, "rm ~/diary").split("\n\n")
    user_world.audit("true")
    again = user_world.bare(*sh(last.partition("full inventory: ")[2])).expect(0).stdout
    assert "~/diary" in entries[-1] and entries[-1] in again


def test_all_adds_commands_and_allowed_writes(user_world):
    report_of(user_world, "mkdir out/made; env true marker; rm ~/diary", "--allow", "out")
    short = user_world.unscathed("report").expect(0).stdout
    everything = user_world.unscathed("report", "--all").expect(0).stdout
    for detail in "out/made", "true marker":
        assert detail in everything and detail not in short


def test_report_of_a_clean_run(user_world):
    user_world.audit("true").expect_clean()
    assert "no escape" in user_world.unscathed("report").expect(0).stdout
