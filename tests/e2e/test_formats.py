"""The SARIF, JUnit, Markdown and HTML reports."""
import json
import os
import re
import shutil
from html import unescape
from xml.etree import ElementTree

import pytest

from world import ESCAPED, sh

HOSTILE = "<img src=x onerror=f()>&]]>``[a](1){0}\x1b[2J\n::error::##[error]\uffff<!--<script>"
MARK = 'mark() { true 2>/dev/null >"/dev/null/unscathed/$1"; }; '
OLD = MARK + "mark tests/test_b.py::test_b; echo new > ~/.app/settings"
SCRIPT = OLD + "; mark tests/test_é.py::test_a; rm ~/diary; mark ''; mktemp ~/run.XXXXXXXX"


@pytest.fixture
def world(own_world):
    return own_world


def report(world, form, *arguments):
    return world.unscathed("report", "--format", form, *arguments).expect(0).stdout


def run_with_one_known(world):
    world.unscathed("arm", "-o", "old.json", *sh(OLD)).expect(0)
    world.unscathed("arm", "--check", "--baseline", "old.json", *sh(SCRIPT)).expect(ESCAPED)


def run_survey(world):
    world.write("guard.sh", "true\n")
    replacements = {"wipes": "rm ~/diary; false", "fails": "false", "lives": ":"}
    mutations = [
        {"name": name, "file": "guard.sh", "find": "true", "replace": text}
        for name, text in replacements.items()
    ]
    world.write("m.json", json.dumps({"command": "sh guard.sh", "mutations": mutations}))
    world.unscathed("survey", "-o", "survey.json", "m.json").expect(ESCAPED)


def junit_results(text):
    cases = ElementTree.fromstring(text).iter("testcase")
    return {case.get("name"): [child.tag for child in case] for case in cases}


