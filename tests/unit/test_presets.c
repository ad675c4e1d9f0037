#include "base/memory.h"
#include "policy_fixture.h"
#include "unit.h"

#include <string.h>

static const struct {
    const char *marker;
    const char *needed;
    const char *neighbour;
} rows[] = {
    {"repo/uv.lock", "repo/.venv/.lock", "repo/.venv/bin/python"},
    {"repo/uv.lock", "home/.cache/uv/interpreter-v4/a/b", "home/.cache/uv/archive-v0/a"},
    {"repo/tox.ini", "repo/.tox/py/log/1", "repo/sub/.tox/f"},
    {"repo/a/package.json", "repo/a/node_modules/.vite-temp/f", "repo/a/node_modules/left/f"},
    {"repo/a/package.json", "repo/a/coverage/f", "repo/coverage/f"},
    {"repo/package.json", "home/.npm/_logs/f", "home/.npm/_cacache/f"},
    {"repo/yarn.lock", "home/.yarn/bin", "home/.yarn/bin/program"},
    {"repo/yarn.lock", "/usr/local/share/.cache/yarn/v6/.tmp", "/usr/local/share/.cache/other"},
    {"repo/Cargo.toml", "repo/target/debug/f", "repo/Cargo.toml"},
    {"repo/Cargo.toml", "home/.cargo/.package-cache", "home/.cargo/bin/cargo"},
    {"repo/go.mod", "home/.cache/go-build/00/f", "home/.cache/f"},
    {"repo/go.mod", "home/.config/go/telemetry/local/weekends", "home/.config/go/env"},
    {"repo/a/pom.xml", "repo/a/target/surefire-reports/f", "repo/target/f"},
    {"repo/pom.xml", "repo/target/classes/f", "home/.m2/settings.xml"},
    {"repo/Gemfile", "repo/Gemfile.lock", "repo/Gemfile"},
    {"repo/a/Rakefile", "repo/a/coverage/index.html", "repo/coverage/index.html"},
    {"repo/.rspec", "repo/.rspec_status", "repo/.rspec"},
    {"repo/spec/spec_helper.rb", "repo/spec/examples.txt", "repo/spec/fixtures/examples.txt"},
    {"repo/b/CTestTestfile.cmake", "repo/b/Testing/f", "repo/b/f"},
    {"repo/b/meson-private/coredata.dat", "repo/b/meson-logs/f", "repo/b/meson-private/f"},
    {"repo/b/meson-private/coredata.dat", "repo/b/meson-private/meson.lock", "repo/meson-logs/f"},
    {"repo/b/meson-private/coredata.dat", "repo/b/app.xml", "repo/b/data/app.xml"},
    {"repo/b/build.ninja", "repo/b/.ninja_log", "repo/b/build.ninja"},
    {"repo/b/build.ninja", "repo/b/.ninja_lock", "repo/.ninja_lock"},
};

START_TEST(a_marker_opens_its_rows_and_no_more)
{
    ck_assert(!allows(OP_CREATE, rows[_i].needed));
    make(rows[_i].marker);
    ck_assert_msg(allows(OP_CREATE, rows[_i].needed), "%s", rows[_i].needed);
    ck_assert_msg(!allows(OP_CREATE, rows[_i].neighbour), "%s", rows[_i].neighbour);
    policy_make_temp_strict(world.policy);
    ck_assert(is_in_writable_tree(rows[_i].needed));
    policy_drop_automatic_presets(world.policy);
    ck_assert(!allows(OP_CREATE, rows[_i].needed));
}
END_TEST

