"""The GitHub Action and the examples for CI, with the variables and files that a runner gives."""
import hashlib
import json
import os
import re
import shutil
import tarfile
import uuid
from xml.etree import ElementTree

import pytest
import yaml
from naming import need
from world import ESCAPED, OWN_ERROR, SOURCE, sh

ACTION = yaml.safe_load((SOURCE / "action.yml").read_text())
VERSION = re.search(r"AC_INIT\(\[unscathed\], \[(.*)\]\)", (SOURCE / "configure.ac").read_text())[1]
ARCHIVE = f"unscathed-{VERSION}-linux-{os.uname().machine}.tar.gz"
BASH = "bash", "--noprofile", "--norc", "-e", "-o", "pipefail"
STEP_FILES = {
    "GITHUB_STEP_SUMMARY": "step_summary_",
    "GITHUB_OUTPUT": "set_output_",
    "GITHUB_STATE": "save_state_",
    "GITHUB_ENV": "set_env_",
    "GITHUB_PATH": "add_path_",
}


@pytest.fixture
def world(user_world):
    return user_world


def start_step(world):
    """A runner makes new files for each step. Returns them by variable."""
    directory, suffix = "~/work/_temp/_runner_file_commands", uuid.uuid4()
    files = {name: world.write(f"{directory}/{start}{suffix}") for name, start in STEP_FILES.items()}
    world.env.update({name: str(file) for name, file in files.items()})
    return files


@pytest.fixture(scope="module")
def archive(programs, tmp_path_factory):
    """Laid out as `make packages` does it; packages.py gives the action the real one."""
    directory = tmp_path_factory.mktemp("archive")
    (directory / "bin").mkdir()
    (directory / "bin/unscathed").symlink_to(programs / "unscathed")
    with tarfile.open(directory / ARCHIVE, "w:gz") as tar:
        tar.add(directory / "bin", ARCHIVE.removesuffix(".tar.gz") + "/bin")
    return (directory / ARCHIVE).read_bytes()


class Action:
    """Runs the script steps of action.yml as GitHub's runner does, until one fails."""

    def __init__(self, world):
        self.world = world
        self.path = world.base / "action"
        for name in "configure.ac", "build-aux/action-install", "build-aux/action-step":
            world.write(self.path / name, (SOURCE / name).read_bytes(), 0o755)
        # A real build takes minutes, and .ci/run has made one.
        build = f'#!/bin/sh\nmkdir "$2" && ln -s {world.programs}/unscathed "$2" && echo built\n'
        world.write(self.path / "build-aux/setup", build, 0o755)
        self.release = world.mkdir(world.base / f"server/owner/unscathed/releases/download/v{VERSION}")
        world.env.update(
            PATH=world.env["PATH"].replace(f"{world.programs}:", ""),
            GITHUB_ACTIONS="true",
            GITHUB_ACTION_PATH=str(self.path),
            GITHUB_SERVER_URL=f"file://{world.base}/server",
            RUNNER_TEMP=str(world.mkdir("~/work/_temp")),
        )

    def publish(self, archive):
        self.world.write(self.release / ARCHIVE, archive)
        self.world.write(self.release / "SHA256SUMS", f"{hashlib.sha256(archive).hexdigest()}  {ARCHIVE}\n")

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: self.context[found[1]], text)

    def run(self, **inputs):
        """Returns the result of the last step that ran, with the output of all."""
        assert inputs.keys() <= ACTION["inputs"].keys()
        defaults = {name: about["default"] for name, about in ACTION["inputs"].items()}
        self.context = {f"inputs.{name}": str(value) for name, value in {**defaults, **inputs}.items()}
        self.context["github.action_repository"] = "owner/unscathed"
        said = ""
        for step in (step for step in ACTION["runs"]["steps"] if "run" in step):
            files = start_step(self.world)
            self.world.env.update({name: self.expand(value) for name, value in step["env"].items()})
            script = self.world.write(f"~/work/_temp/{uuid.uuid4()}.sh", step["run"])
            directory = self.expand(step.get("working-directory", "."))
            result = self.world.bare(*BASH, script, cwd=directory)
            said = result.stdout = said + result.stdout
            for name, value in re.findall(r"^(\w+)=(.*)", files["GITHUB_OUTPUT"].read_text(), re.M):
                self.context[f"steps.{step['id']}.outputs.{name}"] = value
            self.summary = files["GITHUB_STEP_SUMMARY"].read_text()
            if result.status != 0:
                break
        return result

    @property
    def reports(self):
        return self.world.path(self.expand(ACTION["outputs"]["reports"]["value"]))

    @property
    def inventory(self):
        return json.loads((self.reports / "inventory.json").read_text())