def test_sarif_has_what_code_scanning_needs(world):
    run_with_one_known(world)
    sarif = json.loads(report(world, "sarif"))
    assert sarif["version"] == "2.1.0" and "$schema" in sarif
    (run,) = sarif["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert len({rule["id"] for rule in rules}) == len(rules)
    assert all(r[key]["text"] for r in rules for key in ("shortDescription", "fullDescription", "help"))
    seen = []
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"] and result["message"]["text"]
        place = result["locations"][0]["physicalLocation"]
        assert place["region"]["startLine"] >= 1
        seen.append((result["ruleId"], result["level"], place["artifactLocation"]["uri"]))
    assert seen == [
        ("deletes", "error", "tests/test_%C3%A9.py"),
        ("creates", "error", "unscathed.conf"),
        ("overwrites", "note", "tests/test_b.py"),
    ]


def test_sarif_fingerprints_differ_but_hold_on_another_machine(world):
    def fingerprints():
        world.unscathed("arm", *sh(SCRIPT)).expect(0)
        results = json.loads(report(world, "sarif"))["runs"][0]["results"]
        return {result["partialFingerprints"]["primaryLocationLineHash"] for result in results}

    first = fingerprints()
    world.env["HOME"] = str(world.home.rename(world.base / "elsewhere"))
    assert len(first) == 3 and fingerprints() == first


def test_junit_and_markdown_tell_new_from_known(world):
    run_with_one_known(world)
    assert junit_results(report(world, "junit")) == {
        "tests/test_é.py::test_a": ["failure"],
        "(outside any test)": ["failure"],
        "tests/test_b.py::test_b": ["skipped"],
    }
    new, known = report(world, "markdown").split("### Known escapes")
    assert new.startswith("## unscathed: 2 new escapes, 1 known\n")
    assert "`~/diary` would have been deleted" in new and "`~/.app/settings`" in known


def test_a_clean_run_passes_and_one_with_a_gap_does_not(world):
    inventory = world.audit("true").inventory
    assert junit_results(report(world, "junit")) == {"no escapes": []}
    assert json.loads(report(world, "sarif"))["runs"][0]["results"] == []
    inventory.update(verdict="incomplete", gaps=[{"kind": "unknown-call", "detail": "call 999"}])
    world.write("gap.json", json.dumps(inventory))
    assert junit_results(report(world, "junit", "gap.json")) == {"(gaps)": ["error"]}
    for form in "sarif", "markdown", "html":
        assert "call 999" in report(world, form, "gap.json")


def test_a_survey_is_reported_by_mutant(world):
    run_survey(world)
    assert junit_results(report(world, "junit", "survey.json")) == {
        "wipes": ["failure"], "fails": [], "lives": ["failure"]
    }
    (result,) = json.loads(report(world, "sarif", "survey.json"))["runs"][0]["results"]
    assert "mutant: wipes" in result["message"]["text"]
    markdown = report(world, "markdown", "survey.json")
    assert "2 of 3 mutants killed" in markdown and "survived: lives" in markdown
    assert "allow" not in markdown


def edited_survey(world, edit):
    run_survey(world)
    survey = json.loads(world.path("survey.json").read_text())
    edit(survey["mutants"])
    return world.write("edited.json", json.dumps(survey))


def test_mutants_of_one_name_stay_apart(world):
    def rename(mutants):
        for mutant, name in zip(mutants, ["same", "same (2)", "same"]):
            mutant["name"] = name

    assert junit_results(report(world, "junit", edited_survey(world, rename))) == {
        "same": ["failure"], "same (2)": [], "same (3)": ["failure"]
    }


def test_an_unfinished_survey_does_not_pass(world):
    def keep_the_killed(mutants):
        mutants[:] = [mutant for mutant in mutants if mutant["name"] == "fails"]

    file = edited_survey(world, keep_the_killed)
    assert "1 of 1 mutant killed, and 2 more without a verdict" in report(world, "markdown", file)
    assert '"grade":"doubtful"' in report(world, "html", file)
    assert junit_results(report(world, "junit", file)) == {"fails": [], "(unfinished)": ["error"]}
    (run,) = json.loads(report(world, "sarif", file))["runs"]
    assert run["invocations"][0]["executionSuccessful"] is False


def run_hostile(world):
    world.env["NAME"] = HOSTILE
    script = MARK + 'mark "t.py::$NAME"; mkdir ~/"$NAME$(printf "\\377")"'
    world.unscathed("arm", "--check", *sh(script)).expect(ESCAPED)


def test_names_stay_text_in_every_format(world):
    run_hostile(world)
    texts = {form: report(world, form) for form in "text json sarif junit markdown html baseline".split()}
    for text in texts.values():
        assert "onerror" in text and text.encode()
        assert not re.search(r"\x1b|##\[|^\s*::", text, re.M)
    assert "<img src=x" in ElementTree.fromstring(texts["junit"]).find(".//failure").text
    assert "<img" not in texts["html"] and "<!--" not in texts["html"]
    assert "onerror" not in re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", texts["markdown"])
    message = json.loads(texts["sarif"])["runs"][0]["results"][0]["message"]["text"]
    assert r"\[a\](1){{0}}" in message


def test_the_page_has_file_contents_only_on_request(world):
    world.unscathed("arm", *sh("echo new > ~/.app/settings")).expect(0)
    assert "colour = true" not in report(world, "html")
    assert '"-colour = true","+new"' in report(world, "html", "--contents")
    world.unscathed("report", "--contents").expect_refusal("usage", "--format html")


# Appended to the page: uses it as a person would, and leaves what each step showed in the document.
VISITOR = """<script>
const seen = {};
const look = (name) => { seen[name] = document.getElementById("view").innerText; };
for (const button of document.querySelectorAll("#views button")) {
  button.click();
  dispatchEvent(new Event("hashchange"));
  look(button.textContent);
}
seen.elements = document.querySelectorAll("*").length;
seen.images = document.images.length;
document.querySelector(".more").click();
look("more");
document.getElementById("filter").value = "FILE-1999";
document.getElementById("filter").dispatchEvent(new Event("input"));
look("filtered");
document.body.textContent = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_works_in_a_browser(world):
    run_hostile(world)
    inventory = json.loads(report(world, "json"))
    (effect,) = inventory["effects"]
    plain = {key: effect[key] for key in ("op", "outcome", "command", "at")}
    inventory["effects"] += [{**plain, "target": f"/srv/file-{n}"} for n in range(2000)]
    world.write("many.json", json.dumps(inventory))
    page = world.write("page.html", (report(world, "html", "many.json") + VISITOR).encode())
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom
        --disable-background-networking --disable-component-update""".split()
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND")
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    document = world.bare(shutil.which("chromium"), *flags, page.as_uri()).expect(0).stdout
    seen = json.loads(unescape(re.search(r"<body>(.*)</body>", document, re.S)[1]))
    assert "~/<img src=x onerror=f()>" in seen["By target"] and seen["images"] == 0
    assert seen["By test"].startswith("t.py::<img src=x")
    assert "mkdir" in seen["Processes"]
    assert seen["elements"] < 2000
    assert "file-300" not in seen["All effects"] and "file-300" in seen["more"]
    assert re.findall(r"file-\d+", seen["filtered"]) == ["file-1999"]
