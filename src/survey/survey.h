/* A mutation survey, from its registries or guards to its exit status. */
#pragma once

#include "survey/settings.h"

/* Returns the exit status, or -1 with an error. */
int survey_run(const SurveySettings *settings, Error *error);