@pytest.fixture
def action(world, archive):
    need(world, "curl")
    made = Action(world)
    made.publish(archive)
    return made


@pytest.mark.parametrize("mode", ["audit", "arm", "watch"])
def test_a_step_may_write_its_own_files_but_not_change_later_steps(world, mode):
    files = start_step(world)
    beside = files["GITHUB_OUTPUT"].with_name("set_output_other")
    script = "".join(f'echo x >>"${name}"; ' for name in files) + f"echo x >{beside}"
    output = world.base / "results/run.json"
    result = world.unscathed(mode, "-o", output, *sh(script), inventory_file=output)
    assert result.escaped_targets == world.paths(files["GITHUB_ENV"], files["GITHUB_PATH"], beside)
    assert files["GITHUB_STEP_SUMMARY"].read_text() == ("" if mode == "arm" else "x\n")


def test_the_arm_can_keep_a_steps_summary(world):
    summary = start_step(world)["GITHUB_STEP_SUMMARY"]
    world.unscathed("arm", "--check", "--keep", summary, *sh('echo x >>"$GITHUB_STEP_SUMMARY"')).expect(0)
    assert summary.read_text() == "x\n"


def test_a_steps_variable_allows_one_file_and_only_by_the_preset(world):
    world.env.update(GITHUB_OUTPUT=str(world.path("~/.app")), GITHUB_STEP_SUMMARY=str(world.write("~/*")))
    assert world.audit(*sh("date >~/'*'; date >~/diary; rm ~/.app/settings")).escaped_targets == world.paths(
        "~/diary", "~/.app/settings"
    )
    world.audit(*sh("date >~/'*'"), options=["--no-presets"]).expect(ESCAPED)


def test_the_action_starts_from_a_package_and_reports_whatever_the_verdict(world, action):
    assert "built" not in action.run(run="rm ~/diary").expect(ESCAPED).stdout
    assert "`~/diary`" in action.summary and world.path("~/diary").exists()
    assert {file.name for file in action.reports.iterdir() if "diary" in file.read_text()} == {
        "inventory.json", "junit.xml", "report.html", "report.sarif", "summary.md"
    }
    action.run(run="rm ~/diary", baseline=action.reports / "inventory.json").expect(0)
    assert action.inventory["mode"] == "arm"


def test_the_action_builds_only_where_there_is_no_package(action):
    (action.release / ARCHIVE).unlink()
    assert "built\n" in action.run(run="exit 3").expect(3).stdout
    for inputs in {"packages": action.release}, {"sha256": "0" * 64}:
        result = action.run(run="true", **inputs).expect(OWN_ERROR)
        assert "cannot get" in result.stderr and "built" not in result.stdout


@pytest.mark.parametrize("sums", [f"{'0' * 64}  {ARCHIVE}\n", "", None], ids=["wrong", "empty", "absent"])
def test_the_action_refuses_a_package_without_its_sum(world, action, archive, sums):
    (action.release / "SHA256SUMS").unlink()
    if sums is not None:
        world.write(action.release / "SHA256SUMS", sums)
    result = action.run(run="echo ran").expect(OWN_ERROR)
    assert "SHA" in result.stderr and result.stdout == ""
    action.run(run="true", packages=action.release, sha256=hashlib.sha256(archive).hexdigest()).expect(0)


def test_the_action_takes_any_option(world, action):
    options = "--allow '~/two words' # a comment\n--allow \"$GITHUB_ENV\"\n-qo mine.json"
    script = 'date >~/"two words"; echo A=1 >>"$GITHUB_ENV"; pwd'
    result = action.run(run=script, options=options, **{"working-directory": "data"}).expect(0)
    assert result.stdout == f"{world.path('data')}\n"
    assert action.inventory == json.loads(world.path("data/mine.json").read_text())


@pytest.mark.parametrize(
    "inputs, cause",
    [
        ({}, "'run'"),
        ({"run": "true", "mode": "restore"}, "'mode'"),
        ({"run": "true", "options": "--allow 'open"}, "'options'"),
        ({"run": "true", "options": "--alow x"}, "--alow"),
    ],
)
def test_the_action_names_a_bad_input(action, inputs, cause):
    assert cause in action.run(**inputs).expect(OWN_ERROR).stderr


