/* Nx, and Lerna, which runs its tasks with Nx. */
#include "base/pathname.h"
#include "base/text.h"
#include "runner/runner.h"

static bool is_entry_point(const char *script)
{
    return is_one_of(path_base(script), "nx nx.js nxw.js lerna") ||
           ends_with(script, "/lerna/dist/cli.js") || ends_with(script, "/lerna/cli.js");
}

static void bypass_cache(CacheBypass *bypass)
{
    const StringList *const argv = bypass->invocation.argv;
    for (size_t i = 1; i < argv->count && bypass->additions.variables.count == 0; i++)
        if (is_entry_point(argv->items[i]))
            list_add(&bypass->additions.variables, "NX_SKIP_NX_CACHE=true");
}

const Runner nx_runner = {
    .name = "nx", .cache_programs = "node nodejs bun bun.exe", .bypass_cache = bypass_cache};
