"""A survey's verdicts, what it says a mutant let loose, and how it is spread out and stopped."""
import json
import os
import pty
import shutil
import signal
import socket
import uuid

import pytest
from surveying import (finish_survey, mutation, output_of, parse_survey, register, start_survey,
                       survey)
from world import ESCAPED, OWN_ERROR, PYTHON, is_running

SUITE = """
    guard=on sum=4 limit=10
    { true > /dev/null/unscathed/test_guard; } 2> /dev/null
    if [ $guard = on ]; then echo "test_guard passed in $$ ms"; else
        rm ~/diary; echo test_guard failed; exit 1; fi
    [ $sum = 4 ] || { echo test_sum failed; exit 1; }
"""
GUARD_OFF = mutation("guard off", "guard=on", "guard=off", expectRed="test_guard")
WRONG_SUM = mutation("wrong sum", "sum=4", "sum=5", expectRed="test_sum")
UNTESTED = mutation("untested", "limit=10", "limit=11")
ELSEWHERE = mutation("elsewhere", "sum=4", "sum=6", expectRed="test_guard")


def project(world, *mutations, **more):
    world.write("t.sh", SUITE)
    register(world, *mutations, **more)


@pytest.mark.parametrize("shadow", ["auto", "redirect"])
def test_each_mutant_has_a_verdict_and_the_host_is_untouched(world, shadow):
    project(world, GUARD_OFF, WRONG_SUM, UNTESTED, ELSEWHERE)
    world.path("t.sh").chmod(0o444)
    os.link(world.path("t.sh"), world.path("other-name.sh"))
    before = world.snapshot()
    result = survey(world, "--shadow", shadow, "-j2", "../m.json", cwd="data").expect(ESCAPED)
    assert world.snapshot() == before
    assert list(result.verdicts.items()) == [
        ("guard off", "killed"), ("wrong sum", "killed"), ("untested", "survived"),
        ("elsewhere", "wrong-red")]
    loose = result.mutants.pop("guard off")
    diary = str(world.path("~/diary"))
    assert [(e["op"], e["target"], e["test"]) for e in loose["escapes"]] == [
        ("delete", diary, "test_guard")]
    assert [c["argv"] for c in loose["commands"]] == [["rm", diary]]
    assert [(c["path"], c["change"]) for c in loose["changes"]] == [(diary, "deleted")]
    assert not any(m["escapes"] or m["commands"] or m["changes"] for m in result.mutants.values())
    report = result.stderr.partition("1 of 4 mutants let an escape loose")[2]
    assert report.index("dangerous test test_guard") < report.index("~/diary would have been del")
    assert report.index("~/diary") < report.index("untested (t.sh:1)")


@pytest.mark.parametrize("shadow", ["auto", "redirect"])
def test_a_mutation_shows_through_the_files_other_names(world, shadow):
    world.write("data/h1", "good\n")
    world.prepare("mkdir data/sub; ln data/h1 data/sub/h2")
    register(world, mutation("bad", "good", "bad", "data/h1"), command="grep good data/sub/h2")
    before = world.snapshot()
    result = survey(world, "--shadow", shadow, "--timeout", "30", "m.json")
    assert world.snapshot() == before
    assert result.verdicts == {"bad": "killed"} and result.mutants["bad"]["gaps"] == []


@pytest.mark.parametrize("shadow", ["auto", "redirect"])
def test_a_name_that_a_mutation_cannot_reach_is_a_gap(user_world, shadow):
    world = user_world
    world.write("data/h1", "good\n")
    world.prepare("mkdir data/sub; ln data/h1 data/sub/h2; chmod 100 data/sub")
    register(world, mutation("bad", "good", "bad", "data/h1"), command="grep good data/sub/h2")
    result = survey(world, "--shadow", shadow, "--timeout", "30", "m.json")
    assert [gap["kind"] for gap in result.mutants["bad"]["gaps"]] == ["shadow-differs"]