@pytest.mark.parametrize("run", ["", "sh check"])
def test_the_action_runs_a_survey(world, action, run):
    world.write("check", "false && rm ~/diary; test -e ~/diary\n")
    mutation = {"name": "no guard", "file": "check", "find": "false", "replace": "true"}
    world.write("m.json", json.dumps({"command": "false" if run else "sh check", "mutations": [mutation]}))
    action.run(mode="survey", options="m.json", run=run).expect(ESCAPED)
    assert "`no guard`" in action.summary and "`~/diary`" in action.summary
    assert world.path("~/diary").exists()


def test_the_summary_starts_with_the_verdict_and_fits_githubs_limit(action):
    action.run(run='echo "# Mine" >>"$GITHUB_STEP_SUMMARY"; printf a=1 >>"$GITHUB_OUTPUT"').expect(0)
    assert action.summary.startswith("## unscathed") and action.summary.endswith("\n# Mine\n")
    assert action.inventory["verdict"] == "clean"
    action.run(run='printf "%1048576s" end >>"$GITHUB_STEP_SUMMARY"').expect(0)
    assert action.summary.startswith("## unscathed") and len(action.summary.encode()) == 1024 * 1024
    assert (action.reports / "summary.md").read_text().endswith(" end")


def add_suite(world, script):
    suite = world.write(world.base / "tools/pytest", f"#!/bin/sh -e\n{script}\n", mode=0o755)
    world.env["PATH"] = f"{suite.parent}:{world.env['PATH']}"


def add_baseline(world):
    """Of a suite that removes the diary."""
    add_suite(world, "rm ~/diary")
    program = world.programs / "unscathed"
    world.prepare(f"{program} arm -q pytest; {program} report --format baseline >unscathed-baseline.json")


def test_the_github_example_fits_the_action(own_world, archive):
    world, action = own_world, Action(own_world)
    action.publish(archive)
    jobs = yaml.safe_load((SOURCE / "examples/ci/github-workflow.yml").read_text())["jobs"]
    for job in jobs.values():
        assert job["steps"][-1]["uses"].endswith(f"@v{VERSION}")
    add_baseline(world)
    action.run(**jobs["gate"]["steps"][-1]["with"]).expect(0)
    need(world, "ast-grep")
    world.write("app.py", """
        import os
        if not os.environ.get("FORCE"):
            raise SystemExit
        os.remove(os.path.expanduser("~/diary"))
    """)
    add_suite(world, "python3 -B app.py")
    action.run(**jobs["survey"]["steps"][-1]["with"]).expect(ESCAPED)
    assert "app.py" in action.summary and "`~/diary`" in action.summary


@pytest.mark.parametrize("more, status", [("", 0), ("rm data/table.csv", ESCAPED), ("exit 1", 1)])
def test_the_gitlab_example_leaves_its_artifacts_whatever_the_verdict(world, more, status):
    job = yaml.safe_load((SOURCE / "examples/ci/gitlab-ci.yml").read_text())["unscathed"]
    world.env.update(CI="true", GITLAB_CI="true", CI_PROJECT_DIR=str(world.root))
    add_baseline(world)
    add_suite(world, f"rm ~/diary; {more}")
    world.bare(*BASH, "-c", "\n".join(job["script"])).expect(status)
    world.prepare("\n".join(job["after_script"]))
    assert all("diary" in world.path(name).read_text() for name in job["artifacts"]["paths"])
    cases = ElementTree.parse(world.path(job["artifacts"]["reports"]["junit"]))
    assert bool(cases.findall(".//failure") + cases.findall(".//error")) == bool(status)


def test_the_hook_stops_a_real_push(world):
    git = "git -c user.name=a -c user.email=a@example.invalid"
    world.prepare(f"rm -r .git; git init -q; git add data; {git} commit -qm one")
    world.prepare("git init -q --bare ../remote")
    shutil.copy(SOURCE / "examples/ci/pre-push", world.path(".git/hooks"))
    push = "git", "--git-dir=.git", "push", "../remote", "HEAD:refs/heads/main"
    add_suite(world, "rm ~/diary || true")
    assert "~/diary" in world.bare(*push).expect(1).stderr
    assert world.bare("git", "ls-remote", "../remote").expect(0).stdout == ""
    add_suite(world, 'cd "$TMPDIR"; git init -q; test -d .git')
    world.bare(*push).expect(0)
    assert "main" in world.bare("git", "ls-remote", "../remote").stdout
