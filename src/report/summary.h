/* What the reports for CI tell of an inventory or a survey. All of its texts are printable. */
#pragma once

#include "analysis/run_directories.h"
#include "report/action.h"

/* All the escapes that have one identity. A text that is unknown or does not apply is NULL. */
typedef struct {
    char *identity; /* not printable */
    Op op;
    Harm harm;
    bool is_known;
    size_t order;
    char *target;
    char *fate; /* such as "would have been deleted" */
    char *test;
    char *command;
    char *remedy; /* a line for unscathed.conf */
    char *file;   /* the test's, relative to the root; not printable */
    int64_t line;
    const char *mutant; /* the name of the one that let it loose */
} Incident;

typedef struct {
    char *name; /* no other mutant has it */
    char *file;
    char *verdict;
} MutantResult;

typedef enum {
    GRADE_GOOD,
    GRADE_DOUBTFUL,
    GRADE_BAD,
} Grade;

/* Start from a zeroed Summary, and free it whatever the result. */
typedef struct {
    const json_t *head;
    const Inventory *inventory; /* NULL for a survey */
    RunDirectories directories;
    char *command;       /* or NULL */
    Incident *incidents; /* new ones first, and of those the most destructive */
    size_t count;
    size_t known_count;
    StringList gaps;
    StringList gone;
    StringList leaks;
    const char *shortfall; /* why not all of the suite may have run, or NULL */
    MutantResult *mutants;
    size_t mutant_count;
    size_t unjudged_count; /* the mutants that an interrupted survey did not come to */
} Summary;

int summarize_inventory(Summary *summary, const Inventory *inventory, Error *error);
void summarize_survey(Summary *summary, const json_t *survey);

/* Appends such as "2 new escapes, 40 known", and returns how bad that is. */
Grade summary_headline(const Summary *summary, Buffer *out);

static inline bool summary_is_incomplete(const Summary *summary)
{
    return summary->shortfall || summary->gaps.count > 0;
}

/* Appends its target and fate, and then each detail behind a `separator`. */
void incident_describe(const Incident *incident, const char *separator, Buffer *out);

void summary_free(Summary *summary);
#define AUTO_SUMMARY __attribute__((cleanup(summary_free)))
