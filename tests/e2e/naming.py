"""What the tests of naming share. A suite shows who did what by making ~/by-NAME."""
import os
import re
import shutil
import subprocess

import pytest
from world import ESCAPED


def need(world, *programs):
    """Puts the programs on the world's PATH, ready to work without the network."""
    directory = world.mkdir(world.base / "runners")
    world.env["PATH"] = f"{directory}:{world.env['PATH']}"
    for program in programs:
        found = shutil.which(program)
        if not found:
            pytest.skip(f"{program} is not installed")
        if program in ("cargo", "rustc", "rustdoc"):
            # rustup's proxies look for the toolchain in the home, so go around them.
            sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
            found = shutil.which(program, path=f"{sysroot}/bin") or found
        (directory / program).symlink_to(os.path.abspath(found))
    world.env.update(GOPROXY="off", GOTOOLCHAIN="local", CGO_ENABLED="0")
    world.env.update(CARGO_NET_OFFLINE="true")


def marks(result):
    """The escape on each ~/by-NAME, by NAME."""
    effects = (e for e in result.expect(ESCAPED).inventory["effects"] if e["escape"])
    return {e["target"].rpartition("/by-")[2]: e for e in effects if "/by-" in e["target"]}


def blamed(result):
    return {name: effect["test"] for name, effect in marks(result).items()}


def details(result, name, *labels):
    """The lines with these labels in the report's entry for ~/by-NAME."""
    entry = result.stderr.partition(f"\n  ~/by-{name} ")[2].partition("\n\n")[0]
    assert entry, f"the report has no entry for {name}"
    rows = (line.split(None, 1) for line in entry.splitlines()[1:])
    return [text for label, text in rows if label in labels]


def assert_reruns_alone(world, result, name, **how):
    """The entry's rerun line, pasted into a shell, makes that escape and no other."""
    (line,) = details(result, name, "rerun")
    again = world.bare("sh", "-c", line, **how).expect(ESCAPED)
    assert " blocked; the suite itself passed" in again.stderr
    assert re.findall(r"\n  (\S+)   would", again.stderr) == [f"~/by-{name}"]
    return line


def origins(result):
    """The test and the place, as "FILE:LINE", of the escape on each ~/by-NAME."""
    return {
        name: (e["test"], e["source"] and f"{e['source']['file']}:{e['source']['line']}")
        for name, e in marks(result).items()
    }


def line_with(world, file, text):
    """The place of the one line that holds `text`."""
    lines = world.path(file).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return f"{file}:{number}"
