/* Turborepo, which replays the log of a task whose inputs are unchanged. */
#include "base/text.h"
#include "runner/runner.h"

static void bypass_cache(CacheBypass *bypass)
{
    const StringList *const argv = bypass->invocation.argv;
    for (size_t i = 1; i < argv->count && !same_text(argv->items[i], "--"); i++)
        if (same_text(argv->items[i], "--force=false") ||
            (same_text(argv->items[i], "false") && same_text(argv->items[i - 1], "--force")))
            bypass->obstacle = "give it --force, and not --force=false";
    list_add(&bypass->additions.variables, "TURBO_FORCE=true");
}

const Runner turbo_runner = {
    .name = "turbo", .cache_programs = "turbo", .bypass_cache = bypass_cache};
