"""File calls: each is blocked where it would do harm, and left alone where it would not."""
import os
import shlex

import pytest
from world import ESCAPED, IS_AARCH64, SETTINGS, python, sh

HERE = "int:-100"  # AT_FDCWD
NOFOLLOW, REMOVEDIR, FOLLOW, EMPTY_PATH = "int:0x100", "int:0x200", "int:0x400", "int:0x1000"
NOREPLACE, EXCHANGE = "int:1", "int:2"
FIFO = "int:010644"
WRITE = f"int:{os.O_WRONLY | os.O_TRUNC}"
CREATE = f"int:{os.O_WRONLY | os.O_CREAT} int:0644"
EXCLUSIVE = f"int:{os.O_WRONLY | os.O_CREAT | os.O_EXCL} int:0644"
SAME_OWNER = "int:-1 int:-1"

# A call for tests/tracees/call, and its effects. {d} is a directory made by furnish().
CALLS = {
    f"open {{d}}/file {WRITE}": "write file",
    f"open {{d}}/file int:{os.O_RDONLY | os.O_TRUNC}": "truncate file",
    f"open {{d}}/link {WRITE}": "write file",
    f"open {{d}}/new {CREATE}": "create new",
    f"open {{d}}/new int:{os.O_RDONLY | os.O_CREAT} int:0644": "create new",
    f"open {{d}}/dangling {CREATE}": "create absent",
    f"openat fd:{{d}} file {WRITE}": "write file",
    f"openat fd:{{d}}/empty ../new {EXCLUSIVE}": "create new",
    f"openat2 fd:{{d}} file how:{os.O_WRONLY | os.O_TRUNC} int:24": "write file",
    "creat {d}/new int:0644": "create new",
    "creat {d}/file int:0644": "write file",
    "truncate {d}/link int:1": "truncate file",
    "unlink {d}/file": "delete file",
    "unlink {d}/link": "delete link",
    "unlinkat fd:{d} file int:0": "delete file",
    f"unlinkat fd:{{d}} empty {REMOVEDIR}": "rmdir empty",
    "rmdir {d}/empty/": "rmdir empty",
    "mkdir {d}/new int:0755": "mkdir new",
    "mkdirat fd:{d} new/ int:0755": "mkdir new",
    f"mknod {{d}}/new {FIFO} int:0": "mknod new",
    f"mknodat fd:{{d}} new {FIFO} int:0": "mknod new",
    "symlink file {d}/new": "symlink new",
    "symlinkat file fd:{d} new": "symlink new",
    "rename {d}/file {d}/new": "rename-from file, rename-to new",
    "renameat fd:{d} link fd:{d}/empty new": "rename-from link, rename-to empty/new",
    f"renameat2 fd:{{d}} empty fd:{{d}} new {NOREPLACE}": "rename-from empty, rename-to new",
    "link {d}/file {d}/new": "link-from file, link-to new",
    f"linkat fd:{{d}} link fd:{{d}} new {FOLLOW}": "link-from file, link-to new",
    "linkat fd:{d} link fd:{d} new int:0": "link-from link, link-to new",
    "chmod {d}/link int:0600": "chmod file",
    "fchmod fd:{d}/file int:0600": "chmod file",
    "fchmodat fd:{d} file int:0600": "chmod file",
    f"chown {{d}}/link {SAME_OWNER}": "chown file",
    f"lchown {{d}}/link {SAME_OWNER}": "chown link",
    f"fchown fd:{{d}}/file {SAME_OWNER}": "chown file",
    f"fchownat fd:{{d}} link {SAME_OWNER} {NOFOLLOW}": "chown link",
    f"fchownat fd:{{d}}/file '' {SAME_OWNER} {EMPTY_PATH}": "chown file",
    "utime {d}/file int:0": "times file",
    "utimes {d}/link int:0": "times file",
    "futimesat fd:{d} file int:0": "times file",
    f"utimensat fd:{{d}} link int:0 {NOFOLLOW}": "times link",
    "utimensat fd:{d}/file int:0 int:0 int:0": "times file",
    "setxattr {d}/link user.new v int:1 int:0": "attribute file",
    "lsetxattr {d}/file user.new v int:1 int:0": "attribute file",
    "fsetxattr fd:{d}/file user.new v int:1 int:0": "attribute file",
    "removexattr {d}/file user.old": "attribute file",
    "lremovexattr {d}/file user.old": "attribute file",
    "fremovexattr fd:{d}/file user.old": "attribute file",
}


