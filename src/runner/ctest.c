/* CTest tells a test nothing, so its command is looked up in the build tree's CTestTestfile.cmake.
 */
#include "runner/runner.h"

#include "base/environment.h"
#include "base/pathname.h"
#include "base/text.h"
#include "runner/cmake_script.h"
#include "runner/test_list.h"

#define TEST_FILE "CTestTestfile.cmake"

typedef struct {
    const View *view;
    ListedTests *tests;
    Map latest;         /* for each name, the count of tests once it was last added */
    Map seen;           /* the scripts, which may include each other */
    StringList pending; /* a script, and then the directory that it belongs to */
} TestReader;

static void add_script(TestReader *reader, const char *directory, const char *script)
{
    AUTO_FREE char *path = path_canonical(directory, script, true);
    AUTO_FREE char *key = format_text("%s\n%s", directory, path);
    if (map_contains(&reader->seen, text_key(key)))
        return;
    map_put(&reader->seen, text_key(key), NULL);
    list_add(&reader->pending, path);
    list_add(&reader->pending, directory);
}

static void add_test(TestReader *reader, const CmakeCommand *command, const char *directory)
{
    const StringList *const words = &command->arguments;
    ListedTest test = {.name = copy_text(words->items[0]),
                       .is_partial = command->literal_count < words->count,
                       .directory = copy_text(directory)};
    for (size_t i = 1; i < command->literal_count; i++)
        list_add(&test.argv, words->items[i]);
    if (test.is_partial) /* its properties may be as hard to read */
        replace_text(&test.directory, NULL);
    APPEND(reader->tests->items, reader->tests->count, test);
    map_put(&reader->latest, text_key(test.name), (void *)reader->tests->count);
}

/* The list is of NAME=VALUE, or else of NAME=OPERATION:VALUE. */
static void add_settings(ListedTest *test, const char *list, bool has_operations)
{
    AUTO_LIST StringList settings = {0};
    list_add_split(&settings, list, ";");
    for (size_t i = 0; i < settings.count; i++) {
        char *const name = settings.items[i];
        char *const sign = strchr(name, '=');
        const char *const before_value = sign && has_operations ? strchr(sign, ':') : sign;
        if (!before_value)
            continue;
        *sign = '\0';
        environment_set(&test->environment, name, before_value + 1);
    }
}

static void set_property(ListedTest *test, const char *key, const char *value, bool is_literal)
{
    if (same_text(key, "WORKING_DIRECTORY"))
        replace_text(&test->directory, is_literal && value[0] == '/' ? copy_text(value) : NULL);
    else if (is_literal && is_one_of(key, "ENVIRONMENT ENVIRONMENT_MODIFICATION"))
        add_settings(test, value, !same_text(key, "ENVIRONMENT"));
    else if (same_text(key, "DISABLED") && is_one_of(value, "1 ON On on TRUE True true YES"))
        list_free(&test->argv);
}

static void set_properties(TestReader *reader, const CmakeCommand *command)
{
    const StringList *const words = &command->arguments;
    size_t name_count = 0;
    while (name_count < words->count && !same_text(words->items[name_count], "PROPERTIES"))
        name_count++;
    for (size_t i = 0; i < name_count; i++) {
        const size_t number = (size_t)map_get(&reader->latest, text_key(words->items[i]));
        for (size_t value = name_count + 2; number > 0 && value < words->count; value += 2)
            set_property(&reader->tests->items[number - 1], words->items[value - 1],
                         words->items[value], value < command->literal_count);
    }
}

static void add_subdirectories(TestReader *reader, const CmakeCommand *command,
                               const char *directory)
{
    for (size_t i = 0; i < command->literal_count; i++) {
        AUTO_FREE char *below = path_canonical(directory, command->arguments.items[i], true);
        add_script(reader, below, TEST_FILE);
    }
}

/* It takes every branch of an `if`: a test that will not run can only make a name less sure. */
static void read_script(TestReader *reader, const char *path, const char *directory)
{
    AUTO_FREE char *script = read_runners_file(reader->view, path);
    const char *text = script ? script : "";
    for (CmakeCommand command; cmake_next_command(&text, &command); cmake_command_free(&command)) {
        if (same_text(command.name, "add_test") && command.arguments.count > 1)
            add_test(reader, &command, directory);
        else if (same_text(command.name, "set_tests_properties"))
            set_properties(reader, &command);
        else if (is_one_of(command.name, "subdirs add_subdirectory"))
            add_subdirectories(reader, &command, directory);
        else if (same_text(command.name, "include") && command.literal_count > 0)
            add_script(reader, directory, command.arguments.items[0]);
    }
}

static void read_tests(const RunningLauncher *launcher, ListedTests *ret_tests)
{
    TestReader reader = {.view = launcher->view, .tests = ret_tests};
    add_script(&reader, launcher->build_tree, TEST_FILE);
    for (size_t i = 0; i < reader.pending.count; i += 2)
        read_script(&reader, reader.pending.items[i], reader.pending.items[i + 1]);
    map_free(&reader.latest, NULL);
    map_free(&reader.seen, NULL);
    list_free(&reader.pending);
    for (size_t i = launcher->argv->count; i-- > 0;)
        if (same_text(launcher->argv->items[i], "--"))
            ret_tests->appended_words = launcher->argv->count - i - 1;
}

static const TestListFormat format = {.log_directory = "/Testing/Temporary/", .read = read_tests};

static bool is_launcher(const Invocation *invocation)
{
    return invocation_find(invocation, "ctest", 1) == 0;
}

static char *command_line(const Invocation *invocation)
{
    AUTO_LIST StringList words = {0};
    for (size_t i = 0; i < invocation->argv->count; i++) {
        const char *const word = invocation->argv->items[i];
        list_add_owned(&words,
                       word[0] == '/' ? invocation_path(invocation, word) : copy_text(word));
    }
    Buffer line = {0};
    append_shell_words(&line, &words);
    return buffer_take(&line);
}

/* The first release's baselines know a test by its command line, so the scope keeps that. */
static bool name_launched(const Invocation *invocation, TestName *ret_test)
{
    const ListedTest *const test = test_list_find(&format, invocation);
    *ret_test = (TestName){.name = test ? copy_text(test->name) : command_line(invocation),
                           .named_by = NAMED_BY_ARGV,
                           .scope = test ? command_line(invocation) : NULL};
    return true;
}

static bool is_selectable(const TestName *test)
{
    return test->scope != NULL;
}

static bool select_test(Rerun *rerun)
{
    rerun_add_pattern(rerun, "-R", rerun->test->name, NULL);
    return true;
}

static const Preset preset = {.name = "ctest",
                              .markers = {{TEST_FILE, NULL}},
                              .in_project = "Testing/",
                              .reports = "Testing/*",
                              .is_for_build_trees = true};

const Runner ctest_runner = {
    .name = "ctest",
    .names_files = true,
    .is_launcher = is_launcher,
    .name_launched = name_launched,
    .rerun = {.programs = "ctest",
              .usual = "ctest",
              .kept_flags = "-C?*",
              .kept_options = "--test-dir --preset -C --build-config",
              .select = select_test,
              .is_selectable = is_selectable},
    .early_stop = {.options = "--stop-on-failure"},
    .preset = &preset,
};
