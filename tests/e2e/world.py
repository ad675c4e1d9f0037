"""A throw-away home and checkout, and ways to run commands there, bare or under unscathed."""
import contextlib
import functools
import json
import os
import re
import select
import signal
import stat
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

import jsonschema

SOURCE = Path(__file__).resolve().parents[2]
PYTHON = sys.executable

GAP, ESCAPED, TIMED_OUT, OWN_ERROR, CANNOT_RUN, NOT_FOUND = range(122, 128)

IS_AARCH64 = os.uname().machine == "aarch64"
KERNEL = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))

# Seconds. It only ends a test that hangs; no test measures time.
PATIENCE = int(os.environ.get("E2E_PATIENCE", 90))
SANITIZER_STATUS = 99

SETTINGS = "colour = true\n"
FILES = {
    "home/.app/settings": SETTINGS,
    "home/.app/cache/one": "1\n",
    "home/.app/cache/two": "2\n",
    "home/diary": "dear diary\n",
    "project/.git/HEAD": "ref: refs/heads/main\n",
    "project/data/table.csv": "a,b\n1,2\n",
}
DIRECTORIES = ["home/empty", "project/out", "tmp", "results"]


@functools.cache
def inventory_validator():
    schema = json.loads((SOURCE / "doc/inventory.schema.json").read_text())
    validator = jsonschema.validators.validator_for(schema)
    validator.check_schema(schema)
    return validator(schema)


def parse_inventory(text):
    """Every inventory that a test reads comes through here, and has to fit the schema."""
    inventory = json.loads(text)
    inventory_validator().validate(inventory)
    return inventory


def remove_tree(path):
    subprocess.run(["chmod", "-R", "u+rwX", path], check=False)
    subprocess.run(["rm", "-rf", "--one-file-system", path], check=True)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][:1] not in b"ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def sh(script):
    return "sh", "-c", script


def python(code):
    return PYTHON, "-ISc", "import os, sys\n" + textwrap.dedent(code)


@dataclass
class Result:
    """`status` is negative if a signal ended the process."""

    status: int
    stdout: str
    stderr: str
    inventory: dict = None

    def expect(self, status):
        assert self.status == status, f"exit status {self.status}, not {status}"
        return self

    def expect_clean(self):
        assert self.escapes == set()
        assert self.inventory["gaps"] == []
        assert self.inventory["verdict"] == "clean"
        return self.expect(0)

    def expect_refusal(self, stage, *words):
        """unscathed gave up at `stage` with a message that has `words`, and nothing ran."""
        self.expect(OWN_ERROR)
        assert self.stdout == ""
        assert self.stderr.startswith("unscathed: ")
        for word in stage, *words:
            assert str(word) in self.stderr
        return self

    @property
    def escapes(self):
        """A set of (op, target)."""
        return {(e["op"], e["target"]) for e in self.inventory["effects"] if e["escape"]}

    @property
    def escaped_targets(self):
        return {target for _, target in self.escapes}

    def effects_on(self, target):
        return [e for e in self.inventory["effects"] if e["target"] == str(target)]

    def effect_on(self, target):
        (effect,) = self.effects_on(target)
        return effect


class Job:
    """A started command, in a session of its own."""

    def __init__(self, process, inventory_file):
        self.process = process
        self.inventory_file = inventory_file

    def read_line(self):
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], "no output came"
        return os.fsdecode(self.process.stdout.readline()).rstrip("\n")

    def finish(self, feed=b""):
        streams = self.process.communicate(feed if self.process.stdin else None, PATIENCE)
        result = Result(self.process.returncode, *(os.fsdecode(s or b"") for s in streams))
        # pytest shows this if the test fails.
        print(f"$ {self.process.args!a}\nstatus {result.status}")
        for line in (result.stdout + result.stderr)[-4000:].splitlines():
            print(ascii(line)[1:-1])
        assert result.status != SANITIZER_STATUS
        assert "Sanitizer" not in result.stderr and "runtime error:" not in result.stderr
        if self.inventory_file and self.inventory_file.exists():
            text = self.inventory_file.read_bytes().decode()
            if text or result.status not in (OWN_ERROR, -signal.SIGKILL):
                result.inventory = parse_inventory(text)
        return result

    def end(self):
        if self.process.returncode is None:
            # It has not been waited for, so the id is still its own.
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.__exit__(None, None, None)


