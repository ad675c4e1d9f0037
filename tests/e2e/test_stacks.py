"""Native stacks, with or without libdw."""
import os
import signal

import pytest
from naming import details, marks
from world import ESCAPED, IS_AARCH64, sh

HEAD = """#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static char path[999];
static inline __attribute__((always_inline)) int create(void) { return creat(path, 0600); }
__attribute__((noinline)) void save(int unused) {
    snprintf(path, sizeof path, "%s/by-one", getenv("HOME"));
    close(create() + unused * 0);
}
"""
PLAIN_MAIN = "int main(void) { save(0); return 0; }"


def run(world, main, flags="-g", **how):
    world.write("app.c", HEAD + main)
    world.prepare(f"gcc {flags} app.c -o app")
    return world.audit("./app", **how)


def functions(result, name="one"):
    return [frame["function"] for frame in marks(result)[name]["stack"]]


# Debian 13 and Ubuntu 24.04 build everything so. On aarch64 it signs return addresses.
PROTECTED = "-g -mbranch-protection=standard" if IS_AARCH64 else "-g -fcf-protection"


@pytest.mark.parametrize("flags", ["-g", "-g -O2 -fomit-frame-pointer", "-g -no-pie", PROTECTED])
def test_the_report_shows_the_users_own_frames(world, has_libdw, flags):
    with_lines = ["create (./app.c:7)", "save (./app.c:10)", "main (./app.c:12)"]
    wanted = with_lines if has_libdw else ["save (./app)", "main (./app)"]
    assert details(run(world, PLAIN_MAIN, flags), "one", "at", "in") == wanted


def test_a_static_program(user_world, has_libdw):
    found = functions(run(user_world, PLAIN_MAIN, "-g -O2 -static"))
    # libunwind finds no rules in it, and the stack ends early.
    wanted = ["create", "save", "main"] if has_libdw else ["save"]
    assert found[1 : 1 + len(wanted)] == wanted


def preload(world, source):
    world.write("preloaded.c", source)
    world.prepare("gcc -D_GNU_SOURCE -shared -fPIC preloaded.c -o preloaded.so")
    world.env["LD_PRELOAD"] = str(world.path("preloaded.so"))
    world.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"


def switch_off(world, *names):
    """Makes these library functions fail in the commands that follow."""
    preload(world, "".join(f"int {name}(void) {{ return -1; }}\n" for name in names))


LIBDW_STEP = "dwarf_cfi_addrframe"
LIBUNWIND_STEP = f"_U{os.uname().machine}_apply_reg_state"
# As lld does, this starts the code in the middle of a page of the file.
LIKE_LLD = "-Wl,-z,separate-code,--section-start=.init=0x20340"


@pytest.mark.preloads
@pytest.mark.parametrize("flags", ["", "-O2 -no-pie", LIKE_LLD, "-static -Wl,--eh-frame-hdr"])
def test_libunwind_walks_an_ordinary_program(user_world, flags):
    switch_off(user_world, LIBDW_STEP)
    found = functions(run(user_world, PLAIN_MAIN, flags))
    assert found[1:3] == ["save", "main"] and found[-1] == "_start"
    switch_off(user_world, LIBUNWIND_STEP)
    assert len(functions(user_world.audit("./app"))) == 1


@pytest.mark.preloads
def test_the_stack_libraries_are_loaded_for_the_first_escape(user_world):
    user_world.env["LD_DEBUG"] = "files"
    assert "libelf.so" not in user_world.audit("true").expect_clean().stderr
    assert "libelf.so" in run(user_world, PLAIN_MAIN).stderr


@pytest.mark.preloads
def test_a_damaged_library_ends_the_run_and_is_named(user_world):
    user_world.write("lib/libelf.so.1", "no library")
    user_world.env["LD_LIBRARY_PATH"] = str(user_world.path("lib"))
    result = user_world.unscathed("audit", "--", *sh("echo >~/file"))
    assert result.status == 125 and "libelf.so.1" in result.stderr
    assert not user_world.path("~/file").exists()


