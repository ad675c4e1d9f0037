/* A run's escapes, less those that the baseline has, as folded findings. */
#pragma once

#include "analysis/escapes.h"
#include "analysis/harm.h"
#include "analysis/suggested_rules.h"
#include "base/list.h"

enum {
    MOST_CULPRITS = 3,
    MOST_ACCEPT_LINES = 200,
};

/* What a report has to tell of one target, or of a folded tree of them. */
typedef struct {
    char *target;
    EffectRecord *culprits; /* an effect for each command and test; the first is the worst */
    size_t culprit_count;
    bool has_more_culprits;
    Details details;
    uint32_t ops;       /* a bit for each Op */
    StringList accepts; /* the lines to suggest, less those that an earlier finding has */
    bool has_more_accepts;
    bool lacks_accept; /* for some target, no rule would do */
    bool was_removed;  /* the run made the target, and its last act was to remove it */
    char *denial;      /* the rule that denies it, or NULL */
    char *net_change;  /* printable, or NULL if the inventory lists none */
    StringList from_env;

    /* What was folded into a directory. */
    size_t files;
    size_t directories;
    StringList examples;
    bool is_only_container; /* the directory itself was left alone */
} Finding;

/* The number of targets that it stands for. */
size_t finding_weight(const Finding *finding);

void finding_add_culprits(Finding *to, const Finding *from);

/* Frees the Finding itself too. */
void finding_free(Finding *finding);

typedef struct {
    Finding **items; /* the most destructive, in that order */
    size_t count;

    /* These tell of all, also of those beyond `most`. */
    size_t total;

    uint32_t outcomes; /* a bit for each Outcome */
} Findings;

typedef struct {
    const RunDirectories *directories;
    size_t most;
    Excuse excuse;
    SuggestedRules *suggested; /* NULL for no `accepts` */
} FindingsQuery;

void findings_gather(Run *run, const FindingsQuery *query, Findings *ret_findings);

void findings_free(Findings *findings);
#define AUTO_FINDINGS __attribute__((cleanup(findings_free)))
