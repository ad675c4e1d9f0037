"""Usage: against.py BUILD-DIRECTORY OTHER-PROGRAM [WORD...]

Prints this build's times over those of another, such as the last release. With WORDs, runs only the
workloads whose titles have one.
"""
import json
import os
import shutil
import sys

from measure import PYTHON, Stage, compare_in_pairs
from overhead import CPYTHON, GREP, SPAWNS

MEBIBYTE = 2**20
ESCAPED = 123



class Program:
    """Each has a store and an inventory of its own, since a release cannot read a later one's."""

    def __init__(self, stage, name, path):
        self.stage = stage
        self.path = path
        self.store = stage.base / f"store-{name}"
        self.inventory = stage.base / f"{name}.json"
        self.escapes = stage.base / f"{name}-escapes.json"

    def run(self, command, *words, statuses=(0,)):
        return self.stage.run([self.path, command, *words], statuses).seconds

    def trace(self, mode, *command, statuses=(0,)):
        options = "-q", "--timeout", "900", "--store", self.store
        return self.run(*mode, *options, "--", *command, statuses=statuses)

    def read(self, command, *words):
        if not self.inventory.exists():
            self.trace(["audit", "-o", self.inventory], self.stage.load, "files", "25000")
        return self.run(command, *words, self.inventory)

    def escape(self):
        return self.trace(["audit", "-o", self.escapes], "rm", "-rf", "tree", statuses=(ESCAPED,))

    def report_escapes(self, form):
        if not self.escapes.exists():
            self.escape()
        return self.run("report", "--format", form, self.escapes)

    def remove(self, name):
        """The store is new each time, so that no content is saved already."""
        shutil.rmtree(self.store, ignore_errors=True)
        self.stage.run(["rm", "-rf", "copy"])
        self.stage.run(["cp", "-a", name, "copy"])
        os.sync()
        return self.trace(["watch"], "rm", "-rf", "copy")

    def restore(self, name):
        self.remove(name)
        os.sync()
        return self.run("restore", "--store", self.store, "--all")


def make_files(root):
    for folder in range(50):
        (root / f"tree/{folder}").mkdir(parents=True)
        for number in range(100):
            (root / f"tree/{folder}/{number}").write_bytes(os.urandom(1024))
    with open(root / "big", "wb") as file:
        for _ in range(256):
            file.write(os.urandom(MEBIBYTE))
    (root / "rules.conf").write_text("".join(f"allow generated/{number}/\n" for number in range(10000)))
    (root / "suite.sh").write_text("limit=5000 i=0; while [ $i -lt $limit ]; do i=$((i + 1)); done\n")
    mutations = [{"file": "suite.sh", "find": "=5000", "replace": f"={5001 + n}"} for n in range(24)]
    (root / "mutations.json").write_text(json.dumps({"command": "sh suite.sh", "mutations": mutations}))


def workloads(stage):
    """Yields a title, the number of pairs, and what to time of a Program."""
    audit, overlay, redirect = ["audit"], ["arm", "--shadow", "overlay"], ["arm", "--shadow", "redirect"]
    commands = [
        ("true", 201, ["true"], (0,)),
        ("grep", 21, GREP, (1,)),
        ("CPython", 5, [PYTHON, "-m", "test", *CPYTHON], (0, 123)),
        ("spawns", 31, SPAWNS, (0,)),
        ("files", 9, [stage.load, "files", "5000"], (0,)),
    ]
    for title, pairs, command, statuses in commands:
        for mode in audit, overlay, redirect:
            count = max(3, pairs // 3) if mode is redirect else pairs
            yield f"{title}, {mode[-1]}", count, lambda p, m=mode, c=command, s=statuses: p.trace(m, *c, statuses=s)

    appends = 'n=1000; while [ $((n -= 1)) -ge 0 ]; do printf "%1000s" >> log; done'
    yield "1,000 appends, overlay", 15, lambda p: p.trace(overlay, "sh", "-c", appends)
    yield "1,000 threads", 15, lambda p: p.trace(audit, stage.load, "threads", "1000")
    yield "1 MiB of arguments", 21, lambda p: p.trace(audit, "true", *["x" * 1023] * 1024)
    yield "10,000 rules", 21, lambda p: p.trace([*audit, "--config", "rules.conf"], "true")
    yield "report", 15, lambda p: p.read("report")
    yield "5,000 escapes, audit", 7, Program.escape
    for form in "text", "sarif":
        yield f"report of those, {form}", 11, lambda p, f=form: p.report_escapes(f)
    yield "diff", 7, lambda p: p.read("diff", p.inventory)
    yield "merge", 7, lambda p: p.read("merge", "-o", stage.base / "merged.json")
    yield "watch, 5,000 files", 7, lambda p: p.remove("tree")
    yield "restore, 5,000 files", 5, lambda p: p.restore("tree")
    yield "watch, 256 MiB", 7, lambda p: p.remove("big")
    yield "restore, 256 MiB", 5, lambda p: p.restore("big")
    yield "survey", 7, lambda p: p.run("survey", "-j2", "--store", p.store, "mutations.json", statuses=(1,))


def main():
    stage = Stage(sys.argv[1])
    both = Program(stage, "other", os.path.abspath(sys.argv[2])), Program(stage, "this", stage.unscathed)
    make_files(stage.root)
    for title, count, timed in workloads(stage):
        if sys.argv[3:] and not any(word in title for word in sys.argv[3:]):
            continue
        for program in both:
            shutil.rmtree(program.store, ignore_errors=True)
        print(f"{title:24}", compare_in_pairs(timed, *both, count), flush=True)


if __name__ == "__main__":
    main()
