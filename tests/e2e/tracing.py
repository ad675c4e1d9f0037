"""What the tests of the tracer share: tracees in Python, and namespaces to run them in."""
import ctypes
import textwrap

import pytest
from world import PYTHON, SOURCE

RAW = (SOURCE / "tests/tracees/raw.py").read_text()


def tracee(world, code, *arguments):
    """A command that runs `code` after tests/tracees/raw.py."""
    name = f"tracee-{len(list(world.base.glob('tracee-*')))}.py"
    script = world.write(world.base / name, (RAW + textwrap.dedent(code)).encode())
    return PYTHON, "-IS", script, *map(str, arguments)


def need_namespaces(world):
    if world.bare("unshare", "-Urmnpif", "--mount-proc", "true").status != 0:
        pytest.skip("user namespaces are not available")


def need_i386(world):
    if world.bare(*tracee(world, "sys.exit(i386(20) != os.getpid())")).status != 0:
        pytest.skip("the kernel has no i386 entry")


def need_landlock():
    if ctypes.CDLL(None).syscall(444, None, ctypes.c_size_t(0), 1) < 2:
        pytest.skip("the kernel has no Landlock of version 2 or later")


def audit_within(world, kinds, *argv, before="", after="", options=()):
    """Audits a command on a pretend host: new namespaces, of the `kinds` that unshare knows.

    `before` and `after` are shell commands that run there unguarded.
    """
    need_namespaces(world)
    file = world.base / f"results/{len(world.jobs)}.json"
    script = f'PATH=$PATH:/usr/sbin:/sbin\nset -e\n{before}\ns=0\n"$@" || s=$?\n{after}\nexit $s'
    unshare = "unshare", "-Ur", *kinds.split(), "sh", "-c", script, "sh"
    audit = "unscathed", "audit", "-o", file, *options, "--", *argv
    return world.bare(*unshare, *audit, inventory_file=file)


def start_bystander(world):
    """A process outside the run."""
    return world.start("sleep", "600").process


def gap_kinds(result):
    return {gap["kind"] for gap in result.inventory["gaps"]}
