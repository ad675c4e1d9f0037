/* The hook that is built in for Node. It serves node --test, jest, vitest, mocha and ava. */
#include "base/text.h"
#include "runner/runner.h"

static const unsigned char start_text[] = {
#include <src/runner/hooks/node_start.cjs.inc>
    0};
static const unsigned char calls_text[] = {
#include <src/runner/hooks/node_calls.js.inc>
    0};
static const unsigned char frames_text[] = {
#include <src/runner/hooks/node_frames.js.inc>
    0};
static const unsigned char owners_text[] = {
#include <src/runner/hooks/node_owners.js.inc>
    0};
static const unsigned char runners_text[] = {
#include <src/runner/hooks/node_runners.js.inc>
    0};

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
    .files = (const HookFile[]){{START_FILE, (const char *)start_text},
                                {PLACE "calls.js", (const char *)calls_text},
                                {PLACE "frames.js", (const char *)frames_text},
                                {PLACE "owners.js", (const char *)owners_text},
                                {PLACE "runners.js", (const char *)runners_text},
                                {0}},
    .variable = "NODE_OPTIONS",
    .value = hook_value,
};
