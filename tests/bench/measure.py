"""What the benchmarks share: a throw-away home and project, and timing by turns."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PYTHON = "/usr/bin/python3"
PATIENCE = "900"


@dataclass
class Usage:
    """`mebibytes` is the peak of the largest process."""

    seconds: float
    mebibytes: float


class Stage:
    """Everything runs in here, with HOME set to it."""

    def __init__(self, build):
        self.build = Path(build).resolve()
        self.unscathed = str(self.build / "unscathed")
        self.load = str(self.build / "tests/bench/load")
        self.directory = tempfile.TemporaryDirectory(prefix="bench.")
        self.base = Path(self.directory.name)
        self.root = self.base / "project"
        for name in "home", "tmp", "project/.git":
            (self.base / name).mkdir(parents=True)
        self.env = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.env.update(HOME=str(self.base / "home"), TMPDIR=str(self.base / "tmp"))

    def guarded(self, mode, *options):
        return [self.unscathed, mode, "-q", "--timeout", PATIENCE, *options, "--"]

    def start(self, argv):
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(argv, cwd=self.root, env=self.env, **quiet)

    def run(self, argv, statuses=(0,)):
        began = time.perf_counter()
        process = self.start(argv)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            sys.exit(f"{' '.join(map(str, argv))[:200]} gave status {process.returncode}")
        return Usage(time.perf_counter() - began, usage.ru_maxrss / 1024)

    def race(self, commands, rounds, statuses=(0,)):
        """Runs each command once a round. Returns its best time, and its median over that."""
        times = {name: [] for name in commands}
        for _ in range(rounds):
            for name, argv in commands.items():
                times[name].append(self.run(argv, statuses).seconds)
        return {name: (min(each), statistics.median(each) / min(each)) for name, each in times.items()}


def compare_in_pairs(timed, first, second, rounds):
    """For differences that are smaller than the machine's drift. The two take turns to go first."""
    pairs = []
    for number in range(rounds):
        step = -1 if number % 2 else 1
        pairs.append([timed(each) for each in (first, second)[::step]][::step])
    low, middle, high = statistics.quantiles([after / before for before, after in pairs])
    seconds = statistics.median(before for before, _ in pairs)
    return f"{seconds:7.3f} s   ratio {middle:.3f}   quartiles {low:.2f} to {high:.2f}"
