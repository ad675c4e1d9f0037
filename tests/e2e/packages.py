"""The packages, each installed by an ordinary user outside the checkout.

`make packages check-packages` runs these.
"""
import base64
import csv
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
import world as world_module
from naming import need
from test_ci import VERSION, Action
from world import ESCAPED, PYTHON, SOURCE, sh

CPU = os.uname().machine
PIP = "~/venv/bin/pip install --quiet --no-index"
NPM = "npm install --silent --no-audit --no-fund"

# How to install each, and where the program is then.
INSTALLS = {
    "archive": (f"tar -C ~ --strip-components=1 -xf ../packages/*-linux-{CPU}.tar.gz", "~/bin"),
    "wheel": (f"{PYTHON} -m venv ~/venv; {PIP} ../packages/*{CPU}.whl", "~/venv/bin"),
    "npm": (f"echo {{}} >package.json; {NPM} --offline ../packages/*.tgz", "node_modules/.bin"),
    "npm -g": (f"{NPM} --offline --global --prefix ~/npm ../packages/*.tgz", "~/npm/bin"),
}


@pytest.fixture(scope="module")
def packages(pytestconfig):
    return pytestconfig.getoption("packages")


@pytest.fixture(scope="module")
def programs():
    """Nothing of the build is within reach."""
    return Path("/nonexistent")


@pytest.fixture
def world(user_world, packages):
    need(user_world, "npm", "node")
    for file in packages.iterdir():
        user_world.write(user_world.base / "packages" / file.name, file.read_bytes())
    return user_world


def install(world, kind):
    script, directory = INSTALLS[kind]
    world.prepare(script)
    return world.path(directory) / "unscathed"


def expect_catch(world, *program):
    result = world.bare(*program, "audit", "--", *sh("echo x > ~/f")).expect(ESCAPED)
    assert "~/f" in result.stderr and not world.path("~/f").exists()


@pytest.mark.parametrize("kind", INSTALLS)
def test_it_installs_and_passes_everything_on(world, kind):
    program = install(world, kind)
    world.env["PATH"] = f"{program.parent}:{world.env['PATH']}"
    expect_catch(world, "unscathed")
    assert world.bare(program, "--version").stdout.split()[1] == VERSION
    assert world.bare(program, "audit", "printf", "[%s]", "a b", "", "*").stdout == "[a b][][*]"
    world.bare(program, "audit", *sh("exit 7")).expect(7)
    expect_signal_to_arrive(world, program)
    job = world.start(program, "audit", *sh("echo up; read line"))
    job.read_line()
    assert Path(f"/proc/{job.process.pid}/exe").resolve().name == "unscathed"


def expect_signal_to_arrive(world, *program):
    job = world.start(*program, "audit", *sh("trap 'exit 9' TERM; echo up; while sleep 0.1; do :; done"))
    job.read_line()
    job.process.send_signal(signal.SIGTERM)
    job.finish().expect(9)


def test_the_npm_launcher_also_runs_under_node(world):
    launcher = install(world, "npm")
    expect_catch(world, "node", launcher)
    expect_signal_to_arrive(world, "node", launcher)
    manifest = json.loads(world.path("node_modules/unscathed/package.json").read_text())
    assert "scripts" not in manifest


def test_it_installs_from_a_git_url(world, monkeypatch):
    monkeypatch.setattr(world_module, "PATIENCE", 1200)
    origin = world.base / "origin.git"
    subprocess.run(["git", "clone", "--quiet", "--bare", "--no-local", SOURCE, origin], check=True)
    for path in origin, *origin.rglob("*"):
        world.give(path)
    world.prepare(f"""
        git clone --quiet file://{origin} ~/clone; cd ~/clone
        build-aux/setup -- --prefix="$HOME/.local" CFLAGS=-O0; make -s -C build install; rm -rf ~/clone
    """)
    expect_catch(world, world.path("~/.local/bin/unscathed"))


def test_the_action_takes_the_archive(world):
    result = Action(world).run(run="echo x > ~/f", packages=world.base / "packages").expect(ESCAPED)
    assert "built" not in result.stdout


def ast_grep_bytes():
    return Path(shutil.which("ast-grep") or pytest.skip("ast-grep is not installed")).read_bytes()


