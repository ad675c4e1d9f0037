/* What the user chose for a survey. */
#pragma once

#include "run/settings.h"
#include "survey/schedule.h"

typedef struct {
    const RunSettings *run; /* for every arm; a command in it overrides the registries' */
    const StringList *registries;
    StringList guard_paths; /* in place of those */
    Selection selection;
    size_t jobs;
    uint64_t memory;     /* 0 for the default */
    const char *options; /* a text of those that bear on a verdict */
    bool allows_red_control;
    bool only_lists;
    bool reuses_kills;
} SurveySettings;