static const struct {
    const char *exe;
    const char *argv;
    const char *needed;
    const char *neighbour;
} tools[] = {
    {"/bin/node", "vitest", "home/.local/share/vitest", "home/.local/share/other"},
    {"/bin/node", "vitest", "home/.local/share/vitest/.vitest-secret-token",
     "home/.local/share/vitest/f"},
    {"/bin/node", "vitest", "home/.local/share/vitest/.vitest-secret-token.12.ab", "home/.local/f"},
    {"/bin/node", "vitest", "repo/a/vite.config.ts.timestamp-1-a.mjs", "repo/a/vite.config.ts"},
    {"/bin/node", "vitest", "repo/.vitest-reports/blob.json", "home/.vitest-reports/blob.json"},
    {"/bin/node", "vitest", "repo/.vitest/blob/blob.json", "repo/.vitestrc"},
    {"/bin/node", "nyc", "repo/.nyc_output/a.json", "repo/.nycrc"},
    {"/bin/node", "eslint", "repo/a/.eslintcache", "repo/a/.eslintrc"},
    {"/lib/tsc", "tsc", "repo/tsconfig.tsbuildinfo", "repo/tsconfig.json"},
    {"/bin/python3.11", "mypy", "repo/.mypy_cache/3.11/f", "home/.mypy_cache/f"},
    {"/bin/ruff", "ruff check", "repo/a/.ruff_cache/f", "repo/a/.ruff.toml"},
    {"/bin/python3", "python3 -B -m pylint a", "home/.cache/pylint/a_1.stats",
     "home/.cache/pylint/f"},
    {"/bin/python3", "/bin/black a", "home/.cache/black/26.1/cache.a.pickle",
     "home/.cache/black/f"},
    {"/bin/golangci-lint", "golangci-lint", "home/.cache/golangci-lint/0a/0a1b-d", "home/.cache/f"},
    {"/bin/jcmd", "jcmd", "/tmp/.attach_pid12", "repo/.attach_pid12"},
};

static void act_as(const char *exe, const char *words, StringList *argv)
{
    list_free(argv);
    list_add_split(argv, words, " ");
    world.actor.exe = exe;
    world.actor.argv = argv;
}

START_TEST(a_tools_cache_is_for_that_tool_alone)
{
    AUTO_LIST StringList argv = {0};
    make("repo/package.json");
    make("repo/go.mod");
    make_with_text("repo/tox.ini", "deps = black, pylint\n");
    policy_make_temp_strict(world.policy);
    act_as(tools[_i].exe, tools[_i].argv, &argv);
    ck_assert_msg(allows(OP_CREATE, tools[_i].needed), "%s", tools[_i].needed);
    ck_assert_msg(!allows(OP_CREATE, tools[_i].neighbour), "%s", tools[_i].neighbour);
    ck_assert(is_in_writable_tree(tools[_i].needed));
    act_as("/bin/touch", tools[_i].argv, &argv);
    ck_assert(!allows(OP_CREATE, tools[_i].needed));
}
END_TEST

START_TEST(a_test_in_a_linters_language_does_not_get_its_cache)
{
    AUTO_LIST StringList argv = {0};
    act_as("/bin/python3", "python3 -m pytest pylint", &argv);
    ck_assert(!allows(OP_CREATE, "home/.cache/pylint/a_1.stats"));
}
END_TEST

START_TEST(vitests_token_follows_the_data_directory)
{
    set_path_variable("XDG_DATA_HOME", "home/data");
    world.actor.exe = "/bin/node";
    ck_assert(allows(OP_CREATE, "home/data/vitest/.vitest-secret-token"));
    ck_assert(!allows(OP_CREATE, "home/.local/share/vitest/.vitest-secret-token"));
}
END_TEST

START_TEST(bytecode_outside_the_root_is_refused_quietly)
{
    ck_assert(allows(OP_CREATE, "repo/a/__pycache__/m.pyc"));
    ck_assert_int_eq(verdict_on(OP_MKDIR, "home/lib/__pycache__").ruling, RULING_REFUSED_QUIETLY);
    ck_assert_int_eq(verdict_on(OP_MKDIR, "home/.pytest_cache").ruling, RULING_PROTECTED);
}
END_TEST

