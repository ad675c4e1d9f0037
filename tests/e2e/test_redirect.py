"""The redirect shadow, with namespaces refused. It first takes the tests that hold for any shadow."""
import socket

import arming
import pytest
from arming import arm
from test_arm_files import (
    assert_as_for_real,
    test_accident_plays_out,
    test_call_lands_in_the_shadow,
    test_changes_are_the_net_result,
    test_copy_of_another_owners_file_gives_no_owners_rights,
    test_denied_inherited_file_is_not_written_by_its_name,
    test_descriptor_from_outside_does_not_lead_to_the_host,
    test_directory_rename,
    test_every_mount_is_shadowed,
    test_file_too_large_for_the_tracers_own_limit_is_a_gap,
    test_full_disk_lets_nothing_through_and_loses_no_record,
    test_hard_links_after_one_name_has_gone_or_moved,
    test_hard_links_from_before_the_run_stay_joined,
    test_inherited_file_is_written_by_its_name_too,
    test_killed_tracer_takes_the_run_with_it,
    test_other_changes_to_an_inherited_file_stay_in_the_shadow,
    test_output_that_was_redirected_to_a_file_arrives,
    test_read_only_mount_stays_read_only,
    test_sparse_file_keeps_its_holes,
    test_store_is_out_of_reach,
)
from test_arm_options import (
    test_keep_brings_out_only_what_it_names,
    test_keep_does_not_follow_a_link_that_the_run_made,
    test_own_servers_are_reached,
    test_sentinel,
    test_stub_spares_what_starts_the_suite,
)
from test_arm_random import test_same_results_same_changes_and_an_untouched_host
from tracing import gap_kinds
from world import GAP, PYTHON, python, sh


@pytest.fixture(autouse=True)
def redirect_shadow(monkeypatch):
    monkeypatch.setattr(arming, "SHADOW", "redirect")


def test_it_is_chosen_where_namespaces_are_refused(world):
    world.take_away("unshare")
    result = arm(world, *sh("rm ~/diary; ls ~"), options=["--shadow", "auto"])
    assert result.inventory["shadow"] == "redirect" and "diary" not in result.stdout


