/* A survey's JSON document. It holds only results, so unlike an inventory it is read whole. */
#pragma once

#include "base/error.h"
#include "store/field.h"

#define SURVEY_FORMAT "unscathed-survey"
#define SURVEY_JSON_STYLE (JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10))

enum {
    SURVEY_VERSION = 1
};

typedef enum {
    MUTANT_KILLED,
    MUTANT_SURVIVED,
    MUTANT_WRONG_RED,
    MUTANT_TIMEOUT,
    MUTANT_UNVIABLE,
    MUTANT_VERDICT_COUNT,
} MutantVerdict;

const char *mutant_verdict_name(MutantVerdict verdict);

/* Returns MUTANT_VERDICT_COUNT for a verdict that a later release added. */
MutantVerdict mutant_verdict(const json_t *mutant);

/* The escapes of a mutant or of the control, less those that a baseline knows. */
size_t count_new_escapes(const json_t *outcome);

typedef struct {
    size_t mutants;
    size_t verdicts[MUTANT_VERDICT_COUNT + 1];
    size_t dangerous; /* mutants with a new escape */
    size_t gaps;      /* the control's too */
} SurveyTotals;

SurveyTotals survey_totals(const json_t *survey);

/* Whether the file says that it is a survey. `fd` must be seekable, here and below. */
bool holds_survey(int fd);

/* Returns NULL, with an error, unless it has a "control" and an array of "mutants". */
json_t *survey_read(int fd, const char *name, Error *error);

/* Returns a nameless file that holds the document, or a negative errno. */
int survey_spool(const json_t *survey);
