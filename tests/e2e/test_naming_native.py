"""Names from threads and stacks, under each real runner of compiled tests."""
import pytest
from naming import assert_reruns_alone, blamed, details, marks, need

LEAVE = """
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) static void leave(const char *name) {
    char path[999];
    snprintf(path, sizeof path, "%s/by-%s", getenv("HOME"), name);
    FILE *file = fopen(path, "w");
    if (file) fclose(file);
}
"""


def build(world, name, source, package, flags):
    compiler = "g++" if name.endswith(".cc") else "gcc"
    need(world, compiler)
    if world.bare("pkg-config", "--exists", package).status != 0:
        pytest.skip(f"{package} is not installed")
    world.write(name, LEAVE + source)
    world.prepare(f"{compiler} {flags} {name} -o suite $(pkg-config --cflags --libs {package})")


CHECK_SUITE = """
#include <check.h>
static void prepare_fn(void) { leave("fixture"); }
START_TEST(saves) { leave("one"); } END_TEST
START_TEST(spawns) { system("touch ~/by-two"); } END_TEST
int main(void) {
    Suite *suite = suite_create("app");
    TCase *all = tcase_create("all");
    tcase_set_timeout(all, 60);
    tcase_add_unchecked_fixture(all, prepare_fn, NULL);
    tcase_add_test(all, saves);
    tcase_add_test(all, spawns);
    suite_add_tcase(suite, all);
    srunner_run_all(srunner_create(suite), CK_NORMAL);
}
"""


@pytest.mark.parametrize("forks", ["yes", "no"])
def test_check(own_world, forks):
    build(own_world, "suite.c", CHECK_SUITE, "check", "-g")
    own_world.env["CK_FORK"] = forks
    result = own_world.audit("./suite")
    assert blamed(result) == {"fixture": None, "one": "saves", "two": "spawns"}
    assert details(result, "one", "rerun") == []


def test_a_stripped_program_gives_no_name(own_world):
    build(own_world, "suite.c", CHECK_SUITE, "check", "-s")
    assert blamed(own_world.audit("./suite")) == {"fixture": None, "one": None, "two": None}


def test_cmocka(own_world):
    source = """
        #include <setjmp.h>
        #include <stdarg.h>
        #include <stddef.h>
        #include <cmocka.h>
        static int prepare(void **state) { leave("fixture"); return 0; }
        static void saves(void **state) { leave("one"); }
        static void spawns(void **state) { system("touch ~/by-two"); }
        int main(void) {
            const struct CMUnitTest all[] = {cmocka_unit_test(saves), cmocka_unit_test(spawns)};
            return cmocka_run_group_tests(all, prepare, NULL);
        }
        """
    build(own_world, "suite.c", source, "cmocka", "-g")
    assert blamed(own_world.audit("./suite")) == {"fixture": None, "one": "saves", "two": "spawns"}


def test_googletest(own_world):
    source = """
        #include <gtest/gtest.h>
        namespace app {
        TEST(Settings, Saves) { leave("one"); }
        TEST(Settings, SavesAgain) { system("touch ~/by-two"); }
        TEST(user_settings, are_kept) { leave("three"); }
        struct Sizes : testing::TestWithParam<int> {};
        TEST_P(Sizes, Fit) { leave("four"); }
        INSTANTIATE_TEST_SUITE_P(Small, Sizes, testing::Values(1));
        }
        """
    build(own_world, "suite.cc", source, "gtest_main", "-g1")
    result = own_world.audit("./suite")
    assert blamed(result) == {
        "one": "Settings.Saves",
        "two": "Settings.SavesAgain",
        "three": "user_settings.are_kept",
        "four": "Sizes.Fit",
    }
    frames = [line.split()[0] for line in details(result, "one", "at", "in")]
    assert frames[:2] == ["leave", "app::Settings_Saves_Test::TestBody"]
    assert_reruns_alone(own_world, result, "one")
    assert_reruns_alone(own_world, result, "four")


RUST_HELPERS = """
fn path(name: &str) -> String { format!("{}/by-{name}", std::env::var("HOME").unwrap()) }
fn leave(name: &str) { let _ = std::fs::write(path(name), ""); }
fn spawn(name: &str) { std::process::Command::new("touch").arg(path(name)).status().unwrap(); }
"""
RUST_TESTS = """
#[test] fn short() { leave("one") }
mod settings {
    #[test] fn are_saved() { super::leave("two") }
    #[test] fn are_saved_by_a_child() { super::spawn("three") }
    #[test] fn are_saved_by_a_thread() { std::thread::spawn(|| super::leave("four")).join().unwrap() }
}
"""
RUST_NAMES = {
    "one": "short",
    "two": "settings::are_saved",
    "three": "settings::are_saved_by_a_child",
    "four": "settings::are_saved_by_a_thread",
}


def write_crate(world, tests):
    need(world, "cargo", "rustc")
    world.write("Cargo.toml", '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n')
    world.write("src/lib.rs", RUST_HELPERS + tests)


def test_cargo(own_world):
    write_crate(own_world, RUST_TESTS)
    result = own_world.audit("cargo", "test", "--lib")
    assert blamed(result) == RUST_NAMES
    assert details(result, "two", "at")[0].startswith("app::leave (")
    assert_reruns_alone(own_world, result, "two")