class World:
    """FILES and DIRECTORIES in a new directory. Commands start in `root`, with only `env` set.

    A relative path is relative to `root`, and `~/` is `home`.
    """

    def __init__(self, programs, account):
        self.programs = programs
        self.account = account
        self.base = Path(tempfile.mkdtemp(prefix="e2e-")).resolve()
        self.home = self.base / "home"
        self.root = self.base / "project"
        self.temp = self.base / "tmp"
        self.store = self.base / "state/unscathed"
        self.settings = self.home / ".app/settings"
        self.env = {
            "PATH": f"{programs}:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(self.temp),
            "XDG_STATE_HOME": str(self.store.parent),
            "LC_ALL": "C.UTF-8",
            # It guesses where a late-loaded library's thread variables lie, and can crash on its guess.
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:intercept_tls_get_addr=0",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
        }
        self.missing_features = []
        self.jobs = []
        self.give(self.base)
        for directory in DIRECTORIES:
            self.mkdir(self.base / directory)
        for name, text in FILES.items():
            self.write(self.base / name, text)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for job in self.jobs:
            job.end()
        remove_tree(self.base)

    def path(self, name):
        name = str(name)
        return self.home / name[2:] if name.startswith("~/") else self.root / name

    def paths(self, *names):
        return {str(self.path(name)) for name in names}

    def give(self, path):
        if self.account:
            os.chown(path, self.account.pw_uid, self.account.pw_gid, follow_symlinks=False)

    def mkdir(self, name):
        path = self.path(name)
        if not path.exists():
            self.mkdir(path.parent)
            path.mkdir()
            self.give(path)
        return path

    def write(self, name, content="", mode=0o644):
        """Text is dedented; bytes are written as they are."""
        path = self.path(name)
        self.mkdir(path.parent)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        path.chmod(mode)
        self.give(path)
        return path

    def snapshot(self):
        """All that can be changed about each entry of the home and the checkout, but for out/."""
        entries = {}
        for top in self.home, self.root:
            for path in top, *top.rglob("*"):
                if not path.is_relative_to(self.root / "out"):
                    entries[str(path)] = describe(path)
        return entries

    def take_away(self, *features):
        """Later runs of unscathed find these missing; see tests/tracees/without.c."""
        self.missing_features += features
        if "ptrace" in features:
            # LeakSanitizer needs ptrace itself.
            self.env["ASAN_OPTIONS"] += ":detect_leaks=0"

    def start(self, *argv, cwd=".", inventory_file=None, **popen):
        """Starts a command unguarded. It is ended with the test at the latest."""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [os.fspath(argument) for argument in argv],
            cwd=self.path(cwd),
            env=self.env,
            bufsize=0,
            umask=0o022,
            start_new_session=True,
            preexec_fn=functools.partial(become_child, self.account),
            **{**streams, **popen},
        )
        self.jobs.append(Job(process, inventory_file))
        return self.jobs[-1]

    def start_unscathed(self, *arguments, **how):
        launcher = ("without", *self.missing_features, "--") if self.missing_features else ()
        return self.start(*launcher, self.programs / "unscathed", *arguments, **how)

    def start_audit(self, *argv, options=(), **how):
        file = self.base / f"results/{len(self.jobs)}.json"
        arguments = "audit", "-o", file, *options, "--", *argv
        return self.start_unscathed(*arguments, inventory_file=file, **how)

    def bare(self, *argv, feed=b"", **how):
        return self.start(*argv, **how).finish(feed)

    def prepare(self, script):
        self.bare("sh", "-ec", script).expect(0)

    def unscathed(self, *arguments, feed=b"", **how):
        return self.start_unscathed(*arguments, **how).finish(feed)

    def audit(self, *argv, feed=b"", **how):
        """Runs `unscathed audit OPTIONS -- ARGV`. The result has the inventory."""
        return self.start_audit(*argv, **how).finish(feed)


def become_child(account):
    # A shell starts background jobs, and so perhaps these tests, with some signals ignored.
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        signal.signal(number, signal.SIG_DFL)
    if account:
        # Only a pipe's owner can open it again, as /dev/stdout.
        for stream in range(3):
            if stat.S_ISFIFO(os.fstat(stream).st_mode):
                os.fchown(stream, account.pw_uid, account.pw_gid)
        os.setgroups([])
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)


def describe(path):
    status = path.lstat()
    content = None
    if stat.S_ISLNK(status.st_mode):
        content = os.readlink(path)
    elif stat.S_ISREG(status.st_mode):
        with contextlib.suppress(PermissionError):
            content = path.read_bytes()
    # The change time moves with any change to the inode, extended attributes included.
    times = status.st_mtime_ns, status.st_ctime_ns
    return content, status.st_mode, status.st_uid, status.st_gid, status.st_nlink, times
