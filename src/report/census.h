/*
 * Every target of a run's escapes, and the directories above them. A run can have millions, so
 * none keeps its name: the few that a report shows are read from the inventory again.
 */
#pragma once

#include "inventory/tally.h"
#include "report/action.h"
#include "report/landmarks.h"

/* An index into a census's `nodes`. The one at NO_NODE is a blank. */
typedef uint32_t NodeId;
enum {
    NO_NODE = 0
};

typedef struct {
    NodeId parent;   /* none for "/", and for a target that is no path */
    NodeId top;      /* the directory that it was folded into, if any */
    uint32_t entry;  /* once it is folded: the place of the entry that tells of it */
    uint32_t denial; /* the same number for the same rule, and 0 for none */
    Gist worst;
    bool is_target; /* and not only above one */
    bool holds_landmark;
    bool is_common_ground;
    bool is_described; /* a finding has taken it in */
} CensusNode;

/* Set `landmarks` and zero the rest. */
typedef struct {
    const Landmarks *landmarks;
    Tally names; /* in step with `nodes` */
    Tally denials;
    CensusNode *nodes;
    size_t node_count;
    NodeId *targets; /* in order of first escape */
    size_t target_count;
} Census;

/* Takes in an escape, and returns its target's node. */
NodeId census_add(Census *census, const json_t *effect);

/* Frees what only `census_add` needs. */
void census_close(Census *census);

void census_free(Census *census);
