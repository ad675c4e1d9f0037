/* A mutation survey, from its registries to its exit status. */
#pragma once

#include "run/settings.h"
#include "survey/schedule.h"

typedef struct {
    const RunSettings *run; /* for every arm; a command in it overrides the registries' */
    const StringList *registries;
    Selection selection;
    size_t jobs;
    bool allows_red_control;
} SurveySettings;

/* Returns the exit status, or -1 with an error. */
int survey_run(const SurveySettings *settings, Error *error);
