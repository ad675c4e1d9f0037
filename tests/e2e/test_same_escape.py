"""What a known escape excuses, and what it does not."""
import json

import pytest
from naming import need
from surveying import mutation, register, survey
from test_gate import baseline_of, known, record
from world import ESCAPED, PYTHON, sh


@pytest.fixture
def world(user_world):
    return user_world


def script(world, code, *arguments):
    """In a file, so that the run's own arguments say nothing about the names."""
    return PYTHON, "-IS", world.write("t.py", f"import os, sys, tempfile\nos.chdir('{world.home}/.app')\n{code}"), *arguments


def targets_of(world, result):
    return {entry["target"] for entry in json.loads(baseline_of(world, result.file))["escapes"]}


@pytest.mark.parametrize("name", ["diary", "absent"])
@pytest.mark.parametrize("harm", ["echo x > ~/{}", "echo x 1<> ~/{}", "echo x >> ~/{0}; echo x > ~/{0}"])
def test_append_excuses_only_an_append(world, name, harm):
    gate = known(world, *sh(f"echo x >> ~/{name}"))
    record(world, "same", *sh(f"echo y >> ~/{name}"), options=gate).expect(0)
    record(world, "worse", *sh(harm.format(name)), options=gate).expect(ESCAPED)


def test_mutant_that_turns_an_append_into_an_overwrite(world):
    world.write("t.sh", "echo x >> ~/diary\n")
    register(world, mutation("overwrite", ">>", ">"))
    assert "would have been overwritten" in survey(world, "m.json").expect(ESCAPED).stderr


PLAIN = "profiles keyrings .thunderbird credentials.json NetworkManager python3.11 backup_2024 sqlite3 templates" \
    " my_pkgcache app_dbbackup"


@pytest.mark.parametrize("make", [
    "os.mkdir(name, 0o700)", "os.system(f'mkdir -m 700 {name}')", "os.system(f'cp settings {name}')",
    "open(name, 'x')", "os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)",
    "os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW, 0o600)",
])
def test_plain_names_are_kept(world, make):
    result = record(world, "run", *script(world, f"for name in {PLAIN.split()}: {make}"))
    targets = {entry["target"] for entry in json.loads(baseline_of(world, result.file))["escapes"]}
    assert targets == {f"~/.app/{name}" for name in PLAIN.split()}


@pytest.mark.parametrize("make, target", [
    ("os.mkdir('oauth2client', 0o700)", "oauth2client"),
    ("os.system('mkdir -m 700 .OAuth2Tokens')", ".OAuth2Tokens"),
    ("os.system('cp settings backup_20240101.db')", "backup_20240101.db"),
])
def test_chosen_part_of_an_odd_name_is_kept(world, make, target):
    result = record(world, "run", *script(world, make))
    assert {entry["target"] for entry in json.loads(baseline_of(world, result.file))["escapes"]} == {f"~/.app/{target}"}


@pytest.mark.parametrize("make, pattern", [
    ("tempfile.mkstemp(dir='.', prefix='settings_', suffix='_config.json')", "settings_*_config.json"),
    ("tempfile.mkdtemp(dir='.', prefix='my')", "my*"),
    ("os.system('mktemp settingsXXXXXX')", "settings*"),
    ("os.system('mktemp a.XXXXXX.backup')", "a.*.backup"),
    ("os.system('mktemp settings.XXX')", "settings.*"),
    ("os.system('mktemp -p .')", "tmp.*"),
    ("libc.mkstemp(ctypes.create_string_buffer(b'settingsXXXXXX'))", "settings*"),
    ("tempfile.mkstemp(dir='.', prefix='run.', suffix='.sqlite3')", "run.*.sqlite3"),
    ("tempfile.mkdtemp(dir='.')", "tmp*"),
    ("os.system('mktemp -d run.XXXXXX')", "run.*"),
    ("libc.mkdtemp(ctypes.create_string_buffer(b'run.XXXXXX'))", "run.*"),
    ("libc.mkstemp(ctypes.create_string_buffer(b'run.XXXXXX'))", "run.*"),
])
def test_generated_names_vary_even_if_they_read_like_words(world, make, pattern):
    code = f"import ctypes\nlibc = ctypes.CDLL(None)\nfor _ in range(150): {make}"
    result = record(world, "run", *script(world, code))
    targets = {entry["target"] for entry in json.loads(baseline_of(world, result.file))["escapes"]}
    assert targets == {f"~/.app/{pattern}"}


