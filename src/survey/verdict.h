/* What one run says of a mutant. */
#pragma once

#include "survey/schedule.h"
#include "survey/trial.h"

/* The caller frees *ret_reason, which is NULL where the verdict says all. */
MutantVerdict verdict_of(const Mutant *mutant, Trial *trial, char **ret_reason);

/* Whether the run opened one of its replaced files. */
bool run_has_opened(Run *run, const SourceFile *source);

/* Returns the first of the mutated files if none was opened. */
const SourceFile *find_unopened(const Mutation *mutation, Run *run);

/* Why a run may not have opened that file. */
char *explain_unopened(const SourceFile *source) NEVER_NULL;
