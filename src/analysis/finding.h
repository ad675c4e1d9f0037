/* What a report has to tell of one target, or of a folded tree of them. */
#pragma once

#include "analysis/harm.h"
#include "analysis/run_directories.h"
#include "base/list.h"

enum {
    MOST_CULPRITS = 3
};

typedef struct {
    char *target;
    EffectRecord *culprits; /* an effect for each command and test; the first is the worst */
    size_t culprit_count;
    bool has_more_culprits;
    Details details;
    uint32_t ops;     /* a bit for each Op */
    char *accept;     /* the pattern to suggest, or NULL */
    char *denial;     /* the rule that denies it, or NULL */
    char *net_change; /* printable, or NULL if the inventory lists none */
    StringList from_env;

    /* What was folded into a directory. */
    size_t files;
    size_t directories;
    StringList examples;
    bool is_only_container; /* the directory itself was left alone */
} Finding;

/* Takes in an escape of the finding's own target. A zeroed Finding gets its target that way. */
void finding_add_effect(Finding *finding, const RunDirectories *directories,
                        const EffectRecord *effect);

/* Takes in only the op and the culprit, of an escape that is folded into it. */
void finding_add_cause(Finding *finding, const EffectRecord *effect);

/* The number of targets that it stands for. */
size_t finding_weight(const Finding *finding);

void finding_add_culprits(Finding *to, const Finding *from);

/* Frees the Finding itself too. */
void finding_free(Finding *finding);
