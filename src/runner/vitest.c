/* vitest keeps the name to itself, so it needs the hook. */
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
    return rerun_select_in_file(rerun, " (> )?");
}

const Runner vitest_runner = {
    .name = "vitest",
    .takes_hook = takes_hook,
    .hook = hook,
    .rerun = {.programs = "vitest vitest.mjs",
              .usual = "npx vitest",
              .subcommand = "run",
              .kept_options = "-c --config --root",
              .select = select_test},
};
