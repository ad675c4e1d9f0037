/* What a survey's mutants let escape, and the tests that are safe only while the code works. */
#pragma once

#include "analysis/escapes.h"
#include "analysis/findings.h"
#include "model/survey.h"
#include "report/page.h"

/* All the findings of a result's new escapes. */
void survey_findings(const Survey *survey, const SurveyResult *result, Excuse excuse,
                     Findings *ret_findings);

/* Appends printable text such as "~/.app/config.toml would have been overwritten". */
void append_harm(Buffer *out, const RunDirectories *directories, const Finding *finding);

/* Appends printable text such as "guard off (app.py:5)". */
void append_mutant_name(Buffer *out, const SurveyResult *mutant);

void print_dangerous_tests(Page *page, const Survey *survey);

/* Prints a detail for each finding of a result, up to a limit. */
void print_harm(Page *page, const Survey *survey, const SurveyResult *result, Excuse excuse);
