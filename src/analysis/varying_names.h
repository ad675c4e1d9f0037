/* Names that differ between two runs of a suite, although nothing in one run shows it. */
#pragma once

#include "model/run.h"

/* Whether the escapes make any name, so that a second run could tell something. */
bool run_makes_names(Run *run);

/* Adds, sorted and each once, the patterns for `generated` lines. They are as in unscathed.conf. */
void find_varying_names(Run *first, Run *second, StringList *patterns);
