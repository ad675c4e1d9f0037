/* A survey's results, as doc/survey.schema.json describes them. They own all that they hold. */
#pragma once

#include "model/run.h"

#define SURVEY_FORMAT "unscathed-survey"

typedef enum {
    MUTANT_KILLED,
    MUTANT_SURVIVED,
    MUTANT_WRONG_RED,
    MUTANT_TIMEOUT,
    MUTANT_UNVIABLE,
    MUTANT_NOT_COVERED,
    MUTANT_INCONCLUSIVE,
    MUTANT_OUT_OF_MEMORY,
    MUTANT_VERDICT_COUNT,
} MutantVerdict;

/* Both count from 1. */
typedef struct {
    int64_t line;
    int64_t column;
    char *unknown;
} Position;

typedef struct {
    Position start;
    Position end;
    char *unknown;
} Location;

typedef struct {
    char *file;
    Location location;
    char *original;
    char *replacement;
    char *unknown;
} EditRecord;

typedef struct {
    StringList argv;
    char *run;
    Exit exit;
    Microseconds seconds;
    char *unknown;
} ControlRun;

/* What came of one mutant, or of the controls, which have no name and have `runs`. */
typedef struct {
    char *name;
    char *file;
    MutantVerdict verdict;
    char *reason;
    bool is_known; /* a baseline has it as not killed */
    bool is_reused;
    char *basis;      /* a digest of all that a kill rests on, if it can be reused */
    StringList tests; /* those that trip a guard */
    char *registry;
    int64_t index;
    char *expect_red;
    ARRAY_OF(EditRecord) edits;
    char *run;
    StringList other_runs;
    Exit exit;
    Microseconds seconds;
    StringList live;
    ARRAY_OF(EffectRecord) escapes;
    ARRAY_OF(CommandRecord) commands;
    ARRAY_OF(ChangeRecord) changes;
    ARRAY_OF(GapRecord) gaps;
    ARRAY_OF(ControlRun) runs;
    char *unknown;
} SurveyResult;

typedef struct {
    char *file;
    char *source;
    char *unknown;
} SourceRecord;

typedef struct {
    char *format;
    int64_t version;
    IdentityRules identity;
    char *id;
    char *root;
    char *home;
    char *started;
    bool is_of_guards;
    int64_t unfollowed; /* chains of guards that were cut off */
    int64_t planned;
    int64_t shard_count;
    ARRAY_OF(int64_t) shards;
    SurveyResult control;
    ARRAY_OF(SurveyResult) mutants;
    ARRAY_OF(SourceRecord) sources;
    char *unknown;
} Survey;

extern const Schema location_schema, edit_schema, control_run_schema, control_schema, mutant_schema,
    source_schema, survey_schema;
extern const char *const mutant_verdict_names[MUTANT_VERDICT_COUNT + 1];

/* A survey of nothing. */
void survey_init(Survey *ret_survey);

void survey_free(Survey *survey);
#define AUTO_SURVEY __attribute__((cleanup(survey_free)))

/* A result as a run whose effects are its escapes. The result must outlive it. */
void survey_open_run(const Survey *survey, const SurveyResult *result, Run *ret_run);

/* Whether it has an escape that no baseline knows. */
bool result_has_new_escape(const SurveyResult *result);

/* Whether its verdict alone fails the survey. */
static inline bool is_new_survivor(const Survey *survey, const SurveyResult *mutant)
{
    return mutant->verdict != MUTANT_KILLED && !mutant->is_known && !survey->is_of_guards;
}

typedef struct {
    size_t verdicts[MUTANT_VERDICT_COUNT + 1];
    size_t new_survivors;
    size_t known; /* survivors, and mutants with only known escapes */
    size_t reused;
    size_t dangerous; /* mutants with a new escape */
    size_t gaps;      /* the control's too */
    RunVerdict verdict;
} SurveyTotals;

SurveyTotals survey_totals(const Survey *survey);
