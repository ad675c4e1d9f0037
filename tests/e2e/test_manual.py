"""The commands that the manual shows are run, and must print what it says that they print.

In the Markdown pages, a `sh` block is run, a `console` block is run and compared, and a `conf` block
is loaded. A page's blocks share one project, in their order.
"""
import json
import re

import pytest
from naming import need
from world import ESCAPED, PYTHON, SOURCE

PAGES = ["README.md", *(f"doc/{page.name}" for page in sorted((SOURCE / "doc").glob("*.md")))]

# These build or install the project, and .ci/release has a step for each.
BUILDS = r"examples/run|tests/run|build-aux/setup|(sudo )?make |sudo apt|tar |\./configure|sha256sum |pip install |npm install "

# Those that are not to exit with 0.
STATUSES = {
    "unscathed audit -- python3 -B -m pytest -q": ESCAPED,
    "unscathed arm --check --allow out/ --keep out/junit.xml": ESCAPED,
    "unscathed survey --guards": ESCAPED,
    "unscathed survey -j2": ESCAPED,
    "unscathed survey -o known.json": ESCAPED,
    "unscathed survey mutants.out": 1,
    "unscathed survey reports/": 1,
    "for shard in": 1,
}

DIFF = """\
--- a/data/table.csv
+++ b/data/table.csv
@@ -2 +2 @@
-1,2
+1,3
"""


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", (SOURCE / page).read_text(), re.M | re.S)


def anchors_of(file):
    headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def add_program(world, name, script):
    directory = world.write(world.base / "bin" / name, f"#!/bin/sh\n{script}\n", 0o755).parent
    world.env["PATH"] = f"{directory}:{world.env['PATH']}"


def add_mutants(world):
    """What cargo-mutants and Stryker would have left."""
    world.write("mutants.out/diff/one.diff", DIFF)
    place = {"start": {"line": 2, "column": 1}, "end": {"line": 2, "column": 2}}
    mutant = {"id": "1", "mutatorName": "Digit", "replacement": "7", "location": place}
    file = {"source": world.path("data/table.csv").read_text(), "mutants": [mutant]}
    report = json.dumps({"schemaVersion": "1", "files": {"data/table.csv": file}})
    for name in "mutation.json", "reports/mutation/mutation.json":
        world.write(name, report)


def add_example(world, name):
    example = SOURCE / "examples" / name
    for file in example.rglob("*"):
        if file.is_file():
            world.write(file.relative_to(example), file.read_bytes())
    world.write("~/.notes/config.toml", 'editor = "emacs"\n')
    world.write("~/.agent/config.toml", "ask = true\n")
    add_program(world, "pytest", f'exec {PYTHON} -B -m pytest "$@"')


def add_guarded_source(world):
    """The agent example, with its guard in src/."""
    add_example(world, "agent")
    world.prepare("mkdir -p src; mv agent.py src")
    world.write("pytest.ini", "[pytest]\npythonpath = src\n")


def add_branch(world):
    """The checkout differs from origin/main on the line that the registry mutates."""
    world.prepare("""
        git init -q
        git add agent.py
        git -c user.name=a -c user.email=a@example.test commit -qm first
        git update-ref refs/remotes/origin/main HEAD
        sed -i '/if PROTECTED in command/s/$/  # changed/' agent.py
    """)


def furnish(world, page):
    if page == "doc/guards.md":
        add_guarded_source(world)
    else:
        add_example(world, "agent" if page == "doc/survey.md" else "notes")
    world.write("app", "#!/bin/sh\n", 0o755)
    add_mutants(world)
    for runner in "cargo", "npm":
        add_program(world, runner, "exit 0")
    if page in ("doc/gate.md", "doc/inventory.md"):
        world.prepare("for n in 1 2; do unscathed arm -qo shard-$n.json -- true; done")
    if page == "doc/survey.md":
        add_branch(world)
    if page == "doc/policy.md":
        world.write("unscathed.conf", "# Build output\nallow build/\ndeny  build/golden/\n")


def run(world, command):
    wanted = next((status for start, status in STATUSES.items() if command.startswith(start)), 0)
    return world.bare("bash", "-o", "pipefail", "-c", f"exec 2>&1; {command}").expect(wanted).stdout


def pattern_for(shown):
    """A line of three dots stands for any lines. Times, run ids and the root may differ."""
    lines = ("(?:.*\n)*?" if line.strip() == "..." else re.escape(line + "\n") for line in shown)
    pattern = re.sub(r"\d{8}\\-\d{6}\\-\d{6}|\d+\\\.\d+(?=\\? ?s\b)", lambda _: r"[\d.-]+", "".join(lines))
    return pattern.replace("/src/app", "/.*")


def commands_in(block):
    """One a line, unless the block is a script."""
    lines = block.splitlines()
    if not all(re.match(f"unscathed |for .*done$|{BUILDS}", line) for line in lines):
        return [block]
    return [line for line in lines if not re.match(BUILDS, line)]


@pytest.mark.parametrize("page", [page for page in PAGES if any(kind for kind, _ in blocks_of(page))])
def test_a_pages_commands_work(user_world, page):
    need(user_world, "jq", "ast-grep")
    furnish(user_world, page)
    for kind, block in blocks_of(page):
        if kind == "sh":
            for command in commands_in(block):
                run(user_world, command)
        elif kind == "console":
            for session in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, *shown = session.splitlines()
                assert re.fullmatch(pattern_for(shown), run(user_world, command))
        elif kind == "conf":
            user_world.write("shown.conf", block)
            run(user_world, "unscathed explain --config shown.conf data")
        elif kind == "json":
            assert json.loads(block) == json.loads(user_world.path("mutations.json").read_text())


@pytest.mark.parametrize("page", PAGES)
def test_no_command_escapes_that_test_and_no_link_is_dead(page):
    for kind, block in blocks_of(page):
        assert kind or not re.search(r"^(\$ )?unscathed \w+ [^[]", block, re.M), block
    for link, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", (SOURCE / page).read_text()):
        target = (SOURCE / page).parent / link if link else SOURCE / page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


COMMANDS = re.findall(r'\.name = "(\w+)"', (SOURCE / "src/cli/commands.c").read_text())


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_of_help_and_of_the_manual_page(user_world, command):
    world = user_world
    need(world, "jq", "ast-grep")
    add_mutants(world)
    world.write("~/.app/config.toml", "0\n")
    world.mkdir("tests/home")
    for program in "pytest", "make", "npm", "cargo", "node":
        add_program(world, program, "exit 0")
    add_program(world, "less", "exec cat")
    world.prepare("""
        unscathed watch -qo inventory.json -- sh -c 'seq 1 >~/.app/config.toml; seq 2 >~/.app/config.toml; : >data/new'
        unscathed report --format baseline >unscathed-baseline.json
        cp inventory.json shard-1.json
    """)
    if command == "survey":
        add_guarded_source(world)
        edit = {"file": "data/table.csv", "find": "1", "replace": "7"}
        world.write("mutations.json", json.dumps({"command": "true", "mutations": [edit]}))
    examples = world.unscathed(command, "--help").stdout.partition("\nExamples:\n")[2].splitlines()
    assert examples
    for example in examples:
        # The forced guard lets an escape loose, and a registry's mutant survives these suites.
        wanted = ESCAPED if "--guards" in example else int(command == "survey")
        world.bare("bash", "-o", "pipefail", "-c", example).expect(wanted)