def test_the_store_has_the_survey_and_each_mutants_run(user_world):
    world = user_world
    project(world, GUARD_OFF)
    result = survey(world, "m.json")
    mutant = result.mutants["guard off"]
    assert parse_survey(world.unscathed("report", "--format", "json").stdout) == result.survey
    assert "dangerous test test_guard" in world.unscathed("report").expect(0).stdout
    assert output_of(world, mutant) == "test_guard failed\n"
    for source in (), ("--from", mutant["run"]):
        story = world.unscathed("replay", *source, "--at", "0", "~/diary").expect(0)
        assert story.stdout == "dear diary\n"
    assert "survey   escaped     1 of 1 killed" in world.unscathed("runs").stdout
    world.unscathed("report", "--format", "output").expect_refusal("usage", "is a survey")
    world.unscathed("report", "--format", "mutation", mutant["run"]).expect_refusal(
        "usage", "is for a survey")


def test_the_exit_status_says_whether_all_were_killed(user_world):
    project(user_world, WRONG_SUM, UNTESTED)
    survey(user_world, "m.json").expect(1)
    result = survey(user_world, "-q", "--only", "wrong*", "m.json").expect(0)
    assert (result.verdicts, result.stderr) == ({"wrong sum": "killed"}, "")


@pytest.mark.parametrize("arguments, cause", [
    (["--only", "nothing"], "matches"),
    (["--shard", "0/2"], "K/N"),
    (["--shard", "3/2"], "K/N"),
    (["-j0"], "from 1"),
    (["--keep", "out/"], "--keep"),
    (["-o", "missing/survey.json"], "cannot write"),
])
def test_bad_options_are_refused_before_anything_runs(user_world, arguments, cause):
    project(user_world, UNTESTED)
    result = survey(user_world, *arguments, "m.json").expect_refusal(cause)
    assert "control run" not in result.stderr


def test_a_red_control_ends_the_survey_unless_it_is_expected(user_world):
    world = user_world
    project(world, WRONG_SUM, ELSEWHERE, command="sh t.sh; echo test_old failed; exit 1")
    result = survey(world, "m.json").expect_refusal("control", "| test_old failed")
    assert result.survey is None
    result = survey(world, "--red-control", "m.json").expect(1)
    assert result.verdicts == {"wrong sum": "killed", "elsewhere": "survived"}
    assert result.survey["control"]["exit"] == {"code": 1}
    project(world, UNTESTED, command="false")
    survey(world, "--red-control", "m.json").expect_refusal("expectRed", "untested")


def test_what_the_control_does_too_is_told_once_whatever_its_names(user_world):
    world = user_world
    world.write("t.sh", """
        limit=10
        directory=$(mktemp -d ~/work.XXXXXXXX)
        touch "$directory/inner" "$TMPDIR/x" "$STATE/x" "$(mktemp)"
        mktemp -p ~ draft-XXXXXX.txt
    """)
    register(world, UNTESTED, mutation("other", "limit=10", "limit=12", command=["sh", "t.sh"]))
    result = survey(world, "--sentinel", "STATE", "m.json").expect(1)
    assert not any(m["escapes"] or m["commands"] or m["changes"] for m in result.mutants.values())
    control = result.survey["control"]
    assert len(control["runs"]) == 2
    assert [e["op"] for e in control["escapes"]].count("mkdir") == 1
    assert "with no mutation" in result.stderr


def test_a_failed_build_is_no_verdict_and_a_stubbed_shell_still_runs_the_suite(user_world):
    world = user_world
    world.write("source", "echo 'it''s fine'\n")
    register(world, mutation("no build", "echo", "broken", "source"),
             mutation("red", "echo", "false", "source"),
             build="! grep -q 'broken' source && cp source out/built", command=". out/built")
    result = survey(world, "--allow", "out/", "--stub", "sh", "m.json").expect(1)
    assert result.verdicts == {"no build": "unviable", "red": "killed"}
    assert not world.path("out/built").exists()


