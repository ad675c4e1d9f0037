/*
 * Makes one entry of a whole tree, or of many files that were treated alike side by side. A run can
 * have millions of targets, so none keeps its name: the few that a report shows are read again.
 */
#pragma once

#include "analysis/harm.h"
#include "analysis/run_directories.h"
#include "base/tally.h"
#include "model/records.h"

/* An index into a tree's `nodes`. The one at NO_NODE is a blank. */
typedef uint32_t NodeId;
enum {
    NO_NODE = 0
};

typedef struct {
    NodeId parent;   /* none for "/", and for a target that is no path */
    NodeId top;      /* the directory that it was folded into, if any */
    uint32_t entry;  /* once it is folded: the place of the entry that tells of it */
    uint32_t denial; /* the same number for the same rule, and 0 for none */
    Severity worst;
    bool is_target; /* and not only above one */
    bool holds_root_or_home;
    bool is_shared_directory;
    bool is_described; /* a finding has taken it in */
} TargetNode;

/* Every target, and the directories above them. Set `directories` and zero the rest. */
typedef struct {
    const RunDirectories *directories;
    Tally names; /* in step with `nodes` */
    Tally denials;
    TargetNode *nodes;
    size_t node_count;
    NodeId *targets; /* in order of first escape */
    size_t target_count;
} TargetTree;

/* Takes in an escape, and returns its target's node. */
NodeId tree_add(TargetTree *tree, const EffectRecord *effect);

/* Frees what only `tree_add` needs. */
void tree_close(TargetTree *tree);

void tree_free(TargetTree *tree);

typedef struct {
    NodeId head;       /* the top of the tree, or the first of the files */
    uint32_t order;    /* of first appearance */
    uint32_t weight;   /* the number of targets that it stands for */
    bool is_container; /* of files side by side, whose directory itself was left alone */
} FoldedEntry;

/* Returns the entries, most destructive first, and gives each target its `top` and its `entry`. */
FoldedEntry *fold_tree(TargetTree *tree, size_t *ret_count);
