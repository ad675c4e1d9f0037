"""Usage: history.py BUILD-DIRECTORY. Prints what it costs to save files and to get them back."""
import os
import sys

from measure import Stage

ROUNDS = 3
MEBIBYTE = 2**20


def show(title, usages, copies):
    best = min(usage.seconds for usage in usages)
    ratio = best / min(usage.seconds for usage in copies)
    peak = max(usage.mebibytes for usage in usages)
    print(f"  {title:16}{best:7.2f} s {ratio:6.1f} x cp {peak:6.0f} MiB", flush=True)


def compare(stage, name, rounds):
    """Each round has a store of its own, so that no content is saved already."""
    copies, removals, floors, watches, restores = [], [], [], [], []
    floor = stage.build / "tests/bench/floor"
    for turn in range(rounds):
        store = "--store", stage.base / f"store-{name}-{turn}"
        copy = f"{name}-{turn}"
        steps = [
            (copies, ["cp", "-a", name, copy]),
            (removals, ["rm", "-rf", copy]),
            (copies, ["cp", "-a", name, copy]),
            (floors, [floor, "rm", "-rf", copy]),
            (copies, ["cp", "-a", name, copy]),
            (watches, [*stage.guarded("watch", *store), "rm", "-rf", copy]),
            (restores, [stage.unscathed, "restore", *store, "--all"]),
        ]
        for usages, argv in steps:
            usages.append(stage.run(argv))
        stage.run(["diff", "-r", name, copy])
    titles = "cp -a", "rm -rf", "floor rm -rf", "watch rm -rf", "restore --all"
    for title, usages in zip(titles, (copies, removals, floors, watches, restores)):
        show(title, usages, copies)


def many_small_files(stage):
    print("50,000 different files of 1 KiB, in 500 directories")
    for folder in range(500):
        (stage.root / f"tree/{folder}").mkdir(parents=True)
        for number in range(100):
            (stage.root / f"tree/{folder}/{number}").write_bytes(os.urandom(1024))
    compare(stage, "tree", ROUNDS)


def one_big_file(stage):
    print("One file of 2 GiB")
    with open(stage.root / "big", "wb") as file:
        for _ in range(2048):
            file.write(os.urandom(MEBIBYTE))
    compare(stage, "big", 1)


def many_appends(stage):
    script = 'n=$1; while [ $((n -= 1)) -ge 0 ]; do printf "%1000s" >> log; done'
    counts = 1000, 10_000
    best = stage.race({n: [*stage.guarded("arm"), "sh", "-c", script, "sh", str(n)] for n in counts}, ROUNDS)
    print(f"In the arm, {counts[1]:,} appends of 1 kB take {best[counts[1]][0] / best[counts[0]][0]:.1f}", end="")
    print(f" times as long as {counts[0]:,}")


if __name__ == "__main__":
    for benchmark in many_small_files, one_big_file, many_appends:
        stage = Stage(sys.argv[1])
        with stage.directory:
            benchmark(stage)