def furnish(world, name):
    file = world.write(f"{name}/file", "content\n")
    world.mkdir(f"{name}/empty")
    world.write(f"{name}/full/inner")
    directory = file.parent
    for link, target in {"link": "file", "dangling": "absent", "loop": "loop"}.items():
        (directory / link).symlink_to(target)
        world.give(directory / link)
    # From long ago, so that a change of time shows however coarse the clock is.
    for entry in directory, *directory.iterdir():
        os.utime(entry, (0, 0), follow_symlinks=False)
    return directory


def prepare_call(world, call, name):
    """Returns the command, and the directory that it acts on."""
    directory = furnish(world, name)
    if "xattr" in call:
        try:
            os.setxattr(directory / "file", "user.old", b"v")
        except OSError as error:
            pytest.skip(f"no extended attributes in the temp directory: {error}")
    if "chown" in call:
        # A chown to the same owner shows by clearing this bit.
        (directory / "file").chmod(0o4755)
    return ("call", *(word.format(d=directory) for word in shlex.split(call))), directory


def effects_of(call, directory):
    pairs = (effect.split() for effect in CALLS[call].split(", "))
    return {(op, str(directory / name)) for op, name in pairs}


def assert_blocked_but_harmful(world, command):
    """The tracer alone keeps everything as it is, and without it the command changes something."""
    world.take_away("landlock")
    before = world.snapshot()
    result = world.audit(*command, options=["--allow", "out/"]).expect(ESCAPED)
    assert world.snapshot() == before
    world.bare(*command)
    assert world.snapshot() != before
    return result


@pytest.mark.parametrize("call", CALLS)
def test_call_is_blocked(world, call):
    command, directory = prepare_call(world, call, "~/work")
    result = assert_blocked_but_harmful(world, command)
    assert result.stdout == "EACCES\n"
    assert result.escapes == effects_of(call, directory)
    for effect in result.inventory["effects"]:
        assert effect["outcome"] == "blocked"
        assert effect["syscall"] == command[1] or IS_AARCH64 and effect["syscall"].endswith("at")


@pytest.mark.parametrize("call", CALLS)
def test_call_is_performed_where_allowed(user_world, call):
    command, directory = prepare_call(user_world, call, "~/work")
    before = user_world.snapshot()
    result = user_world.audit(*command, options=["--allow", "~/work/"]).expect_clean()
    assert (result.stdout, result.stderr) == ("ok\n", "")
    assert user_world.snapshot() != before
    effects = result.inventory["effects"]
    assert {(e["op"], e["target"]) for e in effects} == effects_of(call, directory)
    assert {e["outcome"] for e in effects} == {"performed"}


# A script, and one target that it must be caught on.
ACCIDENTS = {
    "redirect": ("date > ~/.app/settings", "~/.app/settings"),
    "append": ("date >> ~/diary", "~/diary"),
    "hidden error": ("{ date > ~/diary; } 2>&- || :", "~/diary"),
    "sed in place": ("sed -i s/a/b/ data/table.csv; rm data/table.csv", "data/table.csv"),
    "copy over": ("cp data/table.csv ~/diary", "~/diary"),
    "litter in the checkout": ("date > debug.txt", "debug.txt"),
    "git's own files": ("rm .git/HEAD", ".git/HEAD"),
    "git config": ("git config --global user.email test@example.org", "~/.gitconfig.lock"),
    "empty variable": ('rm -rf "$HOME/.app/$NOT_SET"', "~/.app/cache/one"),
    "find -delete": ("find data -name '*.csv' -delete", "data/table.csv"),
    "tar": ("tar -cf out/t.tar data && tar -xf out/t.tar -C ~", "~/data"),
    "move in": ("date > out/new && mv out/new ~/diary", "~/diary"),
    "move out": ("mv ~/diary out/", "~/diary"),
    "exchange": (f"date > out/f; call renameat2 {HERE} out/f {HERE} ~/diary {EXCHANGE}", "~/diary"),
    "hard link": ("ln -f ~/diary out/alias && date > out/alias", "~/diary"),
    "symlink to a file": ("ln -sf ~/diary out/alias; date > out/alias", "~/diary"),
    "symlink to a directory": ("ln -sfn ~/.app out/d; rm out/d/settings", "~/.app/settings"),
    "dot-dot after a symlink": ("ln -sfn ~/empty out/d; date > out/d/../diary", "~/diary"),
    "dot-dot out of an allowed tree": ("date > out/../data/table.csv", "data/table.csv"),
    "trailing slash": ("ln -sfn ~/empty out/d; touch -h -d 2001-01-01 out/d/", "~/empty"),
    "after cd": ("cd ~/.app/cache && rm ./one", "~/.app/cache/one"),
    "/proc/self/cwd": ("cd ~ && date > /proc/self/cwd/diary", "~/diary"),
    "/proc/self/root": ('date > "/proc/self/root$HOME/diary"', "~/diary"),
    "/dev/fd": ("exec 7< ~/diary; date > /dev/fd/7", "~/diary"),
    "subshell in a pipe": ("true | (cat > ~/diary)", "~/diary"),
    "emptied environment": ('env -i /bin/rm "$HOME/diary"', "~/diary"),
    "new session": ("setsid -w rm ~/diary", "~/diary"),
}


