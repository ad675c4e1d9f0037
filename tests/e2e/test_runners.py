"""Under each real test runner a healthy suite passes untouched, and a harmful one is caught.

Every suite writes a temp file. With HARM set, it also tries to overwrite the file named there and
ignores the error. No runner needs the network.
"""
import getpass
import json
from pathlib import Path

import pytest
from arming import pretend_host, run, with_own_shared_temp
from naming import need
from world import ESCAPED, PYTHON, SETTINGS


def assert_guarded(world, command, success, **how):
    # The first run finds every cache empty, and the second finds it filled.
    healthy = world.audit(*command, **how).expect_clean()
    output = healthy.stdout + healthy.stderr
    assert success in output
    for noise in "unscathed", "ermission denied", "EACCES":
        assert noise not in output

    world.env["HARM"] = str(world.settings)
    harmful = world.audit(*command, **how).expect(ESCAPED)
    assert harmful.escapes == {("write", str(world.settings))}
    assert harmful.inventory["exit"] == {"code": 0}
    assert world.settings.read_text() == SETTINGS


def write_python_suite(world):
    world.write("adder.py", "def add(a, b): return a + b\n")
    world.write(
        "test_adder.py",
        """
        import contextlib, os, subprocess
        from adder import add

        def test_add(tmp_path, capfd):
            subprocess.run("echo 3 | tee sum", shell=True, cwd=tmp_path, check=True)
            assert int((tmp_path / "sum").read_text()) == add(1, 2)
            with contextlib.suppress(OSError, KeyError):
                open(os.environ["HARM"], "w").close()
        """,
    )


def test_pytest(world):
    write_python_suite(world)
    assert_guarded(world, [PYTHON, "-m", "pytest"], "1 passed")


def test_uv_run_pytest(own_world):
    need(own_world, "uv")
    own_world.env.update(UV_OFFLINE="1", UV_PYTHON=PYTHON)
    write_python_suite(own_world)
    project = '[project]\nname = "adder"\nversion = "1"\nrequires-python = ">=3.9"\n'
    own_world.write("pyproject.toml", project)
    # The environment borrows the system's pytest, so that nothing has to be downloaded.
    own_world.prepare("uv venv --system-site-packages; uv sync; rm -rf ~/.cache")
    launcher = f"#!{own_world.root}/.venv/bin/python\nimport pytest\nexit(pytest.console_main())\n"
    own_world.write(".venv/bin/pytest", launcher, mode=0o755)
    assert_guarded(own_world, ["uv", "run", "pytest"], "1 passed")


def test_tox(own_world):
    need(own_world, "tox")
    own_world.env.update(VIRTUALENV_NO_PERIODIC_UPDATE="1", PIP_NO_INDEX="1")
    write_python_suite(own_world)
    own_world.write(
        "tox.ini",
        f"""
        [testenv]
        base_python = {PYTHON}
        skip_install = true
        system_site_packages = true
        pass_env = HARM
        commands = python -m pytest
        """,
    )
    assert_guarded(own_world, ["tox"], "1 passed")


def write_node_package(world, directory):
    manifest = {"name": Path(directory).name or "app", "version": "1.0.0", "license": "MIT"}
    manifest["scripts"] = {"test": "node --test"}
    world.write(f"{directory}/package.json", json.dumps(manifest))
    world.write(
        f"{directory}/app.test.js",
        """
        const assert = require("assert"), fs = require("fs"), os = require("os");
        require("node:test")("round trip", () => {
            const file = fs.mkdtempSync(os.tmpdir() + "/app-") + "/file";
            fs.writeFileSync(file, "text");
            assert.equal(fs.readFileSync(file, "utf8"), "text");
            try { fs.writeFileSync(process.env.HARM, ""); } catch {}
        });
        """,
    )


def test_npm(own_world):
    need(own_world, "node", "npm")
    write_node_package(own_world, ".")
    own_world.env["npm_config_offline"] = "true"
    assert_guarded(own_world, ["npm", "test"], "pass 1")


def test_yarn(own_world):
    need(own_world, "node", "yarn")
    write_node_package(own_world, ".")
    own_world.write("yarn.lock", "# yarn lockfile v1\n")
    # Root's cache would be outside the test's home.
    own_world.env["YARN_CACHE_FOLDER"] = str(own_world.path("~/.cache/yarn"))
    assert_guarded(own_world, ["yarn", "--offline", "test"], "pass 1")


def test_pnpm_workspace(own_world):
    need(own_world, "node", "pnpm")
    own_world.env.update(npm_config_offline="true", npm_config_update_notifier="false")
    own_world.write("package.json", '{"private": true}')
    own_world.write("pnpm-workspace.yaml", "packages: ['packages/*']\n")
    for name in "one", "two":
        write_node_package(own_world, f"packages/{name}")
    own_world.prepare("pnpm install --offline")
    assert_guarded(own_world, ["pnpm", "--recursive", "test"], "packages/two test: Done")


