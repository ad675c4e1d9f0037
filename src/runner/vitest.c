/* vitest. Node's hook names its tests "FILE > SUITE > TEST"; the one below is for --no-hooks. */
#include "runner/runner.h"

static bool takes_hook(const Invocation *invocation)
{
    return invocation_find(invocation, "vitest vitest.mjs", 4) != NOT_AMONG_ARGUMENTS;
}

static const char hook[] =
    "// Tells unscathed which test is running. Without unscathed it does nothing.\n"
    "// Save it as unscathed-hook.mjs, and list it under test.setupFiles in vitest's config.\n"
    "import { openSync } from 'node:fs';\n"
    "import { afterEach, beforeEach, expect } from 'vitest';\n"
    "function mark(name) {\n"
    "  try {\n"
    "    openSync('/dev/null/unscathed/' + name.slice(0, 1000), 'w');\n"
    "  } catch {}\n"
    "}\n"
    "beforeEach(({ task }) => {\n"
    "  // Tests that run side by side cannot be told apart.\n"
    "  const file = task.file.name + ' > ';\n"
    "  const name = expect.getState().currentTestName;\n"
    "  mark(task.concurrent ? '' : name.startsWith(file) ? name : file + name);\n"
    "});\n"
    "afterEach(() => mark(''));\n";

/* It reports a suite and its test with a ">" between them, and may match them without. */
static bool select_test(Rerun *rerun)
{
    if (!rerun_select_in_file(rerun, "-t", " (> )?"))
        return false;
    /* Version 1 puts a blank in front. */
    char **const pattern = &rerun->words.items[rerun->words.count - 1];
    replace_text(pattern, format_text("^ ?%s", *pattern + 1));
    return true;
}

/*
 * Vite bundles its config beside it where it finds no node_modules, and before version 6 always.
 * Other tools start vitest in their own process, so no script's name is asked for.
 */
static const Preset preset = {
    .name = "vitest",
    .programs = "node nodejs",
    .markers = {{"package.json", NULL}},
    .writers = NODE_PROGRAMS,
    .in_project = ".vitest/ .vitest-reports/ .vitest-attachments/ **/vite*.timestamp-*.[cm]js",
    .caches = {{{{"XDG_DATA_HOME", ""}},
                "~/.local/share",
                "vitest vitest/.vitest-secret-token vitest/.vitest-secret-token.[0-9]*"}},
};

const Runner vitest_runner = {
    .name = "vitest",
    .preset = &preset,
    .takes_hook = takes_hook,
    .hook = hook,
    .rerun = {.programs = "vitest vitest.mjs",
              .usual = "npx vitest",
              .subcommand = "run",
              .kept_flags = "--globals --no-isolate",
              .kept_options = "-c --config --root --dir --project --pool --environment",
              .select = select_test},
    .early_stop = {"--bail*", "vitest.config.* vite.config.*", BAIL_SETTING, .undo = "--bail=0"},
};
