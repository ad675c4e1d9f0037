/* What leads a survey's text report: the tests that are safe only while the code works. */
#pragma once

#include "analysis/escapes.h"
#include "model/survey.h"
#include "report/page.h"

void print_dangerous_tests(Page *page, const Survey *survey);

/* Prints a detail for each finding of a result, up to a limit. */
void print_harm(Page *page, const Survey *survey, const SurveyResult *result, Excuse excuse);
