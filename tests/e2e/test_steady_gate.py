"""A baseline holds from one run to the next, and from a used home to an empty one."""
import json
import shutil

import pytest
from test_gate import baseline_of, in_test, known, record
from tracing import need_namespaces
from world import ESCAPED, PYTHON, sh


@pytest.fixture
def world(user_world):
    return user_world


def maker(world, *names, how="open(name, 'w')"):
    """Each name is a Python expression. It is in a file, so that it is not among the run's arguments."""
    return PYTHON, "-IS", world.write("t.py", f"""
        import datetime, hashlib, os, random, threading, time, uuid
        os.chdir(os.path.expanduser("~/.app"))
        now = datetime.datetime.now()
        for name in [{", ".join(names)}]: {how}
        """)


def targets(world, gate):
    return sorted(entry["target"] for entry in json.loads(gate[1].read_text())["escapes"])


FORMS = {
    "f'job_{uuid.uuid4()}.json'": "job_*.json",
    "f'{str(uuid.uuid4()).upper()}.a'": "*.a",
    "f'config.json.tmp-{os.urandom(8).hex()}'": "config.json.tmp-*",
    "hashlib.sha256(os.urandom(9)).hexdigest() + '.b'": "*.b",
    "f'run-{time.time_ns()}.log'": "run-*.log",
    "f'out{int(time.time())}'": "out*",
    "f'{now.isoformat()}-debug.log'": "*-debug.log",
    "f'backup {now:%d.%m.%Y %H-%M-%S}.tar'": "backup *.tar",
    "f'shot-{now:%y%m%d_%H%M%S}.png'": "shot-*.png",
    "f'lock.{os.getpid()}'": "lock.*",
    "f'state.json.{os.getpid()}.{time.time_ns()}.new'": "state.json.*.new",
}


@pytest.mark.parametrize("how", ["open(name, 'w')", "open(name, 'x')", "os.mkdir(name)"])
def test_only_the_generated_part_varies(world, how):
    suite = maker(world, *FORMS, how=how)
    gate = known(world, *suite)
    assert targets(world, gate) == sorted(f"~/.app/{name}" for name in FORMS.values())
    assert record(world, "again", *suite, options=gate).expect(0).inventory["gone"] == []
    for plain in "job_list.json", "settings.b", "run-1.log", "lock.main", "shot-20200101.png":
        record(world, plain, *maker(world, repr(plain), how=how), options=gate).expect(ESCAPED)


def test_pid_of_the_shell_in_a_name_that_its_child_makes(world):
    suite = "sh", world.write("t.sh", "touch ~/.app/pid-$$; true")
    assert targets(world, known(world, *suite))[0] == "~/.app/pid-*"


def test_host_name_varies_beside_a_generated_part(world):
    def on_host(name, *arguments):
        return world.bare("unshare", "-Uru", "sh", "-ec", f'hostname {name}; exec unscathed "$@"', "sh", *arguments)

    need_namespaces(world)
    suite = "sh", world.write("t.sh", """cd ~/.app; host=$(hostname)
        : > .lk$(date +%s%N).$host.$$; : > $$-${host%%.*}.lock; : > config.laptop.json""")
    on_host("laptop.example.test", "init", *suite).expect(0)
    assert "generated" not in world.path("unscathed.conf").read_text()
    gate = "--baseline", world.write("known.json", world.unscathed("report", "--format", "baseline").stdout.encode())
    assert targets(world, gate) == ["~/.app/*.lock", "~/.app/.lk*", "~/.app/config.laptop.json"]
    on_host("ci", "arm", "--check", *gate, *suite).expect(0)


def test_numbered_files_that_pass_the_pid_stay_plain(world):
    gate = known(world, *maker(world, "*(f'part-{os.getpid() + n}' for n in (-1, 0, 1))"))
    assert not any("*" in target for target in targets(world, gate))


def test_a_generated_name_does_not_excuse_deleting_an_old_file_like_it(world):
    world.write("~/.app/0f8fad5b-d9cb-469f-a165-70867728950e")
    gate = known(world, *maker(world, "str(uuid.uuid4())", how="open(name, 'w'); os.unlink(name)"))
    old = maker(world, "'0f8fad5b-d9cb-469f-a165-70867728950e'", how="os.unlink(name)")
    record(world, "old file", *old, options=gate).expect(ESCAPED)


