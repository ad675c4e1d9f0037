/* A set of escapes, by identity: those that a project lives with, or those that one run had. */
#pragma once

#include "analysis/identity.h"
#include "base/buffer.h"

#include <stdio.h>

#define BASELINE_FORMAT "unscathed-baseline"

/* In the words that hold on any machine. */
typedef struct {
    char *op;
    bool appends;
    char *test; /* NULL if unknown */
    char *target;
} Escape;

/* A zeroed Baseline is an empty one. */
typedef struct {
    IdentityRules rules;
    Map escapes; /* from an identity to its Escape */
} Baseline;

/* Reads a baseline file, or the escapes of an inventory, by the looser of its rules and
 * `baseline`'s. */
int baseline_load(Baseline *baseline, const char *path, Error *error);
int baseline_add_inventory(Baseline *baseline, const Inventory *inventory, Error *error);

/* The target is as a run with these identities spelled it. */
void baseline_add(Baseline *baseline, const Identities *identities, const EscapeFacts *facts);

/* The same for an element of `effects`. False if it lacks its op or its target. */
bool baseline_add_effect(Baseline *baseline, const Identities *identities, const json_t *effect);

/* Adds the entries of an array that `baseline_emit` wrote. False if one of them is unfit. */
bool baseline_add_entries(Baseline *baseline, const json_t *entries);

/* Adds those escapes of `all` that `except` does not have. */
void baseline_add_difference(Baseline *baseline, const Baseline *all, const Baseline *except);

/* Drops the escapes that an entry of a first-release baseline stands for, and that entry too. */
void baseline_cancel_loosely(Baseline *current, Baseline *first_release);

static inline size_t baseline_count(const Baseline *baseline)
{
    return map_count(&baseline->escapes);
}

/* Returns them in order of target, test and op, then NULL. Free only the array. */
const Escape **baseline_sorted(const Baseline *baseline) NEVER_NULL;

/* Emits an array with an escape on each line. */
void baseline_emit(Buffer *out, const char *key, const Baseline *baseline);

/* Writes the file that a project commits. */
void baseline_write(const Baseline *baseline, FILE *out);

void baseline_free(Baseline *baseline);
#define AUTO_BASELINE __attribute__((cleanup(baseline_free)))