def first_release(world, *entries):
    escapes = [{"target": target, "op": op, "test": None} for op, target in entries]
    document = {"format": "unscathed-baseline", "version": 1, "escapes": escapes}
    return world.write("first.json", json.dumps(document))


@pytest.mark.parametrize("entry, command, tightens", [
    (("write", "~/diary"), "echo x >> ~/diary", True),
    (("write", "~/diary"), "echo x > ~/diary", True),
    (("mkdir", "~/.app/*"), "mkdir -m 700 ~/.app/keyrings", True),
    (("create", "~/.app/run.*"), "mktemp ~/.app/run.XXXXXX", False),
    (("delete", "~/diary"), "rm ~/diary", False),
])
def test_entry_of_the_first_release_keeps_its_meaning(world, entry, command, tightens):
    old = first_release(world, entry)
    result = record(world, "run", *sh(command), options=("--baseline", old)).expect(0)
    assert ("recording it again" in result.stderr) == tightens
    new = world.write("new.json", baseline_of(world, result.file).encode())
    for pair in (old, result.file), (old, new), (new, old):
        assert "0 new escapes, 0 gone" in world.unscathed("diff", *pair).expect(0).stdout


@pytest.mark.parametrize("opener", ["touch ~/diary", ": <> ~/diary"])
def test_a_known_open_does_not_excuse_emptying_the_file(user_world, opener):
    world = user_world
    world.unscathed("arm", "--", *sh(opener)).expect(0)
    world.write("known.json", world.unscathed("report", "--format", "baseline").stdout)
    gate = "arm", "--check", "--baseline", "known.json", "--"
    world.unscathed(*gate, *sh(opener)).expect(0)
    world.unscathed(*gate, *sh(": > ~/diary")).expect(ESCAPED)


def test_a_known_leak_does_not_excuse_that_of_another_program(user_world):
    world = user_world
    gate = "audit", "--leaks", "fail", "--linger", "0.3"
    leak = "{0} >/dev/null 2>&1 & until grep -q {1} /proc/$!/comm; do :; done"
    sleeper, follower = leak.format("sleep 60", "sleep"), leak.format("tail -f /dev/null", "tail")
    world.unscathed(*gate, "--", *sh(sleeper)).expect(ESCAPED)
    world.write("known.json", world.unscathed("report", "--format", "baseline").stdout)
    world.unscathed(*gate, "--baseline", "known.json", "--", *sh(sleeper)).expect(0)
    world.unscathed(*gate, "--baseline", "known.json", "--", *sh(follower)).expect(ESCAPED)


@pytest.mark.parametrize("letters", ["z1695527", "5427802n", "12345678"])
@pytest.mark.parametrize("make", ["mkstemp", "mkdtemp"])
@pytest.mark.parametrize("prefix", ["tmp", "cache-"])
def test_letters_that_are_digits_by_chance_make_no_other_name(world, prefix, make, letters):
    code = f"tempfile._name_sequence = (''.join(list('{letters}')) for _ in 'x'); tempfile.{make}(prefix='{prefix}', dir='.')"
    result = record(world, "run", *script(world, code))
    assert targets_of(world, result) == {f"~/.app/{prefix}*"}


