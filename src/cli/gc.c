#include "base/environment.h"
#include "base/printable.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "run/pruning.h"
#include "run/workspace.h"

#include <inttypes.h>
#include <stdio.h>

static int read_age_limit(const Choices *choices, int64_t *ret_seconds, Error *error)
{
    static const struct {
        const char *names;
        int seconds;
    } units[] = {
        {"s second seconds", 1}, {"m min minute minutes", 60}, {"h hour hours", 3600},
        {"d day days", 86400},   {"w week weeks", 604800},
    };
    static const size_t most_digits = 9;
    const Choice *const choice = choices_last(choices, OPTION_OLDER_THAN);
    *ret_seconds = choice ? 0 : NO_AGE_LIMIT;
    if (!choice || same_text(choice->value, "0"))
        return 0;
    const size_t digits = strspn(choice->value, "0123456789");
    const char *const unit = choice->value + digits + strspn(choice->value + digits, " ");
    for (size_t i = 0; i < COUNT_OF(units) && digits > 0 && digits <= most_digits; i++) {
        if (*unit && is_one_of(unit, units[i].names)) {
            *ret_seconds = strtoll(choice->value, NULL, 10) * units[i].seconds;
            return 0;
        }
    }
    return choice_refuse(choice, "a whole number and a unit, such as 30d, 12h or 2w, or 0", error);
}

static void print_result(uint64_t workspaces, const Pruned *pruned)
{
    const Sweep *const sweep = &pruned->sweep;
    printf("removed %" PRIu64 " run%s, %" PRIu64 " saved file%s (%" PRIu64 " byte%s) and %" PRIu64
           " temp director%s of killed runs\n",
           pruned->run_count, plural(pruned->run_count), sweep->dropped.count,
           plural(sweep->dropped.count), sweep->dropped.bytes, plural(sweep->dropped.bytes),
           workspaces, workspaces == 1 ? "y" : "ies");
    if (sweep->was_busy)
        puts("the saved files are in use, so none was removed; try again when no run is going");
    AUTO_FREE char *id = printable_copy(sweep->incomplete_run);
    if (*id)
        printf("the log of run %s is incomplete, so no saved file was removed; once you have "
               "restored what you need, remove that run with --older-than\n",
               id);
}

int command_gc(const Arguments *arguments, Error *error)
{
    if (arguments->operands.count > 0)
        return FAIL(error, STAGE_USAGE,
                    "gc takes no operand such as '%s'; choose runs with --older-than",
                    arguments->operands.items[0]);
    int64_t age_limit = NO_AGE_LIMIT;
    AUTO_CONTEXT Context context = {0};
    if (read_age_limit(&arguments->flags, &age_limit, error) < 0 ||
        context_open(&context, &arguments->flags, error) < 0)
        return -1;
    AUTO_LIST StringList environment = {0};
    environment_inherit(&environment);
    uint64_t workspaces = 0;
    Pruned pruned;
    /* Trouble with one of the two jobs does not keep the other from being done. */
    const int cleared = workspace_clear_abandoned(&environment, &workspaces, error);
    if (prune_store(context.store, age_limit, &pruned, error) < 0 || cleared < 0)
        return -1;
    print_result(workspaces, &pruned);
    return 0;
}
