"""Fixtures and options of the end-to-end tests.

After tests/run, one file or one test can be run alone:

    /usr/bin/python3 -m pytest tests/e2e/test_rules.py -k deny
"""
import os
import pwd
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("arming", "naming", "world")

from tap import Tap
from world import SOURCE, World, remove_tree

ACCOUNTS = ["root", "user"] if os.geteuid() == 0 else ["user"]


def pytest_addoption(parser):
    parser.addoption("--build-directory", type=Path, default=SOURCE / "build")
    parser.addoption("--program", type=Path, help="test this file in place of the build's unscathed")
    parser.addoption("--packages", type=Path, help="what `make packages` wrote, for packages.py")
    parser.addoption("--prefix", type=Path, help="where unscathed is installed, for installed.py")
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--tap", action="store_true", help="print TAP")


def pytest_configure(config):
    config.addinivalue_line("markers", "preloads: loads a library into unscathed, so not for the static one")
    if config.getoption("tap"):
        config.pluginmanager.register(Tap())


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and item.config.getoption("no_skips"):
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[2]} (and --no-skips is set)"


@pytest.fixture(scope="session")
def programs(pytestconfig):
    """A directory with unscathed and the tracees. They are copies, which any user can reach."""
    build = pytestconfig.getoption("build_directory")
    directory = Path(tempfile.mkdtemp(prefix="e2e-bin-")).resolve()
    try:
        directory.chmod(0o755)
        tracees = (path for path in (build / "tests/tracees").iterdir() if path.is_file())
        shutil.copy(pytestconfig.getoption("program") or build / "unscathed", directory / "unscathed")
        (directory / "unscathed").chmod(0o755)
        for program in tracees:
            if os.access(program, os.X_OK):
                Path(shutil.copy(program, directory)).chmod(0o755)
        yield directory
    finally:
        remove_tree(directory)


@pytest.fixture(params=ACCOUNTS)
def world(request, programs):
    """A world for an ordinary user. When root runs the tests, each also runs as root."""
    step_down = request.param == "user" and os.geteuid() == 0
    with World(programs, pwd.getpwnam("nobody") if step_down else None) as made:
        yield made


@pytest.fixture
def user_world(programs):
    """A world for an ordinary user only: for permissions, or where the account cannot matter."""
    with World(programs, pwd.getpwnam("nobody") if os.geteuid() == 0 else None) as made:
        yield made


@pytest.fixture
def own_world(programs):
    """A world for whoever runs the tests, who can reach the tools in their own home."""
    with World(programs, None) as made:
        yield made


@pytest.fixture
def has_libdw(pytestconfig):
    config = pytestconfig.getoption("build_directory") / "config.h"
    return "#define HAVE_LIBDW 1" in config.read_text()
