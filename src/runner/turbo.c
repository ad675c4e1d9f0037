/* Turborepo, which replays the log of a task whose inputs are unchanged. */
#include "base/text.h"
#include "runner/runner.h"

static void defeat_cache(CacheDefeat *defeat)
{
    const StringList *const argv = defeat->invocation.argv;
    for (size_t i = 1; i < argv->count && !same_text(argv->items[i], "--"); i++)
        if (same_text(argv->items[i], "--force=false") ||
            (same_text(argv->items[i], "false") && same_text(argv->items[i - 1], "--force")))
            defeat->obstacle = "give it --force, and not --force=false";
    list_add(&defeat->additions.variables, "TURBO_FORCE=true");
}

const Runner turbo_runner = {
    .runner = "turbo", .cache_programs = "turbo", .defeat_cache = defeat_cache};
