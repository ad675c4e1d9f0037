/* The counts that a program built for coverage writes as it ends. */
#include "runner/runner.h"

/* The program may be any. The compiler's notes beside the counts show that they are such. */
static const Preset preset = {
    .name = "gcov",
    .in_project = "**/*.gcda",
    .companion = ".gcno",
    .is_for_build_trees = true,
};

const Runner gcov_runner = {.preset = &preset};
