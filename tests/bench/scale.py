"""Usage: scale.py BUILD-DIRECTORY. Prints time and memory at sizes that few suites reach."""
import json
import os
import resource
import sys
import time

from measure import Stage


def show(title, usage):
    print(f"  {title:34}{usage.seconds:7.2f} s {usage.mebibytes:6.0f} MiB", flush=True)


def many_effects(stage, count):
    print(f"{count:,} distinct effects")
    inventory, merged = stage.base / "inventory.json", stage.base / "merged.json"
    show("audit", stage.run([*stage.guarded("audit", "-o", inventory), stage.load, "files", str(count // 2)]))
    show("report", stage.run([stage.unscathed, "report", inventory]))
    show("diff with itself", stage.run([stage.unscathed, "diff", inventory, inventory]))
    show("merge", stage.run([stage.unscathed, "merge", "-o", merged, inventory]))


def many_escapes(stage, count):
    """Each has a test of its own among 20,000, and no two fold into one entry."""
    print(f"{count:,} escapes, in a generated inventory")
    inventory = stage.base / "escapes.json"
    stage.run([*stage.guarded("audit", "-o", inventory), "true"])
    before, _, after = inventory.read_text().partition('"effects":[')
    with inventory.open("w") as out:
        out.write(before + '"effects":[')
        for number in range(count):
            effect = {"op": "delete", "target": f"/data/{number // 3}/file-{number}", "escape": True,
                      "outcome": "blocked", "command": 1, "test": f"tests/test_a.py::test_{number % 20000}"}
            out.write(",\n"[number == 0:] + json.dumps(effect))
        out.write(after)
    for form in "text", "json", "baseline", "markdown", "junit", "sarif", "html":
        show(f"report --format {form}", stage.run([stage.unscathed, "report", "--format", form, inventory]))


def many_processes(stage):
    process = stage.start([*stage.guarded("audit"), stage.load, "processes", "50000"])
    counts = []
    while process.poll() is None:
        counts.append(len(os.listdir(f"/proc/{process.pid}/fd")))
        time.sleep(0.2)
    half = len(counts) // 2
    print(f"50,000 processes: status {process.returncode}; at most {max(counts[:half])} descriptors", end="")
    print(f" in the first half, {max(counts[half:])} in the second", flush=True)


def many_rules(stage):
    config = stage.base / "rules.conf"
    config.write_text("".join(f"allow generated/{number}/\n" for number in range(10000)))
    rules = {"none": stage.guarded("audit"), "many": stage.guarded("audit", "--config", config)}
    loads = {"idle": ["true"], "busy": [stage.load, "files", "5000"]}
    best = stage.race({(r, l): [*rules[r], *loads[l]] for r in rules for l in loads}, 3)
    cost = {name: best[name, "busy"][0] - best[name, "idle"][0] for name in rules}
    print(f"10,000 rules: each call takes {cost['many'] / cost['none']:.2f} times as long;", end="")
    print(f" start-up takes {best['many', 'idle'][0] * 1000:.0f} ms")


def many_globs(stage):
    """No fixed directory leads to these rules, so any of them could match any path."""
    runs = {}
    for count in 500, 5000:
        config = stage.base / f"globs-{count}.conf"
        config.write_text("".join(f"deny **/generated-{number}/*.db\n" for number in range(count)))
        runs[count] = [*stage.guarded("audit", "--config", config), stage.load, "files", "5000"]
    best = stage.race(runs, 5)
    print(f"5,000 rules that start with **/: a run takes {best[5000][0] / best[500][0]:.2f} times as long as with 500")


def main():
    stage = Stage(sys.argv[1])
    many_effects(stage, 100_000)
    many_effects(stage, 1_000_000)
    many_escapes(stage, 1_000_000)
    many_processes(stage)
    many_rules(stage)
    many_globs(stage)
    print("other sizes")
    show("1,000 threads at once", stage.run([*stage.guarded("audit"), stage.load, "threads", "1000"]))
    # The kernel gives arguments a quarter of the stack limit.
    resource.setrlimit(resource.RLIMIT_STACK, (16 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
    show("a 2 MiB argument list", stage.run([*stage.guarded("audit"), "true", *["x" * 1023] * 2048]))


if __name__ == "__main__":
    main()
