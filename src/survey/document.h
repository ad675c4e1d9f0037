/* A survey's results in the shapes of doc/survey.schema.json. */
#pragma once

#include "run/run.h"
#include "store/survey_file.h"
#include "survey/schedule.h"

/* These begin an outcome. `head` is that of the run's inventory. */
json_t *describe_control(const json_t *head) NEVER_NULL;
json_t *describe_mutant(const Mutant *mutant, MutantVerdict verdict, const json_t *head) NEVER_NULL;

/* A survey of nothing. */
json_t *survey_new(void) NEVER_NULL;

/* The whole survey, with the mutants that have a verdict. It has no "id" yet. */
json_t *describe_survey(const Schedule *schedule, const Selection *selection,
                        const RunSettings *settings, time_t started) NEVER_NULL;

/* Adds a control's outcome to the survey. An escape or a gap that it has already is left out. */
void survey_add_control(json_t *survey, const json_t *outcome);

/* Appends to one array the elements of another that it does not have yet. */
void add_missing_elements(json_t *ours, const json_t *theirs);
