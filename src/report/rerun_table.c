#include "report/rerun_table.h"

#include "base/pathname.h"
#include "base/text.h"

static const char joint[] = " > ";

char *path_seen_from(const char *directory, const char *path)
{
    const char *const rest = directory ? path_below(path, directory) : NULL;
    if (!rest)
        return copy_text(path);
    return *rest == '-' ? format_text("./%s", rest) : copy_text(*rest ? rest : ".");
}

/* The inventory gives paths from the root. */
static void add_path(Rerun *rerun, const char *path)
{
    AUTO_FREE char *whole =
        path[0] != '/' && rerun->root ? path_join(rerun->root, path) : copy_text(path);
    list_add_owned(&rerun->words, path_seen_from(rerun->directory, whole));
}

/* Adds an option, with a regular expression for the whole of `name`. */
static void add_pattern(Rerun *rerun, const char *option, const char *name, const char *for_joint)
{
    Buffer pattern = {0};
    buffer_append_byte(&pattern, '^');
    for (; *name; name++) {
        if (for_joint && after_prefix(name, joint)) {
            buffer_append_text(&pattern, for_joint);
            name += strlen(joint) - 1;
        } else {
            buffer_printf(&pattern, "%s%c", strchr("\\^$.|?*+()[]{}", *name) ? "\\" : "", *name);
        }
    }
    buffer_append_byte(&pattern, '$');
    list_add(&rerun->words, option);
    list_add_owned(&rerun->words, buffer_take(&pattern));
}

static char *before_joint(const char *name)
{
    const char *const end = strstr(name, joint);
    return end ? copy_prefix(name, (size_t)(end - name)) : copy_text(name);
}

/* A node id starts at pytest's rootdir, which may lie above where pytest was started. */
static bool select_pytest(Rerun *rerun)
{
    const char *const id = rerun->test->name;
    const char *const here =
        rerun->root && rerun->directory ? path_strictly_below(rerun->directory, rerun->root) : NULL;
    const char *const rest = here ? after_prefix(id, here) : NULL;
    list_add(&rerun->words, rest && *rest == '/' ? rest + 1 : id);
    return true;
}

/* What discovery finds may not be importable by its id. */
static bool select_unittest(Rerun *rerun)
{
    const bool discovers = list_contains(&rerun->words, "discover");
    if (discovers)
        list_add(&rerun->words, "-k");
    list_add_owned(&rerun->words, format_text("%s%s", discovers ? "*" : "", rerun->test->name));
    return true;
}

static bool select_bats(Rerun *rerun)
{
    if (!rerun->test->scope)
        return false;
    add_pattern(rerun, "--filter", rerun->test->name, NULL);
    add_path(rerun, rerun->test->scope);
    return true;
}

static bool select_cargo(Rerun *rerun)
{
    if (list_contains(&rerun->words, "test"))
        list_add(&rerun->words, "--");
    list_add(&rerun->words, "--exact");
    list_add(&rerun->words, rerun->test->name);
    return true;
}

static bool select_go(Rerun *rerun)
{
    const TestName *const test = rerun->test;
    if (!test->scope || same_text(test->scope, "command-line-arguments"))
        return false;
    /* A result from the cache would show nothing. */
    list_add(&rerun->words, "-count=1");
    const bool is_benchmark = after_prefix(test->name, "Benchmark");
    add_pattern(rerun, "-run", is_benchmark ? "" : test->name, NULL);
    if (is_benchmark)
        add_pattern(rerun, "-bench", test->name, NULL);
    list_add(&rerun->words, test->scope);
    return true;
}

/* A stack does not tell a plain test from one that has a parameter or a type. */
static bool select_gtest(Rerun *rerun)
{
    const char *const name = rerun->test->name;
    const char *const dot = strchr(name, '.');
    if (dot)
        list_add_owned(&rerun->words, format_text("--gtest_filter=%s:*/%s/*:%.*s/*%s", name, name,
                                                  (int)(dot - name), name, dot));
    return dot != NULL;
}

/* A subtest runs only if its parent does. */
static bool select_node(Rerun *rerun)
{
    const TestName *const test = rerun->test;
    AUTO_FREE char *outermost = before_joint(test->name);
    if (test->scope)
        add_pattern(rerun, "--test-name-pattern", outermost, NULL);
    add_path(rerun, test->scope ? test->scope : test->name);
    return true;
}

static bool select_in_file(Rerun *rerun, const char *for_joint)
{
    const char *const name = strstr(rerun->test->name, joint);
    if (!name)
        return false;
    list_add_owned(&rerun->words, before_joint(rerun->test->name));
    add_pattern(rerun, "-t", name + strlen(joint), for_joint);
    return true;
}

static bool select_jest(Rerun *rerun)
{
    list_add(&rerun->words, "--runTestsByPath");
    return select_in_file(rerun, NULL);
}

/* It reports a suite and its test with a ">" between them, and may match them without. */
static bool select_vitest(Rerun *rerun)
{
    return select_in_file(rerun, " (> )?");
}

static bool select_file(Rerun *rerun)
{
    add_path(rerun, rerun->test->name);
    return true;
}

static bool select_automake(Rerun *rerun)
{
    if (rerun->test->scope) {
        list_add(&rerun->words, "-C");
        add_path(rerun, rerun->test->scope);
    }
    list_add_owned(&rerun->words, format_text("TESTS=%s", rerun->test->name));
    return true;
}

static const RerunRow rows[] = {
    {.runner = "pytest",
     .programs = "pytest pytest-3 py.test",
     .usual = "pytest",
     .kept_flags = "--doctest-modules",
     .kept_options = "-c -p -o --rootdir --import-mode",
     .select = select_pytest},
    {.runner = "unittest",
     .programs = "unittest",
     .usual = "python3 -m unittest",
     .kept_flags = "discover",
     .kept_options = "-s -t -p",
     .select = select_unittest},
    {.runner = "bats", .programs = "bats", .usual = "bats", .select = select_bats},
    {.runner = "cargo",
     .programs = "cargo",
     .subcommand = "test",
     .kept_flags = "--workspace --all --lib --release --offline --locked --all-features "
                   "--no-default-features",
     .kept_options = "-p --package --test --bin --features --manifest-path --target",
     .select = select_cargo},
    {.runner = "go",
     .programs = "go",
     .usual = "go",
     .subcommand = "test",
     .kept_flags = "-race -short",
     .kept_options = "-tags -vet -mod",
     .select = select_go},
    {.runner = "gtest", .select = select_gtest},
    {.runner = "node",
     .programs = "node nodejs",
     .usual = "node",
     .subcommand = "--test",
     .kept_flags = "--experimental-strip-types",
     .kept_options = "-r --require --import --loader",
     .select = select_node},
    {.runner = "jest",
     .programs = "jest jest.js",
     .usual = "npx jest",
     .kept_options = "-c --config",
     .select = select_jest},
    {.runner = "vitest",
     .programs = "vitest vitest.mjs",
     .usual = "npx vitest",
     .subcommand = "run",
     .kept_options = "-c --config --root",
     .select = select_vitest},
    {.runner = "prove",
     .programs = "prove",
     .usual = "prove",
     .kept_flags = "-l --lib -b --blib",
     .kept_options = "-I -e --exec",
     .select = select_file},
    {.runner = "automake",
     .programs = "make gmake",
     .usual = "make",
     .subcommand = "check",
     .select = select_automake},
    {.runner = "ctest", .programs = "ctest"},
};

const RerunRow *rerun_row(const char *runner)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (same_optional(rows[i].runner, runner))
            return &rows[i];
    return NULL;
}
