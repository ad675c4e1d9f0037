/* Makes one entry of a whole tree, or of many files that were treated alike side by side. */
#pragma once

#include "analysis/target_tree.h"

typedef struct {
    NodeId head;       /* the top of the tree, or the first of the files */
    uint32_t order;    /* of first appearance */
    uint32_t weight;   /* the number of targets that it stands for */
    bool is_container; /* of files side by side, whose directory itself was left alone */
} FoldedEntry;

/* Returns the entries, most destructive first, and gives each target its `top` and its `entry`. */
FoldedEntry *fold_tree(TargetTree *tree, size_t *ret_count);
