/* jest. Node's hook names its tests "FILE > FULL NAME"; the one below is for --no-hooks. */
#include "runner/runner.h"

static bool takes_hook(const Invocation *invocation)
{
    return invocation_find(invocation, "jest jest.js", 4) != NOT_AMONG_ARGUMENTS;
}

static const char hook[] =
    "// Tells unscathed which test is running. Without unscathed it does nothing.\n"
    "// Save it as unscathed-hook.cjs, and list it under setupFilesAfterEnv in jest's config.\n"
    "const { openSync } = require('node:fs');\n"
    "const { relative } = require('node:path');\n"
    "let running = 0;\n"
    "function mark(name) {\n"
    "  try {\n"
    "    openSync('/dev/null/unscathed/' + name.slice(0, 1000), 'w');\n"
    "  } catch {}\n"
    "}\n"
    "beforeEach(() => {\n"
    "  const { testPath, currentTestName } = expect.getState();\n"
    "  // Tests that run side by side cannot be told apart.\n"
    "  mark(++running > 1 ? '' : `${relative('.', testPath)} > ${currentTestName}`);\n"
    "});\n"
    "afterEach(() => {\n"
    "  running--;\n"
    "  mark('');\n"
    "});\n";

static bool select_test(Rerun *rerun)
{
    list_add(&rerun->words, "--runTestsByPath");
    return rerun_select_in_file(rerun, "-t", NULL);
}

const Runner jest_runner = {
    .name = "jest",
    .takes_hook = takes_hook,
    .hook = hook,
    .rerun = {.programs = "jest jest.js",
              .usual = "npx jest",
              .kept_options = "-c --config",
              .select = select_test},
    .early_stop = {"-b --bail*", "jest.config.* package.json", BAIL_SETTING, .undo = "--bail=0"},
};