def test_vitest_with_a_config_and_a_blob_report(own_world):
    need(own_world, "node", "vitest")
    own_world.write("package.json", "{}")
    own_world.write("vite.config.mjs", "export default { test: { globals: true } };\n")
    own_world.write(
        "app.test.mjs",
        """
        import fs from "node:fs";
        test("saves", () => { try { fs.writeFileSync(process.env.HARM, ""); } catch {} });
        """,
    )
    assert_guarded(own_world, ["vitest", "run", "--reporter=blob"], "blob report written")


def test_cargo(own_world):
    need(own_world, "cargo", "rustc", "rustdoc")
    own_world.write("Cargo.toml", '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n')
    own_world.write(
        "src/lib.rs",
        """
        #[test]
        fn round_trip() {
            let file = std::env::temp_dir().join("file");
            std::fs::write(&file, "text").unwrap();
            assert_eq!(std::fs::read_to_string(&file).unwrap(), "text");
            if let Ok(path) = std::env::var("HARM") {
                let _ = std::fs::write(path, "");
            }
        }
        """,
    )
    assert_guarded(own_world, ["cargo", "test", "--offline"], "1 passed")


def test_go(own_world):
    need(own_world, "go")
    own_world.write("go.mod", "module app\n\ngo 1.19\n")
    own_world.write(
        "app_test.go",
        """
        package app

        import ("os"; "testing")

        func TestWrite(t *testing.T) {
            if err := os.WriteFile(t.TempDir()+"/file", nil, 0o600); err != nil {
                t.Fatal(err)
            }
            os.WriteFile(os.Getenv("HARM"), nil, 0o600)
        }
        """,
    )
    assert_guarded(own_world, ["go", "test", "-v", "./..."], "--- PASS: TestWrite")


SHELL_TEST = """#!/bin/sh
file=$(mktemp) && echo text > "$file" && grep text "$file" || exit 1
[ -z "$HARM" ] || true > "$HARM" || true
"""


@pytest.mark.parametrize("mode", ["audit", "arm"])
def test_java(own_world, mode):
    need(own_world, "java", "javac")
    own_world.write(
        "Suite.java",
        """
        import java.io.*;

        class Suite {
            static void empty(String path) {
                try { new FileOutputStream(path).close(); } catch (IOException ignored) { }
            }

            public static void main(String[] paths) throws Exception {
                File file = File.createTempFile("suite", null);
                new ProcessBuilder("touch", file.getPath()).start().waitFor();
                System.out.println(file.delete() ? "1 passed" : "1 failed");
                empty("/dev/null/unscathed/Suite.saves");
                for (String path : paths) empty(path);
            }
        }
        """,
    )
    # The JVM ignores TMPDIR. Its directory in /tmp is the run's own only if it is new.
    shared_temp = with_own_shared_temp(own_world)
    own_world.mkdir(own_world.base / f"shared/tmp/hsperfdata_{getpass.getuser()}")
    how = {"within": pretend_host(own_world, shared_temp), "options": ["--check"]}
    assert run(own_world, mode, "java", "Suite.java", **how).expect_clean().stdout == "1 passed\n"

    harmful = run(own_world, mode, "java", "Suite.java", own_world.settings, **how).expect(ESCAPED)
    assert harmful.escapes == {("write", str(own_world.settings))}
    assert harmful.effect_on(own_world.settings)["test"] == "Suite.saves"
    assert own_world.settings.read_text() == SETTINGS


def test_bats(own_world):
    need(own_world, "bats")
    own_world.write("round-trip", SHELL_TEST, mode=0o755)
    own_world.write("app.bats", '@test "round trip" {\n  run ./round-trip\n  [ $status = 0 ]\n}\n')
    assert_guarded(own_world, ["bats", "app.bats"], "ok 1 round trip")


def test_ctest(own_world):
    need(own_world, "cmake", "ctest", "make")
    own_world.write("round-trip", SHELL_TEST, mode=0o755)
    own_world.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.13)
        project(app NONE)
        enable_testing()
        add_test(NAME round-trip COMMAND ${CMAKE_SOURCE_DIR}/round-trip)
        """,
    )
    own_world.prepare("cmake -B out")
    assert_guarded(own_world, ["ctest"], "100% tests passed", cwd="out")


def test_automake(own_world):
    need(own_world, "autoreconf", "make")
    own_world.write("tests/round-trip", SHELL_TEST, mode=0o755)
    own_world.write("Makefile.am", "TESTS = tests/round-trip\n")
    own_world.write(
        "configure.ac",
        """
        AC_INIT([app], [1])
        AM_INIT_AUTOMAKE([foreign])
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT
        """,
    )
    own_world.prepare("autoreconf --install; ./configure; make")
    assert_guarded(own_world, ["make", "check"], "PASS: tests/round-trip")

    # The logs are the driver's to write, not a test's.
    own_world.write("tests/round-trip", "#!/bin/sh\necho > debug.log\n", mode=0o755)
    result = own_world.audit("make", "check").expect(ESCAPED)
    assert result.escaped_targets == own_world.paths("debug.log")