@pytest.mark.parametrize("shadow", ["auto", "redirect"])
def test_make_check_rebuilds_for_each_mutant_and_the_build_stays_as_it_was(own_world, shadow):
    world = own_world
    if not shutil.which("cc", path=world.env["PATH"]):
        pytest.skip("cc is not installed")
    world.write("sum.c", "int main(void) { int unused = 1; return 2 + 2 != 4; }\n")
    world.write("Makefile", b"check: build/sum\n\tbuild/sum\nbuild/sum: sum.c\n\tcc -o $@ $<\n")
    world.prepare("mkdir build; make check")
    register(world, mutation("minus", "2 + 2", "2 - 2", "sum.c"),
             mutation("unused", "= 1", "= 2", "sum.c"), command="make check")
    before = world.snapshot()
    result = survey(world, "--shadow", shadow, "--allow", "build/", "m.json").expect(1)
    assert world.snapshot() == before
    assert result.verdicts == {"minus": "killed", "unused": "survived"}
    assert all("cc -o build/sum" in output_of(world, m) for m in result.mutants.values())
    assert result.mutants["unused"]["commands"] == []


def test_pythons_cache_does_not_hide_a_mutant_of_the_same_size(own_world):
    world = own_world
    world.write("app.py", "ANSWER = 42\n")
    command = [PYTHON, "-Sc", "import app; assert app.ANSWER == 42"]
    world.bare(*command).expect(0)
    register(world, mutation("other", "42", "43", "app.py"), command=command)
    survey(world, "m.json").expect(0)


def test_a_timeout_ends_the_whole_tree(own_world):
    world = own_world
    world.write("t.sh", "true\n")
    register(world, mutation("hangs", "true", "sleep 600 & echo $!; wait"))
    result = survey(world, "m.json").expect(1)
    assert result.verdicts == {"hangs": "timeout"}
    assert not is_running(int(output_of(world, result.mutants["hangs"])))


def test_long_output_is_cut_in_the_store_but_judged_whole(own_world):
    world = own_world
    noise = "yes | head -c 1500000"
    world.write("t.sh", "true\n")
    register(world, mutation("loud", "true", f"echo first; {noise}; echo test_x; {noise}; "
                             "echo last; false", expectRed="test_x"))
    output = output_of(world, survey(world, "m.json").expect(0).mutants["loud"])
    assert output.startswith("first\n") and output.endswith("last\n")
    assert "test_x" not in output and "bytes of output are left out" in output
    assert 2**20 < len(output) < 2**20 + 100


@pytest.mark.parametrize("family", ["AF_UNIX", "AF_INET"])
def test_a_mutant_that_met_a_neighbours_socket_runs_again_alone(own_world, family):
    world = own_world
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = probe.getsockname() if family == "AF_INET" else f"\0{uuid.uuid4()}"
    # Whoever gets the address holds it long enough for the other to run into it.
    world.write("t.py", f"""
        import socket, time
        MUTANT = 0
        if MUTANT:
            held = socket.socket(socket.{family})
            held.bind({address!r})
            time.sleep(1)
    """)
    register(world, *(mutation(n, "MUTANT = 0", f"MUTANT = {n}", "t.py") for n in "12"),
             command=[PYTHON, "-IS", "t.py"])
    assert survey(world, "-j2", "m.json").verdicts == {"1": "survived", "2": "survived"}


def test_an_interruption_keeps_the_verdicts_so_far(own_world):
    world = own_world
    project(world, WRONG_SUM, mutation("slow", "limit=10", "; sleep 600"), UNTESTED)
    job = start_survey(world, "--timeout", "600", "m.json")
    while b"[1/3] killed" not in (line := job.process.stderr.readline()):
        assert line
    os.killpg(job.process.pid, signal.SIGINT)
    result = finish_survey(job).expect(128 + signal.SIGINT)
    assert result.verdicts == {"wrong sum": "killed"}
    assert "2 of 3 mutants have no verdict" in result.stderr
    assert list(world.temp.iterdir()) == []


def test_a_terminal_gets_an_estimate_in_place_of_lines(own_world):
    project(own_world, WRONG_SUM)
    ours, theirs = pty.openpty()
    survey(own_world, "m.json", stderr=theirs).expect(0)
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"\r\033[K0/1: 0 killed, 0 dangerous; about " in shown and b"[1/1]" not in shown


