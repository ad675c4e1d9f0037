/* ava. Node's hook names its tests "FILE > TITLE". */
#include "base/text.h"
#include "runner/runner.h"

static bool select_test(Rerun *rerun)
{
    const char *const title = inner_name(rerun->test->name);
    if (!title)
        return false;
    Buffer option = {0};
    buffer_append_text(&option, "--match=");
    /* A leading ! would choose all other tests, and cannot be escaped. */
    for (const char *at = title; *at; at++)
        buffer_append(&option, at == title && *at == '!' ? "*" : at, 1);
    list_add_owned(&rerun->words, outermost_name(rerun->test->name));
    list_add_owned(&rerun->words, buffer_take(&option));
    return true;
}

const Runner ava_runner = {
    .name = "ava",
    .rerun = {.programs = "ava",
              .usual = "npx ava",
              .kept_flags = "--no-worker-threads",
              .kept_options = "--config --node-arguments -T --timeout",
              .select = select_test},
    .early_stop = {"--fail-fast", "ava.config.* package.json", "failFast[\"']?\\s*:\\s*true",
                   .undo = "--no-fail-fast"},
};
