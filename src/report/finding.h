/* An inventory's escapes, gathered by target: what a report has to tell. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "inventory/reader.h"
#include "report/action.h"
#include "report/culprit.h"
#include "report/landmarks.h"

enum {
    MOST_CULPRITS = 3,
    MOST_EXAMPLES = 3,
};

typedef struct {
    char *target;
    Action action;    /* the worst that befell it */
    uint32_t ops;     /* a bit for each Op */
    size_t order;     /* of first appearance */
    char *accept;     /* the pattern to suggest, or NULL */
    char *denial;     /* the rule that denies it, or NULL */
    char *net_change; /* printable, or NULL if the inventory lists none */
    StringList from_env;
    Culprit culprits[MOST_CULPRITS];
    size_t culprit_count;
    bool has_more_culprits;

    /* What was folded into a directory. */
    size_t files;
    size_t directories;
    StringList examples;
    bool is_only_container; /* nothing befell the directory itself */
} Finding;

typedef struct {
    Finding **items;
    size_t count;
} Findings;

/* Adds one finding for each target of an escape that the baseline does not have. */
int findings_gather(const Inventory *inventory, const Landmarks *landmarks, Findings *findings,
                    Error *error);

/* The same for effects that are at hand. */
void findings_gather_array(const json_t *effects, const Landmarks *landmarks, Findings *findings);

/* Most destructive first. */
void findings_sort(Findings *findings);

void findings_free(Findings *findings);
#define AUTO_FINDINGS __attribute__((cleanup(findings_free)))

/* The number of targets that it stands for. */
size_t finding_weight(const Finding *finding);

void finding_add_culprit(Finding *finding, const Culprit *culprit);
void finding_free(Finding *finding);
