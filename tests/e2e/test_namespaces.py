"""Changes to the whole system, on a pretend host; namespaces that the run makes; and Landlock."""
import pytest
from arming import run_in
from tracing import audit_within, gap_kinds, need_landlock, need_namespaces, tracee
from world import ESCAPED, GAP, SETTINGS, sh

WALLS = pytest.mark.parametrize("options", [(), ("--no-landlock",)], ids=["wall", "no-wall"])

# A change, the namespace that keeps it in, how to look at it, and its target.
CHANGES = [
    ("hostname changed", "-u", "hostname", "system:sethostname"),
    ("mount -nt tmpfs changed out", "-m", "grep -c changed /proc/mounts", "system:mount"),
    ("echo 77 >/proc/sys/net/ipv4/ip_default_ttl", "-n", "cat /proc/sys/net/ipv4/ip_default_ttl",
     "/proc/sys/net/ipv4/ip_default_ttl"),
    ("ipcmk -Q >/dev/null", "-i", "wc -l /proc/sysvipc/msg", "system:msgget"),
]


@WALLS
@pytest.mark.parametrize("change, kind, look, target", CHANGES, ids=[c[3] for c in CHANGES])
def test_a_change_is_free_only_in_an_own_namespace(world, options, change, kind, look, target):
    look = f"echo state $({look})"
    how = {"before": look, "after": look, "options": options}
    outside = audit_within(world, kind, *sh(change), **how).expect(ESCAPED)
    assert outside.escaped_targets == {target}
    before, after = outside.stdout.splitlines()
    assert before == after

    inside = audit_within(world, kind, "unshare", kind, *sh(f"{change} && {look}"), **how)
    before, during, after = (s for s in inside.expect_clean().stdout.splitlines() if "state" in s)
    assert before == after != during


def test_a_mount_that_would_propagate_out_is_an_escape(world):
    command = "unshare", "-m", "--propagation", "unchanged", "mount", "-nt", "tmpfs", "new", "out"
    result = audit_within(world, "-m --propagation private", *command,
                          before="mount --make-rshared /", after="grep -c ^new /proc/mounts || :")
    assert (result.stdout, result.escaped_targets) == ("0\n", {"system:mount"})


def test_a_fuse_mount_is_refused_and_is_a_gap(user_world):
    """The tracer would wait for its server, and that for the tracer."""
    need_namespaces(user_world)
    mount = 'print(libc.mount(b"none", b"out", b"fuse.test", 0, b"fd=99"))'
    result = user_world.audit("unshare", "-Urm", *tracee(user_world, mount)).expect(GAP)
    assert (result.stdout, gap_kinds(result)) == ("-1\n", {"unresolved-path"})


def test_joining_a_foreign_namespace_is_an_escape(user_world):
    before = "touch out/uts; unshare --uts=out/uts true"
    result = audit_within(user_world, "-mu", "nsenter", "--uts=out/uts", "true", before=before)
    assert result.escapes == {("system", "system:setns")}


def test_foreign_ipc_objects_are_protected(user_world):
    remove = "ipcrm -m 0; ipcrm -q 0; ipcrm -s 0"
    result = audit_within(user_world, "-i", *sh(remove),
                          before="ipcmk -M 1 -Q -S 1 >/dev/null", after=f"set -e; {remove}")
    assert result.expect(ESCAPED).escaped_targets == {
        "system:shmctl", "system:msgctl", "system:semctl"}


def test_private_ipc_objects_are_free_unless_they_are_left(user_world):
    result = audit_within(user_world, "-i", *tracee(user_world, """
        used, left = native(NR.shmget, 0, 4096, 0o600), native(NR.msgget, 0, 0o600)
        print(outcome(native(NR.shmat, used)), outcome(native(NR.shmctl, used, 0)))
        print(outcome(native(NR.msgsnd, left, struct.pack("q1s", 1, b"x"), 1)))
    """), after="tail -qn+2 /proc/sysvipc/*")
    assert result.stdout.split() == ["ok"] * 3
    assert result.escapes == {("system", "system:msgget")}
    assert len(result.inventory["leftovers"]) == 1


def audit_unshared(world, script, options, kinds="-Urm"):
    need_namespaces(world)
    prologue = 'm=$TMPDIR/m; mkdir "$m"; '
    return world.audit("unshare", *kinds.split(), "sh", "-ec", prologue + script, options=options)


@WALLS
@pytest.mark.parametrize("script", [
    'mount -n --bind ~ $m; echo x >$m/.app/settings',
    'mount -n --rbind ~/.app $m; cd $m; rm settings',
    'touch $m/f; mount -n --bind ~/.app/settings $m/f; chmod 0 $m/f',
    'mount -nt tmpfs t $m; mkdir $m/a $m/b; mount -n --bind ~ $m/a; mount -n --move $m/a $m/b; '
    'echo x >$m/b/.app/settings',
    'mount -n --rbind / $m; /usr/sbin/chroot $m sh -c "echo x >/../$HOME/.app/settings"',
    'mount -n --rbind / $m; cd $m; /usr/sbin/pivot_root . .$m; echo x >$m/$HOME/.app/settings',
], ids=["bind", "rbind", "file", "move", "chroot", "pivot_root"])
def test_a_bind_mount_does_not_get_round_the_policy(world, options, script):
    before = world.snapshot()
    result = audit_unshared(world, script, options)
    assert world.snapshot() == before
    assert result.expect(ESCAPED).escaped_targets == {str(world.settings)}


