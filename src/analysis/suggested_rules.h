/*
 * The rule to suggest for an escape, in a report and in `init` alike. It holds in the next run too,
 * covers nothing on the host that the run left alone, and no other suggested rule covers it.
 */
#pragma once

#include "analysis/identity.h"
#include "analysis/run_directories.h"
#include "policy/checkout.h"

/* Set `directories`, `identities` and `run`, and zero the rest. They are read at the first use. */
typedef struct {
    const RunDirectories *directories;
    const Identities *identities;
    Run *run;
    bool is_loaded;
    Checkout checkout;
    Tally targets;
    uint8_t *facts;        /* for each target, its TargetFact bits */
    Map build_directories; /* from an ignored directory to the deepest one that has its output */
    Map siblings;          /* from a directory to the Siblings in it */
    Map tree_verdicts;
} SuggestedRules;

typedef struct {
    char *pattern;  /* as in unscathed.conf; NULL if no rule would do */
    bool is_output; /* it allows only new files and build directories, so nobody need be asked */
} SuggestedRule;

/* The option that takes the pattern. */
static inline const char *suggested_option(const EffectRecord *effect)
{
    return effect->op == OP_READ ? "allow-read" : "allow";
}

SuggestedRule suggested_rule(SuggestedRules *suggested, const EffectRecord *effect);

void suggested_free(SuggestedRules *suggested);
#define AUTO_SUGGESTED_RULES __attribute__((cleanup(suggested_free)))
