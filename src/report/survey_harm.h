/* The escapes of a survey's mutant or control, put into words. */
#pragma once

#include "analysis/escapes.h"
#include "analysis/finding.h"
#include "analysis/gather.h"
#include "model/survey.h"

/* Appends printable text such as "~/.app/config.toml would have been overwritten". */
/* All the findings of a result's new escapes. */
void survey_findings(const Survey *survey, const SurveyResult *result, Excuse excuse,
                     Findings *ret_findings);

void append_harm(Buffer *out, const RunDirectories *directories, const Finding *finding);

/* Appends printable text such as "guard off (app.py:5)". */
void append_mutant_name(Buffer *out, const SurveyResult *mutant);
