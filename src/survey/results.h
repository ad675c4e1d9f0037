/* Makes a Survey from what a schedule ran, or from the surveys of several shards. */
#pragma once

#include "run/settings.h"
#include "survey/schedule.h"

/* These begin a result. `head` is that of its run. */
void describe_control(const RunHead *head, SurveyResult *ret_result);
void describe_mutant(const Mutant *mutant, MutantVerdict verdict, const RunHead *head,
                     SurveyResult *ret_result);

/* The whole survey, with the mutants that have a verdict. It has no id yet. */
void describe_survey(const Schedule *schedule, const Selection *selection,
                     const RunSettings *settings, time_t started, Survey *ret_survey);

/* Fails if a file is no survey or they do not belong together. Free the survey anyway. */
int merge_surveys(const StringList *paths, Survey *ret_survey, Error *error);