def test_the_gate_and_diff_count_the_same_escapes_as_gone(world):
    gate = known(world, *sh("touch ~/diary; echo > ~/diary; echo >> ~/diary"))
    now = record(world, "now", *sh("echo > ~/diary"), options=gate).expect(0)
    assert [entry.get("appends") for entry in now.inventory["gone"]] == [True]
    assert "1 gone" in world.unscathed("diff", gate[1], now.file).stdout


@pytest.mark.parametrize("make, target", [
    ("Dir.mktmpdir('job', 'out')", "./out/job*"),
    ("Tempfile.create(['job', '.log'], 'out')", "./out/job*.log"),
    ("f = Tempfile.create('job', 'out').path; 2.times { File.unlink(f) rescue nil }", "./out/job*"),
    ("Tempfile.create(File.basename(Dir.mktmpdir('job')) + 'x', 'out')", "./out/job*"),
    ("File.write('out/20200101-1-create.rb', '')", "./out/20200101-1-create.rb"),
])
def test_rubys_temp_names_are_one_escape(world, make, target):
    need(world, "ruby")
    program = world.write("t.rb", f"require 'tempfile'; require 'tmpdir'; 100.times {{ {make} }}")
    assert targets_of(world, record(world, "run", "ruby", program)) == {target}


@pytest.mark.parametrize("make, targets", [
    ("f=$(mktemp out/x.XXXXXX); mv $f $f.done", {"./out/x.*", "./out/x.*.done"}),
    ("f=$(mktemp out/cacheXXXXXX); : > $f.lock", {"./out/cache*", "./out/cache*.lock"}),
    ("f=$(mktemp -t x.XXXXXX); mv $f out/", {"./out/x.*"}),
])
def test_a_name_that_holds_a_temp_name_varies_as_that_does(world, make, targets):
    program = world.write("t.sh", f"for i in $(seq 60); do {make}; done")
    assert targets_of(world, record(world, "run", "sh", program)) == targets


@pytest.mark.parametrize("code, options, target", [
    ("rm -f data/lock.$$", (), "./data/lock.*"),
    ("rm -f data/lock.$(date +%N)", ("--generated", "data/lock.*"), "./data/lock.*"),
    ("test -e ~/.x.$$; true", ("--hermetic",), "~/.x.*"),
    ("mkdir out/w$$; echo > out/w$$/a.key", ("--allow", "out/", "--deny", "**/*.key"), "./out/w*/a.key"),
    (f"""{PYTHON} -ISc "import socket; socket.socket(socket.AF_UNIX).bind('out/s-$$.sock')" """, (), "unix:./out/s-*.sock"),
])
def test_a_name_varies_also_if_it_is_absent_or_a_parents_or_a_sockets(world, code, options, target):
    assert targets_of(world, record(world, "run", "sh", world.write("t.sh", code), options=options)) == {target}


def test_absent_names_that_are_numbered_do_not_vary_at_the_pid(world):
    program = world.write("t.sh", "rm -f data/n.$(($$ - 1)) data/n.$$")
    assert not any("*" in target for target in targets_of(world, record(world, "run", "sh", program)))


def test_an_overwrite_that_still_excuses_an_open_is_not_gone(world):
    gate = known(world, *sh("echo > ~/diary"))
    now = record(world, "now", *sh(": 1<> ~/diary"), options=gate).expect(0)
    assert now.inventory["gone"] == []
    assert "0 gone" in world.unscathed("diff", gate[1], now.file).stdout


@pytest.mark.parametrize("order", [1, -1])
def test_an_escape_that_only_one_shard_knew_counts_once(world, order):
    command = sh("rm ~/diary")
    shards = record(world, "a", *command, options=known(world, *command)).file, record(world, "b", *command).file
    world.unscathed("merge", "-o", "all.json", *shards[::order])
    assert world.unscathed("report", "--format", "markdown", "all.json").stdout.count("- `~/diary`") == 1
    assert '<property name="known" value="0"' in world.unscathed("report", "--format", "junit", "all.json").stdout
    assert json.loads(world.path("all.json").read_text())["escape_count"] == 1
