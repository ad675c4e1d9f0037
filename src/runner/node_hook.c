/* The hook that is built in for Node. It serves node --test, jest, vitest, mocha and ava. */
#include "base/text.h"
#include "runner/runner.h"

#include <src/runner/hooks/node_calls.js.inc>
#include <src/runner/hooks/node_frames.js.inc>
#include <src/runner/hooks/node_owners.js.inc>
#include <src/runner/hooks/node_runners.js.inc>
#include <src/runner/hooks/node_start.cjs.inc>

/* Coverage reports leave out what is in node_modules. */
#define PLACE "node_modules/"
#define START_FILE PLACE "start.cjs"

/* Under these, Node would refuse the hook and stop, or put it into a snapshot. */
static bool has_obstructing_option(const char *text)
{
    return strstr(text, "-permission") || strstr(text, "-policy") || strstr(text, "-snapshot") ||
           strstr(text, "-config-file");
}

static char *hook_value(const Invocation *invocation, Program *program, const char *directory,
                        const char *old)
{
    (void)program;
    const StringList *const argv = invocation->argv;
    for (size_t i = 1; i < argv->count; i++)
        if (after_prefix(argv->items[i], "--") && has_obstructing_option(argv->items[i]))
            return NULL;
    if ((old && has_obstructing_option(old)) || strpbrk(directory, "\"\\"))
        return NULL;
    return format_text("--require \"%s/" START_FILE "\" %s", directory, old ? old : "");
}

const BuiltInHook node_built_in_hook = {
    .programs = "node nodejs",
    .files = (const HookFile[]){{START_FILE, node_start_cjs},
                                {PLACE "calls.js", node_calls_js},
                                {PLACE "frames.js", node_frames_js},
                                {PLACE "owners.js", node_owners_js},
                                {PLACE "runners.js", node_runners_js},
                                {0}},
    .variable = "NODE_OPTIONS",
    .value = hook_value,
};