NO_EH_FRAME = "-g -fno-asynchronous-unwind-tables -fno-unwind-tables"
# A rule for a register that libunwind does not know, as an ms_abi function has for xmm6.
UNKNOWN_RULE = """'-DRULE=".cfi_undefined 120"'"""


@pytest.mark.preloads
@pytest.mark.parametrize("flags", ["-static", "-Wl,--no-eh-frame-hdr", NO_EH_FRAME, UNKNOWN_RULE])
def test_libdw_takes_over_where_libunwind_has_no_rules(user_world, has_libdw, flags):
    main = """
        #ifndef RULE
        #define RULE ""
        #endif
        void middle(void) { __asm__(RULE); save(0); }
        int main(void) { middle(); }
        """
    assert ("main" in functions(run(user_world, main, flags))) == has_libdw
    switch_off(user_world, LIBDW_STEP)
    found = functions(user_world.audit("./app"))
    assert "save" in found and "main" not in found


def test_rules_serve_processes_that_load_a_library_elsewhere(user_world):
    main = "int main(void) { signal(SIGUSR1, save); raise(SIGUSR1); return 0; }"
    run(user_world, main)
    user_world.mkdir("~/other")
    result = user_world.audit(*sh("./app; LD_PRELOAD=libm.so.6 HOME=~/other ./app"))
    first, second = (result.effect_on(user_world.path(f"~/{d}by-one")) for d in ("", "other/"))
    assert first["stack"] == second["stack"] and first["stack"][-1]["function"] == "_start"


def test_a_stripped_program_has_frames_without_names(user_world):
    result = run(user_world, PLAIN_MAIN, "-s")
    own = [f for f in marks(result)["one"]["stack"] if f["module"] == str(user_world.path("app"))]
    assert len(own) >= 2 and {frame["function"] for frame in own} == {None}
    assert details(result, "one", "at") == []


def test_a_stack_goes_on_through_a_signal_handler(user_world):
    main = "int main(void) { signal(SIGUSR1, save); raise(SIGUSR1); return 0; }"
    assert {"save", "main"} <= set(functions(run(user_world, main)))


def test_a_deep_stack_is_cut(user_world):
    main = "void dive(int n) { n ? dive(n - 1) : save(0); }\nint main(void) { dive(5000); }"
    found = functions(run(user_world, main))
    assert found[-1] == "dive" and 256 <= len(found) < 260


@pytest.mark.parametrize(
    "damage",
    ["frame[0] = frame[1] = (void *)0x4141414141", "frame[0] = frame[1] = 0", "frame[0] = frame"],
)
def test_a_damaged_stack_is_only_shorter(user_world, damage):
    main = f"""
        void wreck(void) {{ void **frame = __builtin_frame_address(0); {damage}; save(0); _exit(0); }}
        int main(void) {{ wreck(); }}
        """
    result = run(user_world, main)
    found = functions(result)
    whole = ["wreck", "main", None, "__libc_start_main", "_start"]
    rest = found[found.index("save") + 1 :]
    assert rest and rest == whole[: len(rest)]
    assert result.inventory["exit"] == {"code": 0}


@pytest.mark.parametrize(
    "rule",
    [".cfi_register 3, 900000000", ".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff"],
    ids=["no such register", "endless expression"],
)
def test_a_damaged_unwind_rule_does_not_stop_the_run(user_world, rule):
    result = run(user_world, f'int main(void) {{ __asm__("{rule}"); save(0); }}')
    assert {"save", "main"} <= set(functions(result))
    assert result.inventory["exit"] == {"code": 0}


def test_a_library_that_takes_anothers_place_is_noticed(user_world):
    for name in "one", "two":
        body = f'void from_{name}(void) {{ creat("{user_world.home}/by-{name}", 0600); }}'
        user_world.write(f"{name}.c", "#include <fcntl.h>\n" + body)
        user_world.prepare(f"gcc -shared -fPIC {name}.c -o {name}.so")
    main = """#include <dlfcn.h>
        void use(const char *file, const char *function) {
            void *library = dlopen(file, RTLD_NOW);
            ((void (*)(void))dlsym(library, function))();
            dlclose(library);
        }
        int main(void) { use("./one.so", "from_one"); use("./two.so", "from_two"); }
        """
    result = run(user_world, main)
    for name in "one", "two":
        assert functions(result, name)[1:4] == [f"from_{name}", "use", "main"]


