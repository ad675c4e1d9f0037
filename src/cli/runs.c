#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "store/inventory.h"
#include "store/log.h"
#include "store/retention.h"
#include "store/store.h"
#include "store/survey_file.h"

#include <stdio.h>

#define ROW "%-22s  %-7s  %-10s  %s\n"

static void print_row(const char *id, const char *mode, const char *state, const char *command)
{
    AUTO_BUFFER Buffer shown_mode = {0};
    AUTO_BUFFER Buffer shown_state = {0};
    append_printable(&shown_mode, mode && *mode ? mode : "-");
    append_printable(&shown_state, state ? state : "-");
    printf(ROW, id, buffer_text(&shown_mode), buffer_text(&shown_state), command);
}

static bool print_from_survey(int fd, const char *id)
{
    Error ignored;
    AUTO_SURVEY Survey survey = {0};
    if (survey_read(fd, id, &survey, &ignored) < 0)
        return false;
    const SurveyTotals totals = survey_totals(&survey);
    AUTO_BUFFER Buffer text = {0};
    buffer_printf(&text, "%zu of %zu killed   in ", totals.verdicts[MUTANT_KILLED],
                  survey.mutants.count);
    append_printable(&text, survey.root ? survey.root : "-");
    print_row(id, "survey", verdict_names[totals.verdict], buffer_text(&text));
    return true;
}

static void print_run(const char *id, const RunHead *head, const char *mode, const char *state)
{
    AUTO_BUFFER Buffer command = {0};
    append_shell_words(&command, &head->argv);
    if (head->root) {
        buffer_append_text(&command, "   in ");
        append_printable(&command, head->root);
    }
    print_row(id, mode, state, command.length > 0 ? buffer_text(&command) : "-");
}

static bool print_from_inventory(const char *store, const char *id)
{
    AUTO_FREE char *path = store_inventory_path(store, id);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO_RUN Run run = {0};
    Error ignored;
    if (fd >= 0 && holds_survey(fd))
        return print_from_survey(fd, id);
    if (fd < 0 || inventory_open(fd, path, &run, &ignored) < 0)
        return false;
    print_run(id, &run.head, run.head.mode, verdict_names[run.head.verdict]);
    return true;
}

static void print_from_log(const char *store, const char *id)
{
    const LogSummary summary = log_summarize(store, id);
    const char *state = summary.has_ended ? "done" : "killed";
    if (summary.is_being_written || store_run_is_held(store, id))
        state = "running";
    else if (store_has_inventory(store, id))
        state = "unreadable";
    AUTO_FREE char *path = log_path(store, id);
    AUTO_RUN Run run = {0};
    Error ignored;
    store_open_run(path, false, &run, &ignored);
    print_run(id, &run.head, summary.mode, state);
}

int command_runs(const Arguments *arguments, Error *error)
{
    if (arguments->operands.count > 0)
        return FAIL(error, STAGE_USAGE,
                    "runs takes no operand; to see one, use: unscathed report %s",
                    arguments->operands.items[0]);
    AUTO_LIST StringList ids = {0};
    AUTO_CONTEXT Context context = {0};
    if (context_open(&context, &arguments->flags, error) < 0 ||
        store_list_runs(context.store, &ids, error) < 0)
        return -1;
    if (ids.count > 0)
        printf(ROW, "RUN", "MODE", "RESULT", "COMMAND");
    else
        fputs("unscathed: the store holds no run\n", stderr);
    for (size_t i = 0; i < ids.count; i++)
        if (!print_from_inventory(context.store, ids.items[i]))
            print_from_log(context.store, ids.items[i]);
    return 0;
}
