/* Makes a Survey from what a schedule ran, or from the surveys of several shards. */
#pragma once

#include "run/settings.h"
#include "survey/schedule.h"

/* These begin a result. A mutant's has no verdict yet. */
void describe_control(const RunHead *head, SurveyResult *ret_result);
void describe_mutant(const Mutant *mutant, SurveyResult *ret_result);

/* Adds what one of a mutant's runs found, less what the mutant has already. */
void result_add_run(SurveyResult *result, const RunHead *head, const SurveyResult *part);

/* Gives the result a verdict, unless it has one that tells more. It takes `reason` over. */
void result_add_verdict(SurveyResult *result, MutantVerdict verdict, char *reason);

void result_add_gap(SurveyResult *result, GapKind kind, const char *detail);

/* The whole survey, with the mutants that have a verdict. It has no id yet. */
void describe_survey(const Schedule *schedule, const Selection *selection,
                     const RunSettings *settings, time_t started, Survey *ret_survey);

/* Fails if a file is no survey or they do not belong together. Free the survey anyway. */
int merge_surveys(const StringList *paths, Survey *ret_survey, Error *error);