@pytest.mark.parametrize("directory", ["data", "~/.app"])
def test_the_date_varies_in_a_log_that_an_earlier_run_made(world, directory):
    script = f"echo >> {directory}/log_$(date +%F).txt; echo >> {directory}/old_2020-01-01.txt"
    world.prepare(script)
    suite = "sh", world.write("t.sh", script)
    gate = known(world, *suite)
    assert [target.rpartition("/")[2] for target in targets(world, gate)] == ["log_*.txt", "old_2020-01-01.txt"]
    world.prepare(f"rm {directory}/log_*")
    assert record(world, "fresh", *suite, options=gate).expect(0).inventory["gone"] == []


HASH = "9e107d9d372bb6826bd81d3542a419d6"
SUITES = {
    "overwrite": "mkdir -p ~/.app; echo x > ~/.app/settings",
    "append": "mkdir -p ~/.app; echo x >> ~/.app/settings",
    "open": "mkdir -p ~/.app; : 1<> ~/.app/settings",
    "copy": "mkdir -p ~/.app; cp data/table.csv ~/.app/settings",
    "deep": "[ -d ~/.app/cache ] || { mkdir -p ~/.app/cache; chmod 700 ~/.app/cache; }; echo > ~/.app/cache/one",
    "only a directory": "mkdir -p ~/.app/cache",
    "hash": f"mkdir -p ~/.app/{HASH}; echo > ~/.app/{HASH}/entry; echo > ~/.app/{HASH}.json",
}


@pytest.mark.parametrize("name", SUITES)
def test_used_and_empty_home(world, name):
    suite = "sh", world.write("t.sh", SUITES[name])
    world.prepare(SUITES[name])
    used = world.write("used.json", baseline_of(world, record(world, "used", *suite).file).encode())
    shutil.rmtree(world.path("~/.app"))
    in_empty = record(world, "empty", *suite, options=("--baseline", used)).expect(0)
    assert in_empty.inventory["gone"] == []
    empty = world.write("empty.json", baseline_of(world, in_empty.file).encode())
    record(world, "other", *sh("mkdir -p ~/.app/other"), options=("--baseline", used)).expect(ESCAPED)
    if name != "deep":  # a baseline does not say that the run made the directory whose mode it set
        world.unscathed("diff", used, empty).expect(0)

    world.write("~/.app/settings", "old")
    world.prepare(SUITES[name])
    assert record(world, "back", *suite, options=("--baseline", empty)).expect(0).inventory["gone"] == []


def test_parent_may_be_made_by_whichever_test_comes_first(world):
    def suite(*order):
        return sh("; ".join(in_test(name, f"mkdir -p ~/.new; echo > ~/.new/{name}")[2] for name in order))

    assert record(world, "swapped", *suite("b", "a"), options=known(world, *suite("a", "b"))).status == 0


def test_directory_that_is_missing_is_still_called_gone(world):
    gate = known(world, *sh("mkdir ~/.new"))
    assert [entry["target"] for entry in record(world, "none", "true", options=gate).inventory["gone"]] == ["~/.new"]


WORDS = "'sess-' + ''.join(random.choices(['ba', 'de', 'li', 'mo', 'ra', 'te'], k=12))[:24] + '.json'"


def test_init_finds_a_name_that_only_a_second_run_shows(world):
    suite = maker(world, WORDS, "'settings.json'")
    world.unscathed("init", "--", *suite).expect(0)
    assert "\ngenerated ~/.app/sess-?" in world.path("unscathed.conf").read_text()
    gate = known(world, *suite)
    assert targets(world, gate) == ["~/.app/sess-*.json", "~/.app/settings.json"]
    record(world, "again", *suite, options=gate).expect(0)
    record(world, "plain", *maker(world, "'sess-main.json'"), options=gate).expect(ESCAPED)


def test_a_word_is_plain_under_a_generated_line_with_no_stem(world):
    world.write("unscathed.conf", "generated ~/.app/????????.json\n")
    gate = known(world, *maker(world, "'qzkvbjxw.json'", "'settings.json'"))
    assert targets(world, gate) == ["~/.app/*.json", "~/.app/settings.json"]


def test_generated_needs_a_wildcard(world):
    world.unscathed("arm", "--generated", "out/x", "true").expect_refusal("generated", "wildcard", "out/x")
