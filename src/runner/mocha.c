/* mocha. Node's hook names its tests "FILE > FULL TITLE". */
#include "runner/runner.h"

static bool select_test(Rerun *rerun)
{
    return rerun_select_in_file(rerun, "--grep", NULL);
}

const Runner mocha_runner = {
    .name = "mocha",
    .rerun = {.programs = "mocha mocha.js _mocha",
              .usual = "npx mocha",
              .kept_flags = "--exit --no-config --no-package",
              .kept_options =
                  "--config -r --require -u --ui -t --timeout --import --loader --file -n "
                  "--node-option",
              .select = select_test},
    .early_stop = {"-b --bail --bail=true", ".mocharc* package.json", BAIL_SETTING, "--no-bail",
                   .variable = "MOCHA_OPTIONS"},
};