START_TEST(phpunits_caches_are_allowed_anywhere_in_the_root)
{
    ck_assert(allows(OP_CREATE, "repo/.phpunit.result.cache"));
    ck_assert(allows(OP_CREATE, "repo/a/.phpunit.cache/test-results"));
    ck_assert(!allows(OP_CREATE, "repo/phpunit.xml"));
    ck_assert(!allows(OP_CREATE, "home/.phpunit.result.cache"));
}
END_TEST

START_TEST(a_build_tree_outside_the_root_counts_if_the_command_names_it)
{
    make("home/named/CTestTestfile.cmake");
    make("home/other/CTestTestfile.cmake");
    make("home/plain/");
    set_command("cd ../home/named&&ctest ../home/plain");
    policy_make_temp_strict(world.policy);
    ck_assert(allows(OP_CREATE, "home/named/Testing/f"));
    ck_assert(is_in_writable_tree("home/named/Testing/f"));
    ck_assert(!allows(OP_CREATE, "home/named/f"));
    ck_assert(!allows(OP_CREATE, "home/other/Testing/f"));
    ck_assert(!allows(OP_CREATE, "home/plain/Testing/f"));
    policy_drop_automatic_presets(world.policy);
    ck_assert(!allows(OP_CREATE, "home/named/Testing/f"));
}
END_TEST

START_TEST(surefire_may_write_only_its_output)
{
    ck_assert(allows(OP_WRITE, "/tmp/surefire-ann/stdout-1_2deferred"));
    ck_assert(!allows(OP_WRITE, "/tmp/surefire-ann/notes"));
}
END_TEST

START_TEST(a_forced_preset_needs_no_marker)
{
    Error error;
    policy_drop_automatic_presets(world.policy);
    ck_assert_int_eq(policy_force_preset(world.policy, "cargo", &error), 0);
    ck_assert(allows(OP_CREATE, "repo/a/target/f"));
    ck_assert(!allows(OP_CREATE, "repo/.coverage"));
    ck_assert_int_eq(policy_force_preset(world.policy, "rust", &error), -1);
    ck_assert_ptr_nonnull(strstr(error.message, "cargo"));
}
END_TEST

START_TEST(a_home_cache_follows_the_actor)
{
    make("repo/a/go.mod");
    ck_assert(!allows(OP_MKDIR, "home/.cache"));
    world.actor.cwd = at("repo/a/b");
    ck_assert(allows(OP_MKDIR, "home/.cache"));
    world.actor = (Actor){.exe = at("bin/go")};
    ck_assert(allows(OP_MKDIR, "home/.cache"));
}
END_TEST

START_TEST(a_variable_moves_a_cache_but_opens_nothing_else)
{
    make("repo/go.mod");
    set_path_variable("GOCACHE", "home/work");
    ck_assert(allows(OP_CREATE, "home/work/db/db0123456789-a"));
    ck_assert(!allows(OP_CREATE, "home/work/db/users.sqlite"));
    set_path_variable("GOCACHE", "home");
    ck_assert(!allows(OP_CREATE, "home/README"));
}
END_TEST

START_TEST(cargos_first_target_must_be_the_runs_own)
{
    make("repo/Cargo.toml");
    make("repo/target_files/f");
    ck_assert(!allows(OP_DELETE, "repo/target_files/f"));
    perform(OP_MKDIR, "repo/targetAb12Cd");
    perform(OP_CREATE, "repo/targetAb12Cd/CACHEDIR.TAG");
    ck_assert(allows_move("repo/targetAb12Cd", "repo/target", false));
}
END_TEST

