"""What the tests of the arm and its overlay shadow share."""
import functools
import os
import subprocess

import pytest
from world import KERNEL, python

SHADOW = "overlay"  # test_redirect.py runs many of the same tests in the other one


@functools.cache
def has_namespaces(account):
    how = {"user": account.pw_uid, "group": account.pw_gid} if account else {}
    return subprocess.run(["unshare", "-Urm", "true"], cwd="/", check=False, **how).returncode == 0


def need_shadow(world):
    if not has_namespaces(world.account):
        pytest.skip("user namespaces are not available")
    if KERNEL < (5, 11) and (world.account or os.geteuid() != 0):
        pytest.skip("an ordinary user cannot mount overlayfs before Linux 5.11")


def start_run(world, mode, *argv, options=(), within=(), **how):
    """`within` is a command that goes on to run its arguments, such as `pretend_host` gives."""
    if SHADOW == "overlay":
        need_shadow(world)
    if mode == "arm":
        options = "--shadow", SHADOW, *options
    file = world.base / f"results/{len(world.jobs)}.json"
    arguments = mode, "-o", file, *options, "--", *argv
    if within:
        return world.start(*within, "unscathed", *arguments, inventory_file=file, **how)
    return world.start_unscathed(*arguments, inventory_file=file, **how)


def run(world, mode, *argv, **how):
    return start_run(world, mode, *argv, **how).finish()


MODES = {
    "audit": ("audit",),
    "watch": ("watch", "--check"),
    "overlay": ("arm", "--check", "--shadow", "overlay"),
    "redirect": ("arm", "--check", "--shadow", "redirect"),
}


def run_in(world, mode, *argv, options=(), **how):
    """Runs in one of MODES, all of which fail on an escape."""
    command, *own = MODES[mode]
    return run(world, command, *argv, options=(*own, *options), **how)


def arm(world, *argv, **how):
    """Runs `unscathed arm`, and checks that the home and the checkout are as they were."""
    before = world.snapshot()
    result = run(world, "arm", *argv, **how)
    assert world.snapshot() == before
    assert list(world.temp.glob("*/lock")) == []
    return result


def changes(result):
    return {change["path"]: change["change"] for change in result.inventory["changes"]}


# Gives up the capabilities that it was left for mounting.
AS_BEFORE = "setpriv --ambient-caps=-all --inh-caps=-all"


def pretend_host(world, before, after="", kinds="-m"):
    """A command that runs its arguments in new namespaces, between two unguarded scripts.

    The user stays the same, so that root still gets root's kind of shadow.
    """
    need_shadow(world)
    is_root = world.bare("id", "-u").stdout == "0\n"
    unshare = "unshare", *kinds.split(), *(() if is_root else ("-c", "--keep-caps"))
    script = f'PATH=$PATH:/usr/sbin:/sbin\nset -e\n{before}\ns=0\n{AS_BEFORE} "$@" || s=$?\n{after}'
    return *unshare, "sh", "-c", script + "\nexit $s", "sh"


def with_own_shared_temp(world):
    """A script for `pretend_host`: /tmp and /var/tmp become the directories of those names in
    `world.base / "shared"`, with the world and the programs still in their places."""
    script = ""
    for shared in "/var/tmp", "/tmp":
        own = world.mkdir(f"{world.base}/shared{shared}")
        for needed in world.base, world.programs:
            if needed.is_relative_to(shared):
                inside = world.mkdir(own / needed.relative_to(shared))
                script += f"mount --bind {needed} {inside}\n"
        script += f"mount --rbind {own} {shared}\n"
    return script


def as_test(name, code):
    """A Python command that marks itself as the test `name`."""
    return python(f"""
try:
    open({"/dev/null/unscathed/" + name!r}, "w")
except OSError:
    pass
{code}""")