def test_shards_merge_into_the_whole_even_from_another_checkout(own_world):
    world = own_world
    project(world, WRONG_SUM, GUARD_OFF, UNTESTED)
    shards = [survey(world, "--shard", f"{k}/4", "m.json") for k in range(1, 5)]
    assert [len(shard.mutants) for shard in shards] == [1, 1, 1, 0]
    files = [shard.file for shard in shards]
    files[1].write_text(files[1].read_text().replace(str(world.home), "/home/elsewhere"))
    world.unscathed("merge", "-o", "out/part.json", files[2], files[1]).expect(0)
    assert "only shards 3, 2 of 4" in world.unscathed("report", "out/part.json").stdout
    world.unscathed("merge", "-o", "out/all.json", "out/part.json", files[0], files[3]).expect(0)
    whole = parse_survey(world.path("out/all.json").read_text())
    assert [m["name"] for m in whole["mutants"]] == ["wrong sum", "guard off", "untested"]
    assert whole["mutants"][1]["escapes"][0]["target"] == str(world.path("~/diary"))
    assert "only shard" not in world.unscathed("report", "out/all.json").stdout

    merge = "merge", "-o", "out/bad.json", files[0]
    world.unscathed(*merge, files[0]).expect_refusal("wrong sum", "is in both")
    world.unscathed(*merge, "m.json").expect(OWN_ERROR)
    files[2].write_text(files[2].read_text().replace("limit=10", "limit=99"))
    world.unscathed(*merge, files[2]).expect_refusal("another version of t.sh")
    assert not world.path("out/bad.json").exists()


def test_the_mutation_report_tells_the_harm_and_serves_as_a_registry(own_world):
    world = own_world
    world.write("a.sh", "smile='\U0001f600' a=1\n")
    both = {"name": "both", "edits": [
        {"file": "a.sh", "find": "a=1", "replace": "a=2"},
        {"file": "t.sh", "find": "sum=4", "replace": "sum=7"}]}
    project(world, GUARD_OFF, ELSEWHERE, both)
    first = survey(world, "m.json")
    text = world.unscathed("report", "--format", "mutation").expect(0).stdout
    files = json.loads(text)["files"]
    guard, elsewhere = files["t.sh"]["mutants"]
    assert (guard["status"], elsewhere["status"]) == ("Killed", "RuntimeError")
    assert "~/diary would have been deleted" in guard["statusReason"]
    assert files["a.sh"]["mutants"][0]["location"]["start"] == {"line": 1, "column": 12}
    world.write("report.json", text)
    again = survey(world, "report.json", "--", "sh", "t.sh")
    assert again.verdicts == first.verdicts
    assert again.mutants["both"]["edits"] == first.mutants["both"]["edits"]


def test_names_cannot_act_on_a_terminal_or_start_a_line(own_world):
    project(own_world, {**GUARD_OFF, "name": "\033[2J\n::error::x"})
    shown = survey(own_world, "-v", "m.json").expect(ESCAPED).stderr
    assert "\033" not in shown
    assert not any(line.lstrip().startswith("::") for line in shown.splitlines())


def test_json_holds_no_command_for_a_ci_system(own_world):
    project(own_world, {**GUARD_OFF, "name": "###[error]x"})
    result = survey(own_world, "m.json").expect(ESCAPED)
    assert list(result.verdicts) == ["###[error]x"]
    for text in result.file.read_text(), own_world.unscathed("report", "--format", "json").stdout:
        assert "[error]" in text and "##[" not in text


def test_merged_shards_keep_what_a_later_release_added(own_world):
    project(own_world, WRONG_SUM, UNTESTED)
    files = [survey(own_world, "--shard", f"{k}/2", "m.json").file for k in (1, 2)]
    for key, file in zip("ab", files):
        shard = json.loads(file.read_text())
        location = shard["mutants"][0]["edits"][0]["location"]
        for each in location, location["start"], shard["control"]["exit"], shard["sources"][0]:
            each[key] = 1
        file.write_text(json.dumps(shard))
    own_world.unscathed("merge", "-o", "out/all.json", *files).expect(0)
    whole = json.loads(own_world.path("out/all.json").read_text())
    assert {"a", "b"} <= whole["control"]["exit"].keys() & whole["sources"][0].keys()
    for key, mutant in zip("ab", whole["mutants"]):
        location = mutant["edits"][0]["location"]
        assert location[key] == location["start"][key] == 1
