#include "runner/test_list.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "tracee/proc.h"

#include <sys/param.h>

struct TestList {
    pid_t launcher;
    size_t process_count;
    char *log; /* the one that was open when the rest was read */
    ListedTests tests;
    StringList launchers_environment;
};

TestList *test_list_share(TestList **list, pid_t launcher)
{
    if (!*list) {
        *list = NEW(TestList);
        **list = (TestList){.launcher = launcher, .process_count = 1};
    }
    (*list)->process_count++;
    return *list;
}

static void forget_tests(TestList *list)
{
    for (size_t i = 0; i < list->tests.count; i++) {
        ListedTest *const test = &list->tests.items[i];
        free(test->name);
        free(test->group);
        list_free(&test->argv);
        free(test->directory);
        list_free(&test->environment);
    }
    free(list->tests.items);
    list->tests = (ListedTests){0};
    list_free(&list->launchers_environment);
    replace_text(&list->log, NULL);
}

void test_list_release(TestList *list)
{
    if (!list || --list->process_count > 0)
        return;
    forget_tests(list);
    free(list);
}

/* The log shows the build tree, whether an option, a preset or a script chose it. */
static char *find_log(pid_t launcher, const View *view, const char *log_directory)
{
    AUTO_LIST StringList descriptors = {0};
    list_directory_at(AT_FDCWD, proc_path(launcher, "fd").text, &descriptors);
    for (size_t i = 0; i < descriptors.count; i++) {
        const int fd = (int)strtol(descriptors.items[i], NULL, 10);
        AUTO_FREE char *real = fd > STDERR_FILENO ? proc_descriptor_link(launcher, fd) : NULL;
        AUTO_FREE char *directory =
            real ? copy_prefix(real, (size_t)(path_base(real) - real)) : NULL;
        if (directory && ends_with(directory, log_directory))
            return copy_text(view_apparent_path(view->elsewhere ? view : NULL, real));
    }
    return NULL;
}

static void read_strings(pid_t pid, const char *entry, StringList *strings)
{
    AUTO_BUFFER Buffer bytes = {0};
    proc_read(pid, entry, &bytes);
    for (size_t at = 0; at < bytes.length; at += strlen(bytes.data + at) + 1)
        list_add(strings, bytes.data + at);
}

static void update(TestList *list, const TestListFormat *format, const View *view)
{
    AUTO_FREE char *log = find_log(list->launcher, view, format->log_directory);
    if (same_optional(log, list->log))
        return;
    forget_tests(list);
    const size_t length = log ? (size_t)(path_base(log) - log) : 0;
    if (length <= strlen(format->log_directory))
        return;
    AUTO_FREE char *build_tree = copy_prefix(log, length - strlen(format->log_directory));
    AUTO_LIST StringList argv = {0};
    read_strings(list->launcher, "cmdline", &argv);
    read_strings(list->launcher, "environ", &list->launchers_environment);
    format->read(&(RunningLauncher){view, &argv, build_tree, path_base(log)}, &list->tests);
    list->log = take_text(&log);
    for (size_t i = 0; i < list->tests.count; i++) {
        char **const directory = &list->tests.items[i].directory;
        if (*directory)
            replace_text(directory, path_canonical(build_tree, *directory, true));
    }
}

/* A runner looks a program up, and makes its path absolute. */
static bool is_same_program(const char *listed, const char *started)
{
    if (same_text(listed, started))
        return true;
    if (!same_text(path_base(listed), path_base(started)))
        return false;
    const char *rest = listed;
    for (const char *dots = strstr(rest, "./"); dots; dots = strstr(rest, "./"))
        rest = dots + strlen("./");
    AUTO_FREE char *end = format_text("/%s", rest);
    return ends_with(started, end);
}

/* Whatever wraps a test comes before its words. Only the first `count` of `argv` are looked at. */
static bool has_command(const ListedTest *test, const StringList *argv, size_t count)
{
    const size_t length = test->argv.count;
    if (length > count || (length == 0 && !test->is_partial))
        return false;
    char *const *const words = argv->items + (test->is_partial ? 0 : count - length);
    for (size_t i = length; i-- > 1;)
        if (!same_text(test->argv.items[i], words[i]))
            return false;
    return length == 0 || is_same_program(test->argv.items[0], words[0]);
}

