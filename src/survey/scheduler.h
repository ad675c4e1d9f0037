/* Runs the controls, the instrumented run and the mutants of a survey, in that order. */
#pragma once

#include "survey/guard_survey.h"
#include "survey/settings.h"

/*
 * Fills in the schedule's results, and adds the mutants that guards lead to. `guards` is NULL for
 * registries. The results so far stay if it fails or the pool is interrupted.
 */
int run_schedule(Schedule *schedule, GuardSurvey *guards, Pool *pool,
                 const SurveySettings *settings, Error *error);