def test_an_absolute_path_starts_at_the_root_that_chroot_gave(user_world):
    code = 'os.chroot(os.environ["HOME"]); attempt(os.unlink, "/.app/settings")'
    result = audit_within(user_world, "", *tracee(user_world, code))
    assert result.expect(ESCAPED).escapes == {("delete", str(user_world.settings))}


@pytest.mark.parametrize("enter", [
    "native(NR.unshare, NEW_MOUNTS)",
    "native(NR.clone, NEW_MOUNTS | signal.SIGCHLD)",
    "native(NR.clone3, struct.pack('8Q', NEW_MOUNTS, 0, 0, 0, signal.SIGCHLD, 0, 0, 0), 64)",
], ids=["unshare", "clone", "clone3"])
def test_an_absolute_path_starts_in_the_processes_own_mount_namespace(user_world, enter):
    """From the old root it would be on another mount than a relative one, and a rename would seem to fail."""
    result = audit_within(user_world, "", *tracee(user_world, f"""
        NEW_MOUNTS = 0x20000
        if {enter} > 0:
            sys.exit(os.wait()[1] != 0)
        attempt(os.rename, "data/table.csv", os.path.abspath("data/moved.csv"))
    """))
    assert result.expect(ESCAPED).effect_on(user_world.path("data/moved.csv"))["outcome"] == "blocked"


def test_an_absolute_path_starts_in_the_mount_namespace_that_was_joined(user_world):
    need_namespaces(user_world)
    script = """unshare -m sh -c 'mount -n --bind ~/.app out; echo $$; exec sleep 60' | {
        read pid; unscathed watch -o "$1" -- nsenter -m -t $pid rm "$PWD/out/settings"; kill $pid; }"""
    file = user_world.base / "results/joined.json"
    result = user_world.bare("unshare", "-Ur", *sh(script), "sh", file, inventory_file=file)
    assert ("delete", str(user_world.settings)) in result.escapes


@pytest.mark.parametrize("mode", ["audit", "watch", "overlay"])
def test_chroot_in_a_mount_namespace_that_nobody_else_is_in(user_world, mode):
    """No mount table then lists the mount that holds the new root."""
    need_namespaces(user_world)
    code = 'os.chroot(os.environ["HOME"]); attempt(os.unlink, "/diary")'
    result = run_in(user_world, mode, "unshare", "-Urm", *tracee(user_world, code))
    assert (result.escaped_targets, gap_kinds(result)) == (user_world.paths("~/diary"), set())


def test_an_overlay_that_cannot_be_mounted_on_the_shadow_is_a_gap(user_world):
    need_namespaces(user_world)
    script = "cd $TMPDIR; mkdir l u w m; mount -nt overlay o -o lowerdir=l,upperdir=u,workdir=w m"
    result = run_in(user_world, "overlay", "unshare", "-Urm", *sh(script))
    assert gap_kinds(result.expect(GAP)) == {"shadow-differs"}


@WALLS
def test_an_overlay_cannot_write_to_the_home(world, options):
    before = world.snapshot()
    script = "mount -nt overlay o -o lowerdir=data,upperdir=$HOME/.app,workdir=$HOME/empty $m"
    result = audit_unshared(world, script, options)
    assert result.escaped_targets == world.paths("~/.app", "~/empty")
    assert world.snapshot() == before


@WALLS
def test_the_runs_own_mounts_work(world, options):
    script = "mount -nt tmpfs t $m; echo x >$m/f; cat $m/f /proc/1/comm; umount -n $m; ls $m"
    result = audit_unshared(world, script, options, "-Urmpf --mount-proc")
    assert result.expect_clean().stdout == "x\nsh\n"


def test_a_private_mount_behind_the_wall_is_a_gap(world):
    need_landlock()
    script = "mount -nt tmpfs t ~/empty; echo x >~/empty/f"
    audit_unshared(world, script, ("--no-landlock",)).expect_clean()
    result = audit_unshared(world, script, ("--strict-temp", "--no-presets")).expect(GAP)
    assert gap_kinds(result) == {"second-wall"}


def test_landlock_wins_the_race(world):
    need_landlock()
    world.write("out/file")
    options = "--strict-temp", "--no-presets", "--allow", "out/"
    world.audit("threads", "race", world.path("out/file"), world.settings, options=options)
    assert world.settings.read_text() == SETTINGS


def test_landlock_fails_no_allowed_call(world):
    options = "--strict-temp", "--no-presets", "--allow", "~/new/deep/", "--allow", "**/*.log"
    script = """set -e
        mkdir -p ~/new/deep; echo a >~/new/deep/f; mv ~/new/deep/f data/a.log; ln data/a.log b.log
        mkdir $TMPDIR/d; mv $TMPDIR/d ~/new/deep; echo reopened >/dev/stdout; echo 1 >/dev/null"""
    log = world.write(world.base / "results/log")
    with log.open("w") as stdout:
        world.audit(*sh(script), options=options, stdout=stdout).expect_clean()
    assert log.read_text() == "reopened\n"