@pytest.mark.parametrize("flags", ["-Csymbol-mangling-version=v0", "-g -O"])
def test_rust_built_in_other_ways(own_world, has_libdw, flags):
    if "-O" in flags and not has_libdw:
        flags = "-g"  # only libdw sees a test that was inlined
    write_crate(own_world, RUST_TESTS)
    own_world.prepare(f"rustc --edition 2021 --test {flags} src/lib.rs -o suite")
    # Debian 12's rustc optimises more frames away, and runs a lone test on the main thread.
    is_old = int(own_world.bare("rustc", "--version").stdout.split(".")[1]) < 70
    for threads in 1, 4:
        result = own_world.audit("./suite", f"--test-threads={threads}")
        names = {mark: name for mark, name in blamed(result).items() if name or not is_old}
        assert "one" in names and names == {mark: RUST_NAMES[mark] for mark in names}
        assert blamed(result).keys() == RUST_NAMES.keys()
    assert_reruns_alone(own_world, result, "one" if is_old else "two")


def test_rust_that_does_not_name_its_compiler(own_world):
    """So it is with Debian 12's rustc."""
    write_crate(own_world, RUST_TESTS)
    own_world.prepare("rustc --edition 2021 --test src/lib.rs -o suite; objcopy -R .comment suite")
    assert blamed(own_world.audit("./suite")) == RUST_NAMES


def test_a_helper_is_not_taken_for_a_test_that_was_optimised_away(own_world):
    tests = """
        mod a_module_with_a_long_name {
            #[inline(never)] fn save(name: &str) { super::leave(name) }
            #[test] fn saves() { save("one") }
            #[test] fn saves_again() { save("two") }
        }
        """
    write_crate(own_world, tests)
    own_world.prepare("rustc --edition 2021 --test -O src/lib.rs -o suite")
    for threads in 1, 2:
        result = own_world.audit("./suite", f"--test-threads={threads}")
        assert blamed(result) == {"one": None, "two": None}


def test_stripped_rust_gives_only_the_names_that_fit_a_thread(own_world):
    write_crate(own_world, RUST_TESTS)
    own_world.prepare("rustc --edition 2021 --test -Cstrip=symbols src/lib.rs -o suite")
    result = own_world.audit("./suite", "--test-threads=4")
    assert blamed(result) == {"one": "short", "two": None, "three": None, "four": None}
    assert marks(result)["one"]["named_by"] == "thread"


def two_hundred(template, innocent):
    """Every tenth test escapes, by itself or through a child."""
    deeds = {0: 'leave("{n}")', 10: 'spawn("{n}")'}
    return "\n".join(
        template.format(n=n, deed=deeds.get(n % 20, innocent).format(n=n)) for n in range(200)
    )


def test_cargo_names_20_of_200(own_world):
    innocent = 'std::fs::write(std::env::temp_dir().join("{n}"), "").unwrap()'
    write_crate(own_world, two_hundred("#[test] fn settings_are_saved_{n}() {{ {deed} }}", innocent))
    result = own_world.audit("cargo", "test", "--lib", "--", "--test-threads=8")
    assert blamed(result) == {str(n): f"settings_are_saved_{n}" for n in range(0, 200, 10)}


GO_HELPERS = """
package app
import ("os"; "os/exec"; "testing")
func leave(name string) { os.WriteFile(os.Getenv("HOME")+"/by-"+name, nil, 0o600) }
func spawn(name string) { exec.Command("touch", os.Getenv("HOME")+"/by-"+name).Run() }
"""
GO_TESTS = """
func TestSaves(t *testing.T) { leave("one") }
func TestSavesByAChild(t *testing.T) { spawn("two") }
func TestParts(t *testing.T) { t.Run("part", func(t *testing.T) { os.Create(os.Getenv("HOME")+"/by-three") }) }
"""


@pytest.fixture(scope="module")
def go_cache(tmp_path_factory):
    return str(tmp_path_factory.mktemp("go-build"))


@pytest.fixture
def go_world(own_world, go_cache):
    need(own_world, "go")
    own_world.env.update(GOCACHE=go_cache, GOFLAGS="-vet=off")
    own_world.write("go.mod", "module example.test/app\n\ngo 1.19\n")
    return own_world


def test_go(go_world):
    go_world.write("app_test.go", GO_HELPERS + GO_TESTS)
    result = go_world.audit("go", "test", "./...")
    assert blamed(result) == {"one": "TestSaves", "two": "TestSavesByAChild", "three": "TestParts"}
    assert details(result, "one", "at", "in") == [
        "example.test/app.leave (./app_test.go:3)",
        "example.test/app.TestSaves (./app_test.go:6)",
    ]
    # os.Create is inlined here.
    assert details(result, "three", "at") == ["example.test/app.TestParts.func1 (./app_test.go:8)"]
    assert_reruns_alone(go_world, result, "one")


def test_stripped_go_keeps_its_names(go_world):
    main = 'func TestMain(m *testing.M) { leave("main"); os.Exit(m.Run()) }\n'
    go_world.write("app_test.go", GO_HELPERS + GO_TESTS + main)
    go_world.prepare("go test -c -ldflags='-s -w' -o suite")
    names = blamed(go_world.audit("./suite"))
    assert names == {"main": None, "one": "TestSaves", "two": "TestSavesByAChild", "three": "TestParts"}


def test_go_names_20_of_200(go_world):
    template = "func TestSaves{n}(t *testing.T) {{ t.Parallel(); {deed} }}"
    tests = two_hundred(template, 'os.WriteFile(t.TempDir()+"/file", nil, 0o600)')
    go_world.write("app_test.go", GO_HELPERS + tests)
    result = go_world.audit("go", "test", "-parallel=8", ".")
    assert blamed(result) == {str(n): f"TestSaves{n}" for n in range(0, 200, 10)}
