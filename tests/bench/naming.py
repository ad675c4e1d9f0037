"""What the built-in hooks cost a suite that has no escapes: `audit` over `audit --no-hooks`."""
import os
import shutil
import sys

from measure import PYTHON, Stage, compare_in_pairs

TESTS = 1000
ROUNDS = int(os.environ.get("ROUNDS", 31))

# Each test computes a little, and writes and removes a temp file.
PYTHON_SUITE = f"""
import json, os, tempfile, unittest
class T(unittest.TestCase): pass
def check(self):
    with tempfile.TemporaryDirectory() as directory, open(directory + "/file", "w") as file:
        json.dump(list(range(1000)), file)
for n in range({TESTS}): setattr(T, f"test_{{n}}", check)
"""
NODE_SUITE = f"""
const fs = require("fs/promises"), os = require("os");
const it = globalThis.it ?? require("node:test").it;
for (let n = 0; n < {TESTS}; n++) it("test " + n, async () => {{
    const directory = await fs.mkdtemp(os.tmpdir() + "/t");
    await fs.writeFile(directory + "/file", JSON.stringify([...Array(1000).keys()]));
    await fs.rm(directory, {{ recursive: true }});
}});
"""


def main():
    stage = Stage(sys.argv[1])
    stage.env["PATH"] = os.environ["PATH"]
    (stage.root / "test_it.py").write_text(PYTHON_SUITE)
    (stage.root / "it.test.js").write_text(NODE_SUITE)
    (stage.root / "package.json").write_text("{}")
    suites = {
        "pytest": [PYTHON, "-m", "pytest", "-q"],
        "unittest": [PYTHON, "-m", "unittest"],
        "node --test": ["node", "--test", "it.test.js"],
        "mocha": ["mocha", "it.test.js"],
        "jest": ["jest"],
        "vitest": ["vitest", "run", "--globals"],
        "python -c pass": [PYTHON, "-c", "pass"],
        "node -e 0": ["node", "-e", "0"],
    }
    for name, argv in suites.items():
        if not shutil.which(argv[0]) or sys.argv[2:] and name not in sys.argv[2:]:
            continue
        off, on = stage.guarded("audit", "--no-hooks") + argv, stage.guarded("audit") + argv
        print(f"{name:15} {compare_in_pairs(lambda argv: stage.run(argv).seconds, off, on, ROUNDS)}", flush=True)


main()
