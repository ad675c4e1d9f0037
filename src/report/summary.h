/* What the reports for CI tell of a run or a survey. All of its texts are printable. */
#pragma once

#include "analysis/command_tree.h"
#include "analysis/escapes.h"
#include "analysis/run_directories.h"
#include "model/survey.h"
#include "report/input_text.h"

typedef enum {
    SUITE_RAN_THROUGH, /* or it failed on the escapes that it was refused, which are told of */
    SUITE_FAILED,
    SUITE_TIMED_OUT,
    SUITE_NEVER_STARTED,
    SURVEY_UNFINISHED,
} SuiteEnding;

/* One run, or in a survey the control or a mutant. */
typedef struct {
    Run result; /* in a survey */
    RunEscapes escapes;
    const SurveyResult *mutant; /* or NULL, and then the name is too */
    char *name;                 /* no other mutant has it */
} SummaryPart;

typedef struct {
    Run *run; /* one of these two is NULL */
    const Survey *survey;
    SummaryPart *parts;
    size_t part_count;
    RunDirectories directories;
    CommandTree command_tree;
    char *command; /* or NULL */
    size_t new_count;
    size_t known_count;
    size_t input_count;
    StringList gaps;
    StringList gone;
    StringList leaks;
    SuiteEnding ending;
} Summary;

void summarize_run(Run *run, Summary *ret_summary);
void summarize_survey(const Survey *survey, Summary *ret_summary);

typedef enum {
    GRADE_GOOD,
    GRADE_DOUBTFUL,
    GRADE_BAD,
} Grade;

/* Appends such as "2 new escapes, 40 known", and returns how bad that is. */
Grade summary_headline(const Summary *summary, Buffer *out);

/* Returns why not all of the suite may have run, or NULL. */
const char *summary_shortfall(const Summary *summary);

/* Such as "not-covered: no test trips it". It is printable. */
char *describe_verdict(const SurveyResult *mutant) NEVER_NULL;

static inline bool summary_is_incomplete(const Summary *summary)
{
    return summary->ending != SUITE_RAN_THROUGH || summary->gaps.count > 0;
}

static inline InputText summary_inputs(const Summary *summary)
{
    return (InputText){summary->run, &summary->directories, .command_tree = &summary->command_tree};
}

void summary_free(Summary *summary);
#define AUTO_SUMMARY __attribute__((cleanup(summary_free)))
