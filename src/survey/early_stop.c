#include "survey/early_stop.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "report/rerun.h"
#include "runner/runner.h"

/* How many words start the runner, or 0. rspec has no row for its program. */
static size_t runner_length(const Runner *runner, const StringList *argv)
{
    const EarlyStopRow *const row = &runner->early_stop;
    if (!row->options && !row->undo)
        return 0;
    for (size_t i = 0; !runner->rerun.programs && i < argv->count && i < 3; i++)
        if (same_text(path_base(argv->items[i]), runner->name))
            return i + 1;
    return runner->rerun.programs ? launcher_length(argv, runner->rerun.programs) : 0;
}

static bool is_suite(const CommandRecord *command)
{
    if (command->outcome != COMMAND_RAN || command->test.name)
        return false;
    for (size_t i = 0; i < runner_count; i++)
        if (!runners[i]->cache_programs && runners[i]->early_stop.options &&
            runner_length(runners[i], &command->argv) > 0)
            return true;
    return command->exe && strstr(command->exe, "/deps/") && strstr(command->exe, "/target/");
}

size_t count_suites(Run *run)
{
    Tally launched = {0};
    size_t count = 0;
    FOR_EACH (CommandRecord, command, run) {
        count += is_suite(command);
        if (command->test.name && command->test.named_by == NAMED_BY_ARGV)
            count += tally_add(&launched, text_key(command->test.name));
    }
    tally_free(&launched);
    return count;
}

size_t count_own_programs(Run *run)
{
    Tally programs = {0};
    FOR_EACH (CommandRecord, command, run)
        if (command->outcome == COMMAND_RAN && !command->test.name && command->exe &&
            path_below(command->exe, run->head.root))
            tally_add(&programs, text_key(command->exe));
    const size_t count = programs.count;
    tally_free(&programs);
    return count;
}

/* Where the short option is in a word such as -vxk, or NULL. */
static const char *find_letter(const EarlyStopRow *row, const char *word)
{
    return row->letters && word[0] == '-'
               ? memchr(word + 1, row->letters[0], strspn(word + 1, row->letters))
               : NULL;
}

static const char *find_option(const EarlyStopRow *row, const StringList *argv, size_t from)
{
    for (size_t i = from; row->options && i < argv->count; i++)
        if (find_letter(row, argv->items[i]) ||
            (matches_one_of(argv->items[i], row->options) && !ends_with(argv->items[i], "=0")))
            return argv->items[i];
    return NULL;
}

static const char *find_setting(const EarlyStopRow *row, const StringList *read_files)
{
    enum {
        LARGEST_CONFIG = 256 * 1024
    };
    const char *const value = row->variable ? getenv(row->variable) : NULL;
    AUTO_LIST StringList words = {0};
    list_add_split(&words, value ? value : "", " \t\n");
    if (find_option(row, &words, 0))
        return row->variable;
    Error ignored;
    Regex *const setting = row->setting ? regex_compile(row->setting, &ignored) : NULL;
    const char *found = NULL;
    for (size_t i = 0; setting && !found && i < read_files->count; i++) {
        const char *const path = read_files->items[i];
        AUTO_BUFFER Buffer text = {0};
        if (matches_one_of(path_base(path), row->config_files) && !strstr(path, "/node_modules/") &&
            read_file_at(AT_FDCWD, path, LARGEST_CONFIG, &text) >= 0 &&
            regex_count(setting, buffer_text(&text)) > 0)
            found = path_base(path);
    }
    regex_free(setting);
    return found;
}

/* A shell string of plain words is those words. */
static void add_words(StringList *words, const StringList *command)
{
    const bool is_plain_string = command->count == 3 && same_text(command->items[0], "/bin/sh") &&
                                 !strpbrk(command->items[2], "\n\"'`\\$;&|<>(){}*?[#~");
    if (is_plain_string)
        list_add_split(words, command->items[2], " \t");
    else
        list_add_all(words, command);
}

static void remove_early_stop(const Runner *runner, const StringList *command, bool has_setting,
                              StringList *rest)
{
    const EarlyStopRow *const row = &runner->early_stop;
    AUTO_LIST StringList words = {0};
    add_words(&words, command);
    const size_t start = runner_length(runner, &words);
    if (start == 0 || (has_setting && !row->undo))
        return;
    const char *undo = row->undo;
    for (size_t i = 0; i < words.count; i++) {
        const char *const word = words.items[i];
        if (undo && same_text(word, "--")) {
            list_add(rest, undo);
            undo = NULL;
        }
        const char *const letter = i < start ? NULL : find_letter(row, word);
        const char *const next = i + 1 < words.count ? words.items[i + 1] : "";
        if (letter && word[2])
            list_add_owned(rest, format_text("%.*s%s", (int)(letter - word), word, letter + 1));
        else if (!letter && (i < start || !row->options || !matches_one_of(word, row->options)))
            list_add(rest, word);
        else if (is_one_of(word, "--maxfail --bail -b") && !next[strspn(next, "0123456789")])
            i++;
    }
    if (undo)
        list_add(rest, undo);
}

static char *find_runners_stop(const Runner *runner, const CommandRecord *started,
                               const Control *control, const StringList *command, StringList *rest)
{
    const EarlyStopRow *const row = &runner->early_stop;
    const size_t start = started->test.name ? 0 : runner_length(runner, &started->argv);
    if (start == 0 || (row->undo && list_contains(&started->argv, row->undo)))
        return NULL;
    const char *const option = find_option(row, &started->argv, start);
    const char *const file = find_setting(row, &control->read_files);
    if (!option && !file)
        return NULL;
    remove_early_stop(runner, command, file != NULL, rest);
    return format_text("%s stops at the first failure, as %s says, so a dangerous test behind that "
                       "is not seen; take that out for the survey",
                       runner->name, option ? option : file);
}

char *find_early_stop(const Control *control, const StringList *command, Run *run,
                      StringList *rest_command)
{
    FOR_EACH (CommandRecord, started, run) {
        for (size_t i = 0; i < runner_count; i++) {
            char *const reason =
                find_runners_stop(runners[i], started, control, command, rest_command);
            if (reason)
                return reason;
        }
    }
    /* With none, it did not build. */
    const size_t count = count_suites(run);
    if (count == 0 || count >= control->suite_count)
        return NULL;
    if (!list_contains(command, cargo_runner.early_stop.undo))
        remove_early_stop(&cargo_runner, command, false, rest_command);
    return copy_text("the command ended before it had started every test program that the control "
                     "did, so a dangerous test there is not seen; let it go on after a failure");
}

bool continue_make(const Control *control, const StringList *command, Run *run,
                   StringList *rest_command)
{
    AUTO_LIST StringList words = {0};
    add_words(&words, command);
    if (words.count == 0 || !is_one_of(path_base(words.items[0]), "make gmake"))
        return false;
    const size_t count = count_own_programs(run);
    if (count == 0 || count >= control->own_program_count)
        return false;
    list_add_all(rest_command, &words);
    list_add(rest_command, "--ignore-errors");
    return true;
}
