#include "cli/commands.h"
#include "cli/context.h"
#include "cli/values.h"
#include "report/comparison.h"
#include "store/store.h"

#include <unistd.h>

static int load_run(const Context *context, const char *run, Baseline *escapes, Error *error)
{
    AUTO_FREE char *path = NULL;
    if (store_find_inventory(context->store, run, &path, error) < 0)
        return -1;
    return baseline_load(escapes, path, error);
}

static int compare_runs(const Context *context, const StringList *runs, Error *error)
{
    AUTO_BASELINE Baseline before = {0};
    AUTO_BASELINE Baseline after = {0};
    bool has_color = false;
    if (read_color(&context->choices, STDOUT_FILENO, &has_color, error) < 0 ||
        load_run(context, runs->items[0], &before, error) < 0)
        return -1;
    after.rules = before.rules;
    if (load_run(context, runs->items[1], &after, error) < 0)
        return -1;
    /* A file cannot be read by other rules than it was written by. */
    if (before.rules == IDENTITY_CURRENT && after.rules != IDENTITY_CURRENT)
        baseline_cancel_loosely(&before, &after);
    else if (before.rules != after.rules)
        baseline_cancel_loosely(&after, &before);
    AUTO_BASELINE Baseline added = {0};
    AUTO_BASELINE Baseline dropped = {0};
    baseline_add_difference(&added, &after, &before);
    baseline_add_difference(&dropped, &before, &after);
    print_difference(&added, &dropped, has_color, stdout);
    return baseline_count(&added) > 0 ? EXIT_ESCAPED : 0;
}

int command_diff(const Arguments *arguments, Error *error)
{
    if (arguments->operands.count != 2)
        return FAIL(error, STAGE_USAGE,
                    "diff takes two runs, as in: unscathed diff old.json new.json");
    AUTO_CONTEXT Context context = {0};
    if (context_open(&context, &arguments->flags, error) < 0)
        return -1;
    return compare_runs(&context, &arguments->operands, error);
}
