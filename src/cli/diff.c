#include "base/environment.h"
#include "base/printable.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "cli/stored_run.h"
#include "report/comparison.h"
#include "store/store.h"

#include <unistd.h>

static int load_run(const Context *context, const char *run, Baseline *escapes, Gaps *ret_gaps,
                    Error *error)
{
    AUTO_FREE char *path = NULL;
    if (store_find_run(context->store, run, &path, error) < 0 ||
        read_escapes(path, escapes, ret_gaps, error) < 0)
        return -1;
    AUTO_FREE char *name = printable_copy(run);
    if (ret_gaps->count > 0)
        fprintf(stderr, "unscathed: %s %s, so it may have had more escapes\n", name,
                ret_gaps->is_cut_short ? "was cut short" : "has gaps");
    return 0;
}

int command_diff(const Arguments *arguments, Error *error)
{
    const StringList *const runs = &arguments->operands;
    if (runs->count != 2)
        return FAIL(error, STAGE_USAGE,
                    "diff takes two runs, as in: unscathed diff old.json new.json");
    AUTO_CONTEXT Context context = {0};
    AUTO_LIST StringList environment = {0};
    AUTO_REDACTOR Redactor redactor = {0};
    environment_inherit(&environment);
    redactor_learn(&redactor, &environment);
    AUTO_BASELINE Baseline before = {.rules = IDENTITY_CURRENT, .redactor = &redactor};
    AUTO_BASELINE Baseline after = {.redactor = &redactor};
    bool has_color = false;
    Gaps gaps;
    if (context_open(&context, &arguments->flags, error) < 0 ||
        read_color(&context.choices, STDOUT_FILENO, &has_color, error) < 0 ||
        load_run(&context, runs->items[0], &before, &gaps, error) < 0)
        return -1;
    after.rules = before.rules;
    if (load_run(&context, runs->items[1], &after, &gaps, error) < 0)
        return -1;
    const Escapes added = baseline_difference(&after, &before);
    const Escapes dropped = baseline_gone(&before, &after);
    print_difference(&added, &dropped, has_color, stdout);
    free(added.items);
    free(dropped.items);
    return added.count > 0 ? EXIT_ESCAPED : gaps.is_cut_short ? EXIT_INCOMPLETE : 0;
}