def expect_guard_found(world, program):
    world.write("app.py", """
        def check(p):
            if p == '/':
                raise ValueError
    """)
    assert not shutil.which("ast-grep", path=world.env["PATH"])
    found = world.bare(program, "survey", "--guards", "app.py", "--list").expect(0)
    assert "p == '/'" in found.stdout


def test_the_wheels_extra_brings_an_ast_grep_that_is_found(world):
    # The real program, in a wheel of our own making, so that no index is needed.
    name = "ast_grep_cli-0.41.0"
    with zipfile.ZipFile(world.mkdir("~/index") / f"{name}-py3-none-any.whl", "w") as wheel:
        script = zipfile.ZipInfo(f"{name}.data/scripts/ast-grep")
        script.external_attr = 0o100755 << 16
        wheel.writestr(script, ast_grep_bytes())
        info = f"{name}.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: ast-grep-cli\nVersion: 0.41.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    program = install(world, "wheel")
    without = world.bare(program, "survey", "--guards", world.write("a.py", "a = 1"), "--list")
    assert "needs ast-grep" in without.stderr
    world.prepare(f"{PIP} --find-links ~/index --find-links ../packages 'unscathed[guards]'")
    expect_guard_found(world, program)


@pytest.mark.parametrize(
    "command, program",
    [
        (f"{NPM} --ignore-scripts", "node_modules/.bin/unscathed"),
        (f"{NPM} --global --prefix .", "bin/unscathed"),
        ("pnpm add --silent", "node_modules/.bin/unscathed"),
    ],
)
def test_the_optional_dependency_brings_an_ast_grep_that_is_found(own_world, packages, command, program):
    """This one asks the registry, with the settings of whoever runs the tests."""
    need(own_world, "npm", "node", "pnpm")
    own_world.write("package.json", "{}")
    for_npm = re.compile("npm_config_|NODE_EXTRA|.*_proxy$", re.I)
    settings = {name: value for name, value in os.environ.items() if for_npm.match(name)}
    own_world.env.update({"npm_config_userconfig": str(Path.home() / ".npmrc"), **settings})
    own_world.prepare(f"{command} {packages}/unscathed-{VERSION}.tgz")
    expect_guard_found(own_world, own_world.path(program))


def test_the_program_loads_no_library(world):
    need(world, "strace")
    program = install(world, "archive")
    world.write("unscathed.conf", "allow café/\n".encode("utf-16"))
    del world.env["HOME"]
    result = world.bare("strace", "-e", "trace=%file", program, "explain", "café/menu").expect(0)
    assert "unscathed.conf:1" in result.stdout
    assert "/etc/passwd" in result.stderr and not re.search(r"\.so\b|gconv", result.stderr)


def test_the_program_for_aarch64_starts(world):
    need(world, "qemu-aarch64")
    world.prepare("tar -C ~ --strip-components=1 -xf ../packages/*-linux-aarch64.tar.gz")
    result = world.bare("qemu-aarch64", world.path("~/bin/unscathed"), "--version").expect(0)
    assert VERSION in result.stdout


def contents_of(package):
    if package.suffix == ".whl":
        with zipfile.ZipFile(package) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist()}
    with tarfile.open(package) as tar:
        return {entry.name: tar.extractfile(entry).read() for entry in tar}


def test_each_package_has_its_sum_its_manual_and_its_licences(world, packages):
    checked = world.bare("sha256sum", "--check", "SHA256SUMS", cwd="../packages").expect(0).stdout
    for package in packages.glob("unscathed*"):
        assert f"{package.name}: OK" in checked
        files = {Path(name).name: data for name, data in contents_of(package).items()}
        assert {"unscathed.1", "LICENSE", "LGPL-2.1", "LGPL-3", "GPL-3"} <= files.keys()
        for library in "glibc elfutils jansson libiberty libunwind nettle pcre2 zlib".split():
            assert f"{library}.copyright" in files and f"    {library} " in files["NOTICE"].decode()


def test_a_wheels_record_is_true(packages):
    for wheel in packages.glob("*.whl"):
        files = contents_of(wheel)
        record = files.pop(f"unscathed-{VERSION}.dist-info/RECORD").decode()
        rows = {name: digest for name, digest, _ in csv.reader(record.splitlines()) if digest}
        assert "manylinux" in wheel.name and "musllinux" in wheel.name
        assert rows == {
            name: "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            for name, data in files.items()
        }
