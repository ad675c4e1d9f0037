#include "analysis/target_tree.h"

#include "base/pathname.h"

/* Returns whether the node is new. */
static bool find_node(TargetTree *tree, const char *name, NodeId *ret_id)
{
    if (tree->node_count == NO_NODE)
        APPEND(tree->nodes, tree->node_count, (TargetNode){0});
    *ret_id = (NodeId)tally_place(&tree->names, text_key(name)) + 1;
    if (*ret_id < tree->node_count)
        return false;
    const bool is_path = name[0] == '/';
    const TargetNode node = {
        .holds_root_or_home = is_path && holds_root_or_home(tree->directories, name),
        .is_shared_directory = is_path && is_shared_directory(tree->directories, name),
    };
    APPEND(tree->nodes, tree->node_count, node);
    return true;
}

static NodeId find_target(TargetTree *tree, const EffectRecord *effect)
{
    AUTO_FREE char *name = copy_text(effect->target);
    NodeId target = NO_NODE;
    bool is_new = find_node(tree, name, &target);
    for (NodeId child = target; is_new && name[0] == '/' && path_climb(name);) {
        NodeId parent = NO_NODE;
        is_new = find_node(tree, name, &parent);
        tree->nodes[child].parent = parent;
        child = parent;
    }
    return target;
}

NodeId tree_add(TargetTree *tree, const EffectRecord *effect)
{
    const NodeId id = find_target(tree, effect);
    TargetNode *const node = &tree->nodes[id];
    const Severity severity = severity_of(effect);
    if (!node->is_target || severity_compare(severity, node->worst) < 0)
        node->worst = severity;
    if (!node->is_target)
        APPEND(tree->targets, tree->target_count, id);
    node->is_target = true;
    const char *const rule = node->denial ? NULL : denial_of(effect);
    if (rule)
        node->denial = (uint32_t)tally_place(&tree->denials, text_key(rule)) + 1;
    return id;
}

void tree_close(TargetTree *tree)
{
    tally_free(&tree->names);
    tally_free(&tree->denials);
}

void tree_free(TargetTree *tree)
{
    tree_close(tree);
    free(tree->nodes);
    free(tree->targets);
}