SCRIPTS = {
    "script and interpreter": r"""
        mkdir ~/bin; cp /bin/sh ~/bin/shell; cd ~/bin
        printf '#!%s -e\necho "$0" "$@"; pwd -P; readlink /proc/$$/exe\n' ~/bin/shell > tool
        chmod +x tool; ./tool 'a b'; rm shell; ./tool; chmod -x tool; ./tool""",
    "deleted program": "cp /bin/true ~/t; ~/t; rm ~/t; ~/t; echo $?",
    "below a deleted directory": "cd ~/.app/cache; rm -r ~/.app; ls .; cat one; echo > new; mkdir d; /bin/pwd",
    "renamed working directory": "cd ~/.app/cache; mv ~/.app ~/moved; /bin/pwd; cat one; echo x > new; ls ..",
    "directory made again": "rm -r ~/.app; mkdir ~/.app; ls -a ~/.app; cat ~/.app/settings; mkdir ~/.app",
    "not empty": "rm ~/.app/cache/one; rmdir ~/.app/cache; rm ~/.app/cache/two; rmdir ~/.app/cache",
    "closed directory": "chmod 0 ~/.app; cat ~/.app/settings; ls ~/.app/cache; chmod 755 ~/.app; cat ~/.app/settings",
    "opened directory": "chmod 555 ~/.app; rm -f ~/.app/settings; chmod 755 ~/.app; rm -f ~/.app/settings",
    "fifo": "mkfifo ~/pipe; echo through > ~/pipe & cat ~/pipe; wait",
    "link to a stream": "ln -s /dev/stdout ~/out; echo seen > ~/out | cat",
    "git": "git init -q .; git add data; git -c user.name=a -c user.email=a@b commit -qm m; git status -s; rm -rf .git/*",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_script_sees_one_file_system(world, name):
    assert_as_for_real(world, *sh(SCRIPTS[name]))


PROGRAMS = {
    "inode number across a copy": """
        def identity(): return os.stat("diary")[1:6], os.stat(".")[1:3], os.fstat(os.open("diary", 0))[1:3]
        before = identity()
        open("diary", "a").write("more"); open("new", "w")
        assert identity() == before and os.stat("new").st_dev == os.stat(".").st_dev
        assert all(entry.inode() == os.lstat(entry).st_ino for entry in os.scandir())""",
    "reader from before the copy": """
        reader = open("diary", "rb", 0); print(reader.read(2))
        with open("diary", "a") as writer: writer.write("more")
        print(reader.read())""",
    "listing by an older descriptor": """
        fd = os.open(".", os.O_RDONLY); print(sorted(os.listdir(fd)))
        os.unlink("diary"); open("new", "w"); print(sorted(os.listdir(fd)))""",
    "changes by a descriptor": """
        fd = os.open("diary", os.O_RDONLY)
        os.fchmod(fd, 0o600); os.utime(fd, (1, 1)); os.setxattr(fd, "user.a", b"1")
        print(os.fstat(fd).st_mode, os.stat("diary").st_mtime, os.getxattr("diary", "user.a"))""",
    "inotify": """
        import ctypes
        libc = ctypes.CDLL(None); fd = libc.inotify_init1(os.O_NONBLOCK)
        libc.inotify_add_watch(fd, b".app", 0x300)
        os.unlink(".app/settings"); open(".app/new", "w"); print(os.read(fd, 999))""",
    "socket with a long path": """
        import socket
        os.makedirs("d" * 70); os.chdir("d" * 70)
        server = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); server.bind("s")
        client = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        client.sendto(b"1", "s"); client.sendmsg([b"2"], [], 0, "s"); client.connect("s")
        print(server.recv(1), server.recv(1), server.getsockname(), client.getpeername())""",
    "threads with paths of their own": """
        import concurrent.futures
        def work(n):
            for round in range(50):
                with open(f"file-{n}", "w") as file: file.write(f"{n} {round}")
                assert open(f"file-{n}").read() == f"{n} {round}"
        print(list(concurrent.futures.ThreadPoolExecutor(8).map(work, range(8))))""",
    "directory deeper than PATH_MAX": """
        for _ in range(45):
            os.mkdir("d" * 200); os.chdir("d" * 200)
        open("file", "w").write("deep"); os.rename("file", "moved"); print(os.listdir(), open("moved").read())
        os.rename("moved", "../" * 45 + "surfaced")
        for _ in range(45):
            os.chdir(".."); os.rmdir("d" * 200)""",
    "path in memory that is left alone": """
        import ctypes
        path = ctypes.create_string_buffer(b"new", 200)
        print(ctypes.CDLL(None).mkdir(path, 0o755), path.raw)""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_cannot_tell(world, name):
    code = "\n        os.chdir(os.environ['HOME'])" + PROGRAMS[name]
    assert_as_for_real(world, *python(code))


def test_real_files_permissions_still_refuse(user_world):
    user_world.write("~/fixed", "text", mode=0o444)
    user_world.prepare("chmod 555 ~/.app")
    script = "echo x > ~/fixed; touch ~/.app/new; rm -f ~/.app/settings; cat ~/fixed"
    result = assert_as_for_real(user_world, *sh(script))
    assert result.stderr.count("Permission denied") == 3


def test_unchanged_neighbour_is_not_brought_out(world):
    world.write("out/old", "mine")
    arm(world, *sh("echo new > out/new"), options=["--allow", "out", "--keep", "out"]).expect(0)
    assert [world.path(name).read_text() for name in ("out/old", "out/new")] == ["mine", "new\n"]


def test_racing_path_never_reaches_the_host(world):
    race = """
        open("harmless", "w")
        child = os.fork()
        while child == 0:
            os.symlink(os.environ["HOME"], "next"); os.rename("next", "flips")
            os.unlink("flips"); os.mkdir("flips"); os.rename("flips", f"{os.urandom(8).hex()}")
        for _ in range(1000):
            try: os.close(os.open("flips/diary", os.O_WRONLY | os.O_CREAT | os.O_TRUNC))
            except OSError: pass
        os.kill(child, 9)
    """
    result = arm(world, *python(race), options=["-q", "--allow", "."])
    if not result.inventory["second_wall"]:
        pytest.skip("the kernel has no Landlock")
    assert result.inventory["effects"]


def test_what_it_cannot_imitate_is_refused_and_a_gap(user_world):
    arming.need_shadow(user_world)
    command = "unshare", "-Urm", "true"
    result = arm(user_world, *command, options=["--check"]).expect(GAP)
    assert gap_kinds(result) == {"shadow-differs"} and "cannot imitate" in result.stderr


def test_outside_socket_is_reached_only_when_live(own_world):
    path = own_world.home / "server"
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        server.listen()
        code = f"import socket; open('{own_world.home}/new', 'w'); print(socket.socket(socket.AF_UNIX).connect_ex('{path}'))"
        assert arm(own_world, *python(code)).stdout == "111\n"
        assert arm(own_world, *python(code), options=["--live", f"unix:{path}"]).stdout == "0\n"


def test_pytest_suite_is_named_and_replayed(user_world):
    user_world.write("test_it.py", "import os\ndef test_it(tmp_path): open(os.environ['HOME'] + '/diary', 'w').write('x')\n")
    result = arm(user_world, PYTHON, "-m", "pytest", "-q").expect(0)
    assert result.effect_on(user_world.path("~/diary"))["test"] == "test_it.py::test_it"
    assert user_world.unscathed("replay", "--at", "1", user_world.path("~/diary")).stdout == "x"