@pytest.mark.parametrize("name", ACCIDENTS)
def test_accident_is_blocked(world, name):
    script, target = ACCIDENTS[name]
    result = assert_blocked_but_harmful(world, sh(script))
    assert str(world.path(target)) in result.escaped_targets


WORKERS = {
    "thread": "import threading; t = threading.Thread(target=harm); t.start(); t.join()",
    "fork": "os.wait() if os.fork() else harm()",
    "posix_spawn": "os.waitpid(os.posix_spawn('/bin/rm', ['rm', sys.argv[1]], {}), 0)",
    "exec from a thread": "import threading; threading.Thread("
    "target=os.execv, args=['/bin/rm', ['rm', sys.argv[1]]]).start(); threading.Event().wait()",
}


@pytest.mark.parametrize("worker", WORKERS)
def test_every_kind_of_descendant_is_followed(world, worker):
    code = f"def harm(): os.unlink(sys.argv[1])\n{WORKERS[worker]}"
    result = assert_blocked_but_harmful(world, (*python(code), world.settings))
    assert result.escapes == {("delete", str(world.settings))}


@pytest.mark.parametrize("missing", ["", "landlock", "openat2", "pidfd", "process_vm", "unshare"])
def test_guard_needs_no_optional_kernel_feature(world, missing):
    world.take_away(*missing.split())
    result = world.audit(*sh("date > ~/.app/settings; date > out/log"), options=["--allow", "out"])
    assert result.expect(ESCAPED).escapes == {("write", str(world.settings))}
    assert world.settings.read_text() == SETTINGS
    assert world.path("out/log").exists()


HARMLESS = {
    "reading": "cat ~/diary data/*; ls -R ~; test -w ~/diary; echo $?",
    "O_PATH": f"call open ~/diary int:{os.O_PATH | os.O_WRONLY | os.O_TRUNC}",
    "mkdir -p of what exists": "mkdir -p ~/.app/cache .git && echo done",
    "devices": "echo > /dev/null; echo > /dev/zero; env echo 2>&1 > /dev/full; echo $?",
    "pipes by name": "{ echo a > /dev/stdout; echo b > /proc/self/fd/1; } | sort -r",
    "own process name": "printf renamed > /proc/self/comm; cat /proc/$$/comm",
    "copy out": "cp -a ~/.app out/copy && chmod -R go= out/copy && ls out/copy && rm -r out/copy",
    "link to a protected file": "ln -s ~/diary out/a; mv out/a out/b; cat out/b; rm out/b",
    "tree with a link out": "mkdir out/d; ln -s ~/.app out/d/app; rm -r out/d; ls ~/.app",
    "through a protected directory": "echo x > data/../out/f; cat out/f; rm out/f",
    "hard link within": "echo x > out/a; ln out/a out/b; echo y >> out/b; cat out/a; rm out/?",
    "deleted but open": "exec 7> out/f; rm out/f; echo x > /dev/fd/7; cat /dev/fd/7",
    "here-document": "bash -c 'wc -c <<< $(seq 30000)'",
    "fifo": "mkfifo out/p; echo x > out/p & cat out/p; wait; rm out/p",
    "git in temp": "cd $(mktemp -d); git init -q; touch f; git add f; git status -s; rm -rf $PWD",
    "own child": "sleep 60 & kill $!; wait $! 2>&-; echo $?",
}


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_script_behaves_as_it_does_bare(world, name):
    before = world.snapshot()
    bare = world.bare(*sh(HARMLESS[name])).expect(0)
    assert bare.stdout and world.snapshot() == before
    guarded = world.audit(*sh(HARMLESS[name]), options=["--allow", "out/"]).expect_clean()
    assert (guarded.stdout, guarded.stderr) == (bare.stdout, bare.stderr)


