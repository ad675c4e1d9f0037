"""Usage: overhead.py BUILD-DIRECTORY [reads]. Prints what each tracer costs, as ratios to strace or a bare run."""
import os
import re
import shutil
import sys
import time
from pathlib import Path

from measure import PYTHON, Stage

SOURCE = Path(__file__).resolve().parents[2]
CPYTHON = "test_pathlib test_glob test_fileinput test_csv test_configparser".split()
GREP = ["grep", "-r", "no such text", "/usr/include"]
SPAWNS = ["sh", "-c", "i=0; while [ $i -lt 500 ]; do /bin/true; i=$((i + 1)); done"]
EFFECTFUL_CALLS = """open openat openat2 creat unlink unlinkat rename renameat renameat2 mkdir mkdirat rmdir symlink
symlinkat link linkat chmod fchmod fchmodat utimensat truncate connect bind kill execve""".split()


def strace():
    """On just the calls that matter most. unscathed watches many more."""
    names = ",".join("?" + name for name in EFFECTFUL_CALLS)  # aarch64 lacks some
    return ["strace", "-f", "--seccomp-bpf", "-o", "/dev/null", "-e", f"trace={names}"]


def strace_with_reads():
    """On those, and on the calls that stop under --reads."""
    table = (SOURCE / "src/syscall/harmless.c").read_text()
    rows = re.findall(r'\{\s*"(\w+)",\s*\.numbers = \{\d+,[^}]*\},([^}]*)', table)
    names = [name for name, rest in rows if re.search(r"INSPECTS\(LISTING|\.path|(AT|LINK)_PATH", rest)]
    *front, traced = strace()
    return [*front, traced + "".join(",?" + name for name in names)]


def compare_reads(stage, title, command, rounds, statuses=(0,)):
    tracers = {"strace": strace_with_reads(), "reads": stage.guarded("audit", "--reads")}
    tracers["overlay"] = stage.guarded("arm", "--shadow", "overlay", "--reads")
    results = stage.race({name: [*front, *command] for name, front in tracers.items()}, rounds, statuses)
    straced = results.pop("strace")[0]
    print(f"{title}, with --reads: {straced * 1000:.1f} ms under strace")
    for name, (best, spread) in results.items():
        print(f"  {name:9}{best / straced:6.2f} of that   median +{spread - 1:.0%}", flush=True)


def reads(stage):
    compare_reads(stage, "grep -r over /usr/include", GREP, 9, (1,))
    compare_reads(stage, "Python's imports", [PYTHON, "-Bc", "import asyncio, pytest, unittest"], 9)
    compare_reads(stage, "20,000 probes of one input", [stage.load, "probes", "20000"], 9)


def compare(stage, title, command, rounds, statuses=(0,), with_slow=False):
    tracers = {
        "bare": [],
        "floor": [str(stage.build / "tests/bench/floor")],
        "strace": strace(),
        "audit": stage.guarded("audit"),
        "overlay": stage.guarded("arm", "--shadow", "overlay"),
    }
    results = stage.race({name: [*front, *command] for name, front in tracers.items()}, rounds, statuses)
    if with_slow:
        slow = {"redirect": [*stage.guarded("arm", "--shadow", "redirect"), *command]}
        if shutil.which("proot"):
            slow["proot"] = ["proot", *command]
        # proot fails a few of CPython's tests.
        results.update(stage.race(slow, 1, (*statuses, 2)))
    bare = results["bare"][0]
    print(f"{title}: {bare * 1000:.1f} ms bare")
    for name, (best, spread) in results.items():
        print(f"  {name:9}{best / bare:6.2f}   median +{spread - 1:.0%}", flush=True)


def time_of_tracer(stage, argv):
    """The seconds that the run took, and those for which its first process was on a core."""
    began = time.perf_counter()
    process = stage.start(argv)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    own = int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e9
    seconds = time.perf_counter() - began
    if process.wait() != 0:
        sys.exit(f"{' '.join(argv)[:200]} failed")
    return seconds, own


def serial_share(stage):
    """On one core the tracer never waits awake, so its time there is all work."""
    effects = 10_000
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    seconds, own = time_of_tracer(stage, [*one_core, *stage.guarded("audit"), stage.load, "files", str(effects // 2)])
    print(f"on one core, the tracer takes {own / effects * 1e6:.0f} microseconds an effect, {own / seconds:.0%} of the run")


def share_of_a_core(stage):
    """The tracer is one thread, so this says how many such cores it could serve."""
    cores = os.cpu_count()
    for number in range(100):
        (stage.root / f"{number}.c").write_text("#include <stdio.h>\nint main(void) { return puts(\"\"); }\n")
    targets = [f"{number}.o" for number in range(100)]
    seconds, own = time_of_tracer(stage, [*stage.guarded("audit", "--allow", "*.o"), "make", f"-j{cores}", *targets])
    print(f"make -j{cores} of 100 small C files: the tracer takes {own / seconds:.0%} of a core")


def main():
    stage = Stage(sys.argv[1])
    if sys.argv[2:] == ["reads"]:
        reads(stage)
        return
    compare(stage, "grep -r over /usr/include", GREP, 25, (1,), True)
    compare(stage, "five of CPython's test modules", [PYTHON, "-m", "test", *CPYTHON], 9, (0, 123), True)
    compare(stage, "500 runs of /bin/true", SPAWNS, 15)
    compare(stage, "5,000 files created and deleted", [stage.load, "files", "5000"], 15)
    compare(stage, "true", ["true"], 50)
    serial_share(stage)
    share_of_a_core(stage)


if __name__ == "__main__":
    main()