static bool has_directory(const ListedTest *test, const char *cwd)
{
    return !test->directory || !cwd || same_text(test->directory, cwd);
}

static char *variable_of(const char *setting)
{
    return copy_prefix(setting, strcspn(setting, "="));
}

/* Whether each variable that the test sets has that value, or holds it. */
static bool has_settings(const ListedTest *test, const StringList *environment)
{
    for (size_t i = 0; i < test->environment.count; i++) {
        AUTO_FREE char *name = variable_of(test->environment.items[i]);
        const char *const listed = environment_get(&test->environment, name);
        const char *const real = environment_get(environment, name);
        if (listed && !strstr(real ? real : "", listed))
            return false;
    }
    return true;
}

/* Whether the program has a value that `rival` sets, and that `test` would not have given it. */
static bool is_ruled_out_by(const TestList *list, const ListedTest *test, const ListedTest *rival,
                            const StringList *environment)
{
    for (size_t i = 0; i < rival->environment.count; i++) {
        AUTO_FREE char *name = variable_of(rival->environment.items[i]);
        const char *const real = environment_get(environment, name);
        const char *const own = environment_get(&test->environment, name);
        if (!real || !same_optional(real, environment_get(&rival->environment, name)) ||
            (!own && list->tests.changes_environment))
            continue;
        if (!same_optional(real, own ? own : environment_get(&list->launchers_environment, name)))
            return true;
    }
    return false;
}

typedef ARRAY_OF(const ListedTest *) Candidates;

/* "a b" is the test "b" under a wrapper only if no test is "a b". */
static Candidates find_by_command(const ListedTests *tests, const Invocation *invocation)
{
    const StringList *const argv = invocation->argv;
    const size_t count = argv->count - MIN(tests->appended_words, argv->count);
    const bool has_option = count > 0 && tests->appended_option &&
                            after_prefix(argv->items[argv->count - 1], tests->appended_option);
    Candidates found = {allocate_zeroed(tests->count + 1, sizeof(const ListedTest *)), 0};
    size_t longest = 0;
    for (size_t i = 0; i < tests->count; i++) {
        const ListedTest *const test = &tests->items[i];
        const size_t length = test->is_partial ? count : test->argv.count;
        const bool fits =
            has_command(test, argv, count) || (has_option && has_command(test, argv, count - 1));
        if (length < longest || !fits || !has_directory(test, invocation->cwd))
            continue;
        if (length > longest)
            found.count = 0;
        longest = length;
        found.items[found.count++] = test;
    }
    return found;
}

static const ListedTest *choose_by_environment(const TestList *list, Candidates candidates,
                                               const StringList *environment)
{
    size_t count = 0;
    for (size_t i = 0; i < candidates.count; i++)
        if (has_settings(candidates.items[i], environment))
            candidates.items[count++] = candidates.items[i];
    const ListedTest *chosen = NULL;
    for (size_t i = 0; i < count; i++) {
        const ListedTest *const test = candidates.items[i];
        bool is_possible = true;
        for (size_t j = 0; is_possible && j < count; j++)
            is_possible = !is_ruled_out_by(list, test, candidates.items[j], environment);
        if (!is_possible)
            continue;
        /* A test is listed once for each configuration. */
        if (chosen && (test->is_partial || !same_text(chosen->name, test->name) ||
                       !same_optional(chosen->group, test->group)))
            return NULL;
        chosen = chosen ? chosen : test;
    }
    return chosen;
}

const ListedTest *test_list_find(const TestListFormat *format, const Invocation *invocation)
{
    TestList *const list = invocation->listed_tests;
    if (!list)
        return NULL;
    update(list, format, invocation->view);
    const Candidates found = find_by_command(&list->tests, invocation);
    const ListedTest *const test =
        found.count == 1 ? found.items[0]
                         : choose_by_environment(list, found, invocation->environment);
    free(found.items);
    return test && !test->is_partial ? test : NULL;
}
