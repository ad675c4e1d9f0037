/* How far a survey is: one line that is redrawn on a terminal, a line for each step in a log. */
#pragma once

#include "base/clock.h"
#include "model/survey.h"

typedef struct {
    bool is_silent;
    bool is_redrawn;
    size_t total; /* it grows as guards lead to others */
    size_t done;
    size_t killed;
    size_t dangerous;
    Nanoseconds began;
} Progress;

Progress progress_make(bool is_silent);

/* Prints a line of its own. */
void progress_say(const Progress *progress, const char *format, ...) PRINTF_LIKE(2);

/* `expected` is a first guess at how long all the mutants will take. */
void progress_begin(Progress *progress, Nanoseconds expected);

void progress_add(Progress *progress, const SurveyResult *mutant, size_t escapes);
void progress_end(const Progress *progress);