def test_a_program_that_was_deleted_keeps_its_names(user_world):
    main = 'int main(void) { unlink("out/app"); save(0); return 0; }'
    user_world.write("app.c", HEAD + main)
    user_world.prepare("gcc app.c -o out/app")
    assert "save" in functions(user_world.audit("out/app", options=["--allow", "out/**"]))


def test_many_programs_need_few_descriptors(user_world):
    user_world.write("app.c", HEAD + PLAIN_MAIN)
    user_world.prepare("gcc app.c -o app; for n in $(seq 150); do cp app out/$n; done")
    script = "ulimit -n 100; exec unscathed audit -- sh -c 'for p in out/*; do $p; done; ./app'"
    user_world.bare(*sh(script))
    inventory = user_world.unscathed("report", "--format", "json").stdout
    assert inventory.count('"save"') == 151


@pytest.mark.parametrize(
    "choice, wanted", [("escapes", (True, False)), ("all", (True, True)), ("none", (False, False))]
)
def test_which_effects_get_a_stack(user_world, choice, wanted):
    options = "--stacks", choice, "--allow", "out/**"
    result = user_world.audit(*sh("true > ~/by-one; true > out/file"), options=options)
    effects = marks(result)["one"], result.effect_on(user_world.path("out/file"))
    assert tuple(bool(effect["stack"]) for effect in effects) == wanted
    assert details(result, "one", "at") == []


BIG = "const char filler[4 << 20] = {1};\n"
# The first big file that the tracer reads takes until there is a writer on the pipe.
HELD_READING = """#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
ssize_t pread(int fd, void *bytes, size_t size, off_t offset) {
    static _Atomic int was_held;
    struct stat info;
    if (gettid() != getpid() && fstat(fd, &info) == 0 && info.st_size > 4 << 20 && !was_held++) {
        write(1, "reading\\n", 8);
        close(open("pipe", O_RDONLY));
    }
    return ((typeof(&pread))dlsym(RTLD_NEXT, "pread"))(fd, bytes, size, offset);
}"""


def start_held(world, script):
    """Returns once ./app has stopped in its escape, and its symbols are being read."""
    world.write("app.c", HEAD + BIG + PLAIN_MAIN)
    world.prepare("gcc -g app.c -o app && mkfifo pipe")
    preload(world, HELD_READING)
    job = world.start_audit(*sh(script))
    assert job.read_line() == "reading"
    job.process.stdin.write(b"\n")
    return job


@pytest.mark.preloads
def test_other_processes_go_on_while_a_big_program_is_read(user_world):
    job = start_held(user_world, "./app & read go; echo > $TMPDIR/f; echo went on; wait")
    assert job.read_line() == "went on"
    user_world.path("pipe").open("w").close()
    result = job.finish().expect(ESCAPED)
    assert "main" in functions(result) and result.effect_on(user_world.home / "by-one")["count"] == 1


@pytest.mark.preloads
def test_an_escape_counts_though_its_process_is_killed_while_its_program_is_read(user_world):
    job = start_held(user_world, "./app & read go; kill -9 $!; wait $!; echo $?")
    assert job.read_line() == str(128 + signal.SIGKILL)
    user_world.path("pipe").open("w").close()
    assert job.finish().expect(ESCAPED).effect_on(user_world.home / "by-one")["outcome"] == "blocked"


def test_many_big_programs_at_once_get_the_stacks_of_one(user_world):
    """They are more than the tracer keeps open."""
    alone = functions(run(user_world, BIG + PLAIN_MAIN))
    user_world.prepare("for i in $(seq 30); do cp app app$i; done")
    result = user_world.audit(*sh("for i in $(seq 30); do ./app$i & done; wait"))
    stacks = [[frame["function"] for frame in each["stack"]] for each in result.effects_on(user_world.home / "by-one")]
    assert "main" in alone and stacks == [alone] * 30
