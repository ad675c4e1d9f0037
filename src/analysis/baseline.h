/* A set of escapes, and how a run or another set stands to it. */
#pragma once

#include "analysis/identity.h"
#include "model/survey.h"

#include <obstack.h>

/* Set `rules` and perhaps `redactor`, and zero the rest. */
typedef struct {
    IdentityRules rules;
    const Redactor *redactor; /* for what it gets from the first release, which redacted less */
    Escapes escapes;
    Survivors survivors;
    Tally keys;
    Tally parents;          /* the directories above their targets */
    StringList directories; /* the heads', less those among the parents */
    /* The escapes' texts. There can be a million, so they are packed, and each test is kept once.
     */
    struct obstack *targets;
    Map tests;
} Baseline;

void baseline_add(Baseline *baseline, const Escape *escape);

/* Adds the escapes of a run, or the entries of a baseline file. It may change the rules to theirs.
 */
void baseline_add_run(Baseline *baseline, Run *run);

/* Adds the mutants' escapes, and the mutants that were not killed. */
void baseline_add_survey(Baseline *baseline, const Survey *survey);

/* Marks the mutants that it has as known. Each entry stands for one. */
void baseline_mark_survivors(const Baseline *baseline, Survey *survey);

/*
 * Marks the escapes that it has as known, and sets the head's `gone` and `has_loose_baseline`.
 * With the run's redactor, an entry that holds a plain secret also stands for its redacted form.
 */
void baseline_apply(const Baseline *baseline, const Redactor *redactor, Run *run);

/* Sorts its escapes and directories, after which it can only be written or freed. */
const Escapes *baseline_sorted(Baseline *baseline);

/* Returns, sorted, those that `other` lacks. They are borrowed: free only `items`. */
Escapes baseline_difference(const Baseline *baseline, const Baseline *other);

/* The same, less those that excuse one of `later`'s, as an overwrite does an open. */
Escapes baseline_gone(const Baseline *baseline, const Baseline *later);

void baseline_free(Baseline *baseline);
#define AUTO_BASELINE __attribute__((cleanup(baseline_free)))
