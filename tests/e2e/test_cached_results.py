"""A runner's cache of results never stands in for a run."""
import json
import os
import shutil
from pathlib import Path

import pytest
from naming import need
from tracing import gap_kinds
from world import ESCAPED, GAP

HARM = "echo x >> ~/diary || true"


@pytest.fixture
def world(own_world):
    return own_world


def test_go(world):
    need(world, "go")
    world.write("go.mod", "module example.test/m\ngo 1.19\n")
    world.write("m_test.go", f"""
        package m
        import ("fmt"; "os"; "os/exec"; "testing")
        func TestSaves(t *testing.T) {{
            fmt.Printf("flags=%q\\n", os.Getenv("GOFLAGS"))
            exec.Command("sh", "-c", "{HARM}").Run()
        }}
    """)
    world.write("Makefile", "export GOFLAGS = -vet=off\ntest:\n\tgo test -v ./...\n")
    # go does not cache the result of a test whose files are new.
    world.prepare("touch -d 2020-01-01 go.mod m_test.go; make test")
    assert "(cached)" in world.bare("make", "test").stdout

    for _ in "first try", "retry":
        result = world.audit("make", "test").expect(ESCAPED)
        assert result.escaped_targets == world.paths("~/diary")
        assert 'flags="-vet=off"' in result.stdout
        commands = result.inventory["commands"]
        assert [c["added"] for c in commands if "added" in c] == [["-count=1"]]
        compiled = [c for c in commands if c["exe"].endswith("/compile") and "-V=full" not in c["argv"]]
        assert len(compiled) <= 1  # the generated main package at most

    world.env["GOFLAGS"] = "-count=2 -vet=off"
    assert world.audit("go", "test", "-v", "./...").stdout.count("flags=") == 2


def test_stand_in_for_go_keeps_its_arguments(world):
    shutil.copy("/bin/echo", world.path("go"))
    assert world.audit("./go", "test", "./...").expect_clean().stdout == "test ./...\n"


def write_monorepo(world, runner):
    need(world, runner, "node", "npm")
    world.env.update(TURBO_TELEMETRY_DISABLED="1", NX_DAEMON="false", DO_NOT_TRACK="1")
    world.write("package.json", json.dumps(
        {"name": "all", "private": True, "packageManager": "npm@10.0.0", "workspaces": ["one"]}))
    world.write("one/package.json", json.dumps(
        {"name": "one", "version": "1.0.0", "scripts": {"test": HARM}}))
    world.write("turbo.json", '{"tasks": {"test": {}}}')
    world.write("nx.json", '{"targetDefaults": {"test": {"cache": true}}}')
    world.write(".gitignore", ".turbo\n.nx\nnode_modules\n")
    world.prepare("rm -r .git; git init -q; npm install --offline --silent --no-audit")
    installed = Path(os.path.realpath(shutil.which(runner))).parents[1]
    world.path(f"node_modules/{runner}").symlink_to(installed)


@pytest.mark.parametrize("runner, script", [
    ("turbo", "TURBO_FORCE=false turbo run test"), ("nx", "NX_SKIP_NX_CACHE=false nx run one:test"),
])
def test_task_runner(world, runner, script):
    write_monorepo(world, runner)
    world.prepare(f"{script}; {script}")
    assert world.path("~/diary").read_text() == "dear diary\nx\n"
    result = world.audit("sh", "-c", script).expect(ESCAPED)
    assert str(world.path("~/diary")) in result.escaped_targets


def test_turbo_that_is_told_to_replay_is_a_gap(world):
    shutil.copy("/bin/true", world.path("turbo"))
    result = world.audit("./turbo", "run", "test", "--force=false").expect(GAP)
    assert gap_kinds(result) == {"cached-result"}
    assert "give it --force" in result.stderr


@pytest.mark.parametrize("program, given, seen", [
    ("bazel", "--batch test //... -- -//slow", "--batch test //... --nocache_test_results -- -//slow"),
    ("bazel-real", "coverage //a", "coverage //a --nocache_test_results"),
    ("bazel", "build test", "build test"),
    ("java", "-cp a.jar Main test", "-cp a.jar Main test"),
])
def test_arguments_that_a_program_gets(world, program, given, seen):
    shutil.copy("/bin/echo", world.path(program))
    assert world.audit(f"./{program}", *given.split()).expect_clean().stdout == seen + "\n"


@pytest.mark.parametrize("start", [
    "-classpath gradle-wrapper.jar org.gradle.wrapper.GradleWrapperMain", "-jar w/gradle-wrapper.jar",
])
def test_gradle_gets_an_init_script(world, start):
    shutil.copy("/bin/echo", world.path("java"))
    script = f'set -- $(./java {start} test); eval "last=\\${{$#}} added=\\${{$(($# - 1))}}"; echo $last; cat "${{added#--init-script=}}"'
    output = world.audit("sh", "-c", script).expect_clean().stdout
    assert output.startswith("test\n") and "upToDateWhen { false }" in output
