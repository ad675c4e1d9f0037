/* Nx, and Lerna, which runs its tasks with Nx. */
#include "base/pathname.h"
#include "base/text.h"
#include "runner/runner.h"

static bool is_entry_point(const char *script)
{
    return is_one_of(path_base(script), "nx nx.js nxw.js lerna") ||
           ends_with(script, "/lerna/dist/cli.js") || ends_with(script, "/lerna/cli.js");
}

static void defeat_cache(CacheDefeat *defeat)
{
    const StringList *const argv = defeat->invocation.argv;
    for (size_t i = 1; i < argv->count && defeat->additions.variables.count == 0; i++)
        if (is_entry_point(argv->items[i]))
            list_add(&defeat->additions.variables, "NX_SKIP_NX_CACHE=true");
}

const Runner nx_runner = {
    .runner = "nx", .cache_programs = "node nodejs bun bun.exe", .defeat_cache = defeat_cache};
