/* The files that GitHub's runner makes anew for each step of a job. */
#include "runner/runner.h"

/* Not GITHUB_ENV and GITHUB_PATH: they change how every later step runs, without its asking. */
static const Preset preset = {
    .name = "github-actions",
    .file_variables = "GITHUB_STEP_SUMMARY GITHUB_OUTPUT GITHUB_STATE",
};

const Runner github_actions_runner = {.preset = &preset};
