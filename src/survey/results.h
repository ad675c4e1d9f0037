/* From what a schedule ran to a Survey. */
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

/* Adds a control's result to the survey. An escape or a gap that it has already is left out. */
void survey_add_control(Survey *survey, const SurveyResult *result);
