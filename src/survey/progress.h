/* How far a survey is: one line that is redrawn on a terminal, a line for each step in a log. */
#pragma once

#include "base/clock.h"
#include "model/survey.h"

#include <stdbool.h>

typedef struct {
    bool is_silent;
    bool is_redrawn;
    size_t total;
    size_t done;
    size_t killed;
    size_t dangerous;
    Nanoseconds began;
} Progress;

Progress progress_make(size_t total, bool is_silent);

void progress_announce_controls(const Progress *progress, size_t count);

/* `expected` is a first guess at how long all the mutants will take. */
void progress_begin(Progress *progress, Nanoseconds expected);

void progress_add(Progress *progress, const SurveyResult *mutant, size_t escapes);

/* Leaves the cursor at the start of an empty line. */
void progress_end(const Progress *progress);