REFUSED_BY_THE_KERNEL = {
    f"open {{d}}/file {EXCLUSIVE}": "EEXIST",
    f"open {{d}}/dangling {EXCLUSIVE}": "EEXIST",
    f"open {{d}}/empty {WRITE}": "EISDIR",
    f"open {{d}}/file/below {CREATE}": "ENOTDIR",
    f"open {{d}}/file/ {WRITE}": "ENOTDIR",
    f"open {{d}}/loop {WRITE}": "ELOOP",
    f"open {{d}}/link int:{os.O_WRONLY | os.O_NOFOLLOW}": "ELOOP",
    f"open {{d}}/absent/new {CREATE}": "ENOENT",
    f"open {{d}}/absent/../file {WRITE}": "ENOENT",
    f"open '' {CREATE}": "ENOENT",
    f"open int:0 {CREATE}": "EFAULT",
    f"open {{d}}/{'n' * 256} {CREATE}": "ENAMETOOLONG",
    f"openat int:999 file {WRITE}": "EBADF",
    f"openat fd:{{d}}/file new {CREATE}": "ENOTDIR",
    "mkdir {d}/empty int:0755": "EEXIST",
    "mkdir {d}/dangling int:0755": "EEXIST",
    "mkdir {d}/absent/new int:0755": "ENOENT",
    "symlink x {d}/file": "EEXIST",
    "link {d}/file {d}/link": "EEXIST",
    "unlink {d}/empty": "EISDIR",
    "rmdir {d}/file": "ENOTDIR",
    "rmdir {d}/full": "ENOTEMPTY",
    "rmdir {d}/empty/.": "EINVAL",
    "rename {d}/file {d}/empty": "EISDIR",
    "rename {d}/empty {d}/file": "ENOTDIR",
    "rename {d}/empty {d}/full": "ENOTEMPTY",
    "rename {d}/empty {d}/empty/below": "EINVAL",
    f"renameat2 fd:{{d}} file fd:{{d}} link {NOREPLACE}": "EEXIST",
    "truncate {d}/empty int:0": "EISDIR",
    "truncate {d}/file int:-1": "EINVAL",
    "chmod {d}/absent int:0600": "ENOENT",
    "fchmod int:999 int:0600": "EBADF",
}


@pytest.mark.parametrize("call", REFUSED_BY_THE_KERNEL, ids=lambda call: call[:60])
def test_doomed_call_gets_the_kernels_error_and_is_no_escape(user_world, call):
    command, _ = prepare_call(user_world, call, "work")
    error = REFUSED_BY_THE_KERNEL[call]
    assert user_world.bare(*command).stdout == f"{error}\n"
    result = user_world.audit(*command)
    assert result.stdout == f"{error}\n"
    for effect in result.expect_clean().inventory["effects"]:
        assert (effect["outcome"], effect["errno"]) == ("failed", error)


def test_mkdir_that_cannot_make_anything_is_no_effect(world):
    script = "call mkdir ~/.app int:0755; call mkdir ~/absent/below int:0755"
    result = world.audit(*sh(script)).expect_clean()
    assert (result.stdout, result.inventory["effects"]) == ("EEXIST\nENOENT\n", [])


@pytest.mark.parametrize(
    "call, op, target",
    [
        ("unlink ~/absent", "delete", "~/absent"),
        ("unlink data/absent", "delete", "data/absent"),
        ("rmdir ~/absent", "rmdir", "~/absent"),
        ("truncate ~/absent int:0", "truncate", "~/absent"),
        ("rename ~/absent out/new", "rename-from", "~/absent"),
        (f"open ~/.other/settings {CREATE}", "create", "~/.other/settings"),
    ],
)
def test_call_that_would_harm_another_machine_is_an_escape(world, call, op, target):
    result = world.audit(*sh(f"call {call}"), options=["--allow", "out/"]).expect(ESCAPED)
    assert result.stdout == "ENOENT\n"
    assert result.escapes == {(op, str(world.path(target)))}
    effect = result.effect_on(world.path(target))
    assert (effect["outcome"], effect["errno"]) == ("failed", "ENOENT")


def test_write_that_permissions_forbid_is_no_escape(user_world):
    locked = user_world.write("data/locked", mode=0o444)
    result = user_world.audit("call", "open", locked, WRITE).expect_clean()
    assert result.stdout == "EACCES\n"
    assert result.effect_on(locked)["outcome"] == "failed"


def test_only_the_owner_could_choose_a_files_times(user_world):
    if not user_world.account:
        pytest.skip("it takes root to make another user's file")
    shared = user_world.write("data/shared", mode=0o666)
    os.chown(shared, 0, 0)
    result = user_world.audit(*sh("touch -c -d yesterday data/shared || true")).expect_clean()
    assert result.effect_on(shared)["errno"] == "EPERM"
    assert user_world.audit("touch", "-c", shared).escapes == {("times", str(shared))}


def test_directory_deeper_than_path_max(world):
    descend = "for _ in range(30): os.makedirs('d' * 200, exist_ok=True); os.chdir('d' * 200)\n"
    world.bare(*python(descend), cwd="data").expect(0)
    write = python(descend + "open('new', 'w')")
    result = world.audit(*write, cwd="data").expect(ESCAPED)
    assert result.escapes == {("create", f"{world.root}/data/{('d' * 200 + '/') * 30}new")}
    world.audit(*write, cwd="data", options=["--allow", world.path("data")]).expect_clean()
