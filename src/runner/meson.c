/* meson tells a test nothing, so its command is looked up in what the build tree says of itself. */
#include "runner/runner.h"

#include "base/pathname.h"
#include "base/text.h"
#include "runner/test_list.h"

#include <jansson.h>

static void add_test(const json_t *entry, const char *build_tree, ListedTests *tests)
{
    const char *const name = json_string_value(json_object_get(entry, "name"));
    const char *const directory = json_string_value(json_object_get(entry, "workdir"));
    const json_t *const suite = json_array_get(json_object_get(entry, "suite"), 0);
    if (!name)
        return;
    ListedTest test = {.name = copy_text(name),
                       .group = copy_optional(json_string_value(suite)),
                       .directory = copy_text(directory ? directory : build_tree)};
    const json_t *const command = json_object_get(entry, "cmd");
    for (size_t i = 0; json_is_string(json_array_get(command, i)); i++)
        list_add(&test.argv, json_string_value(json_array_get(command, i)));
    const char *variable;
    json_t *value;
    json_object_foreach(json_object_get(entry, "env"), variable, value) if (json_is_string(value))
        list_add_owned(&test.environment, format_text("%s=%s", variable, json_string_value(value)));
    APPEND(tests->items, tests->count, test);
}

/* How many words a shell would make of a text. */
static size_t count_words(const char *text)
{
    size_t count = 0;
    char quote = '\0';
    for (bool is_in_word = false; *text; text++) {
        const bool is_blank = !quote && strchr(" \t\r\n", *text);
        count += !is_blank && !is_in_word;
        is_in_word = !is_blank;
        if (*text == '\\' && quote != '\'' && text[1])
            text++;
        else if (*text == quote)
            quote = '\0';
        else if (!quote && strchr("'\"", *text))
            quote = *text;
    }
    return count;
}

/* An option may be cut short, or hold its value. */
static bool has_option(const StringList *argv, const char *start)
{
    for (size_t i = 0; i < argv->count; i++)
        if (after_prefix(argv->items[i], start))
            return true;
    return false;
}

static void read_tests(const RunningLauncher *launcher, ListedTests *ret_tests)
{
    const StringList *const argv = launcher->argv;
    AUTO_FREE char *path = format_text("%s/meson-info/intro-%s.json", launcher->build_tree,
                                       has_option(argv, "--bench") ? "benchmarks" : "tests");
    AUTO_FREE char *text = read_runners_file(launcher->view, path);
    json_t *const entries = text ? json_loads(text, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(entries); i++)
        add_test(json_array_get(entries, i), launcher->build_tree, ret_tests);
    json_decref(entries);

    ret_tests->appended_option = "--gtest_output=xml:";
    /* The log's name holds that of the wrapper, or else that of the test setup. */
    ret_tests->changes_environment = has_option(argv, "--wrap")
                                         ? has_option(argv, "--setup")
                                         : strchr(launcher->log_name, '-') != NULL;
    for (size_t i = 0; i < argv->count; i++) {
        const char *const value = strchr(argv->items[i], '=');
        if (after_prefix(argv->items[i], "--test-a") && (value || i + 1 < argv->count))
            ret_tests->appended_words = count_words(value ? value + 1 : argv->items[i + 1]);
    }
}

static const TestListFormat format = {.log_directory = "/meson-logs/", .read = read_tests};

#define PROGRAMS "meson meson.py mesonbuild.mesonmain"

static bool is_launcher(const Invocation *invocation)
{
    return invocation_find(invocation, PROGRAMS, 3) != NOT_AMONG_ARGUMENTS &&
           list_contains(invocation->argv, "test");
}

static bool name_launched(const Invocation *invocation, TestName *ret_test)
{
    const ListedTest *const test = test_list_find(&format, invocation);
    if (!test)
        return false;
    *ret_test = (TestName){.name = copy_text(test->name),
                           .named_by = NAMED_BY_ARGV,
                           .scope = copy_optional(test->group)};
    return true;
}

/* Newer versions take a name for a glob, and older ones would not understand it escaped. */
static bool is_selectable(const TestName *test)
{
    return !strpbrk(test->name, "[*");
}

/* Tests in different suites or subprojects may have the same name. */
static bool select_test(Rerun *rerun)
{
    const TestName *const test = rerun->test;
    if (test->scope) {
        list_add(&rerun->words, "--suite");
        list_add(&rerun->words, test->scope);
    }
    list_add_owned(&rerun->words, format_text("%s%s", test->name[0] == '-' ? ":" : "", test->name));
    return true;
}

/* It has each GoogleTest program write a report, NAME.xml. */
static const Preset preset = {
    .name = "meson",
    .markers = {{"meson-private/coredata.dat", NULL}},
    .in_project = "meson-logs/ meson-private/meson.lock *.xml",
    .reports = "meson-logs/*",
    .is_for_build_trees = true,
};

const Runner meson_runner = {
    .name = "meson",
    .names_files = true,
    .is_launcher = is_launcher,
    .name_launched = name_launched,
    .rerun = {.programs = PROGRAMS,
              .usual = "meson",
              .subcommand = "test",
              .kept_flags = "-C?* --benchmark",
              .kept_options = "-C --setup --wrapper --test-args",
              .select = select_test,
              .is_selectable = is_selectable},
    .preset = &preset,
};

static const Preset ninja_preset = {
    .name = "ninja",
    .markers = {{"build.ninja", NULL}},
    .in_project = ".ninja_lock .ninja_log .ninja_log.recompact .ninja_log.restat .ninja_deps "
                  ".ninja_deps.recompact",
    .is_for_build_trees = true,
};

const Runner ninja_runner = {.preset = &ninja_preset};