START_TEST(automake_logs_are_for_the_harness_of_a_generated_makefile)
{
    world.actor.role = ROLE_TEST_DRIVER;
    make_with_text("repo/Makefile", "check:\n");
    ck_assert(!allows(OP_CREATE, "repo/tests/a.log"));
    make_with_text("repo/Makefile", "# Makefile.in generated by automake 1.16.5\n");
    ck_assert(allows(OP_CREATE, "repo/tests/a.log"));
    world.actor.role = ROLE_OTHER;
    ck_assert(!allows(OP_CREATE, "repo/tests/a.log"));
}
END_TEST

static const struct {
    const char *exe;
    const char *argv;
    Role parent;
    Role role;
} roles[] = {
    {"/bin/make", "make check", ROLE_OTHER, ROLE_MAKE},
    {"/bin/bash", "/bin/bash -c x", ROLE_MAKE, ROLE_RECIPE},
    {"/bin/dash", "./a.sh", ROLE_MAKE, ROLE_OTHER},
    {"/bin/dash", "/bin/sh -c x", ROLE_RECIPE, ROLE_OTHER},
    {"/bin/bash", "/bin/bash ../aux/test-driver --test-name a", ROLE_RECIPE, ROLE_TEST_DRIVER},
    {"/bin/mawk", "awk x", ROLE_TEST_DRIVER, ROLE_HARNESS_TOOL},
    {"/bin/busybox", "rm -f a.log", ROLE_RECIPE, ROLE_HARNESS_TOOL},
    {"/bin/dash", "./a.sh", ROLE_TEST_DRIVER, ROLE_OTHER},
    {"/bin/rm", "rm a.log", ROLE_OTHER, ROLE_OTHER},
};

START_TEST(a_role_follows_from_the_parents)
{
    AUTO_LIST StringList argv = {0};
    list_add_split(&argv, roles[_i].argv, " ");
    ck_assert_int_eq(policy_role_of(roles[_i].parent, roles[_i].exe, &argv), roles[_i].role);
}
END_TEST

START_TEST(a_runner_that_is_not_installed_widens_no_tree)
{
    policy_make_temp_strict(world.policy);
    ck_assert(is_in_writable_tree("repo/f"));
    ck_assert(!is_in_writable_tree("home/.cargo/.package-cache"));
    make("bin/cargo");
    set_path_variable("PATH", "bin");
    policy_make_temp_strict(world.policy);
    ck_assert(is_in_writable_tree("home/.cargo/.package-cache"));
}
END_TEST

static Suite *presets_suite(void)
{
    Suite *const suite = suite_create("presets");
    TCase *const tcase = add_world_case(suite, "presets");
    tcase_add_loop_test(tcase, a_marker_opens_its_rows_and_no_more, 0, COUNT_OF(rows));
    tcase_add_loop_test(tcase, a_tools_cache_is_for_that_tool_alone, 0, COUNT_OF(tools));
    tcase_add_test(tcase, a_test_in_a_linters_language_does_not_get_its_cache);
    tcase_add_test(tcase, vitests_token_follows_the_data_directory);
    tcase_add_test(tcase, bytecode_outside_the_root_is_refused_quietly);
    tcase_add_test(tcase, phpunits_caches_are_allowed_anywhere_in_the_root);
    tcase_add_test(tcase, a_build_tree_outside_the_root_counts_if_the_command_names_it);
    tcase_add_test(tcase, surefire_may_write_only_its_output);
    tcase_add_test(tcase, a_forced_preset_needs_no_marker);
    tcase_add_test(tcase, a_home_cache_follows_the_actor);
    tcase_add_test(tcase, a_variable_moves_a_cache_but_opens_nothing_else);
    tcase_add_test(tcase, cargos_first_target_must_be_the_runs_own);
    tcase_add_test(tcase, automake_logs_are_for_the_harness_of_a_generated_makefile);
    tcase_add_loop_test(tcase, a_role_follows_from_the_parents, 0, COUNT_OF(roles));
    tcase_add_test(tcase, a_runner_that_is_not_installed_widens_no_tree);
    return suite;
}
REGISTER_SUITE(presets_suite)
