/* Bazel, which reports a test as "(cached) PASSED" if its inputs are unchanged. */
#include "base/text.h"
#include "runner/runner.h"

/* The flag goes last, to win over the command line's own and those of every .bazelrc. */
static void bypass_cache(CacheBypass *bypass)
{
    const StringList *const argv = bypass->invocation.argv;
    size_t at = 1;
    /* Start-up options come first, and some take a path as the next word. */
    while (at < argv->count &&
           !is_one_of(argv->items[at], "test coverage build run query cquery aquery help info mod"))
        at++;
    if (at == argv->count || !is_one_of(argv->items[at], "test coverage"))
        return;
    while (at < argv->count && !same_text(argv->items[at], "--"))
        at++;
    list_add(&bypass->additions.arguments, "--nocache_test_results");
    bypass->additions.position = at;
}

const Runner bazel_runner = {.name = "bazel",
                             .cache_programs = "bazel bazel-real bazel-[0-9]*",
                             .bypass_cache = bypass_cache};
