#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "store/field.h"
#include "store/reader.h"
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
    AUTO_JSON json_t *survey = survey_read(fd, id, &ignored);
    if (!survey)
        return false;
    const SurveyTotals totals = survey_totals(survey);
    const char *const root = field_text(survey, "root");
    AUTO_BUFFER Buffer text = {0};
    buffer_printf(&text, "%zu of %zu killed   in ", totals.verdicts[MUTANT_KILLED], totals.mutants);
    append_printable(&text, root ? root : "-");
    const char *const unless_escaped = totals.gaps > 0 ? "incomplete" : "clean";
    print_row(id, "survey", totals.dangerous > 0 ? "escaped" : unless_escaped, buffer_text(&text));
    return true;
}

static bool print_from_inventory(const char *store, const char *id)
{
    AUTO_FREE char *path = store_inventory_path(store, id);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO_INVENTORY Inventory inventory = {0};
    Error ignored;
    if (fd >= 0 && holds_survey(fd))
        return print_from_survey(fd, id);
    if (fd < 0 || inventory_open(fd, path, &inventory, &ignored) < 0)
        return false;
    AUTO_LIST StringList argv = {0};
    field_list(inventory.head, "argv", &argv);
    AUTO_FREE char *root = field_bytes(inventory.head, "root");
    AUTO_BUFFER Buffer command = {0};
    append_shell_words(&command, &argv);
    if (root) {
        buffer_append_text(&command, "   in ");
        append_printable(&command, root);
    }
    print_row(id, field_text(inventory.head, "mode"), field_text(inventory.head, "verdict"),
              buffer_text(&command));
    return true;
}

static void print_from_history(const char *store, const char *id)
{
    const RunSummary summary = history_summarize(store, id);
    const char *state = summary.has_ended ? "done" : "killed";
    if (summary.is_being_written || store_run_is_held(store, id))
        state = "running";
    else if (store_has_inventory(store, id))
        state = "unreadable";
    print_row(id, summary.mode, state, "-");
}

static int print_runs(const char *store, Error *error)
{
    AUTO_LIST StringList ids = {0};
    if (store_list_runs(store, &ids, error) < 0)
        return -1;
    if (ids.count > 0)
        printf(ROW, "RUN", "MODE", "RESULT", "COMMAND");
    else
        fputs("unscathed: the store holds no run\n", stderr);
    for (size_t i = 0; i < ids.count; i++)
        if (!print_from_inventory(store, ids.items[i]))
            print_from_history(store, ids.items[i]);
    return 0;
}

int command_runs(const Arguments *arguments, Error *error)
{
    if (arguments->operands.count > 0)
        return FAIL(error, STAGE_USAGE,
                    "runs takes no operand; to see one, use: unscathed report %s",
                    arguments->operands.items[0]);
    AUTO_CONTEXT Context context = {0};
    if (context_open(&context, &arguments->flags, error) < 0)
        return -1;
    return print_runs(context.store, error);
}
