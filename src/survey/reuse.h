/* Kills that need not be run again, since nothing that they rest on has changed. */
#pragma once

#include "run/settings.h"
#include "survey/schedule.h"

/* Set `options`, a text of all that bear on a verdict, and zero the rest. */
typedef struct {
    const char *options;
    Map files;   /* from a Control to the Digest of the files that it read */
    Map results; /* from a basis to its latest SurveyResult */
} Reuse;

/* Takes in the results of the project's latest surveys: in the store, and in the output file. */
void reuse_load(Reuse *reuse, const RunSettings *settings);

/* A digest of the mutation, its commands, `tests`, the options, and the files that its control
 * read. */
char *reuse_basis(Reuse *reuse, const Mutant *mutant, const StringList *tests) NEVER_NULL;

/* Fills in the verdict, if an earlier survey has a kill with the result's basis. */
bool reuse_kill(const Reuse *reuse, SurveyResult *result);

void reuse_free(Reuse *reuse);
