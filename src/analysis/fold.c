#include "analysis/fold.h"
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

enum {
    FEWEST_TO_FOLD = 4,
    /* Names straight in the home have little to do with each other, so each is worth a line. */
    FEWEST_TO_FOLD_IN_SHARED_DIRECTORY = 9,
};

typedef struct {
    TargetTree *tree;
    Tally groups; /* of the targets that could be folded side by side */
    FoldedEntry *entries;
    size_t count;
} Folding;

/* Whether what was done to a directory speaks for something in it. */
static bool speaks_for(const TargetNode *directory, const TargetNode *part)
{
    /* What fails inside a directory that could not be made is only the consequence. */
    const bool is_consequence = directory->worst.is_mkdir && part->worst.has_missed;
    const bool is_alike = directory->worst.harm == part->worst.harm &&
                          directory->worst.has_missed == part->worst.has_missed;
    return directory->worst.is_directory && (is_alike || is_consequence) &&
           directory->denial == part->denial;
}

static NodeId find_tree_top(const TargetNode *nodes, const TargetNode *part)
{
    NodeId top = NO_NODE;
    for (NodeId id = part->parent; id != NO_NODE && !nodes[id].holds_root_or_home;
         id = nodes[id].parent)
        if (nodes[id].top == NO_NODE && speaks_for(&nodes[id], part))
            top = id;
    return top;
}

static void fold_trees(const TargetTree *tree)
{
    for (size_t i = 0; i < tree->target_count; i++) {
        TargetNode *const part = &tree->nodes[tree->targets[i]];
        part->top = find_tree_top(tree->nodes, part);
        Severity *const top = &tree->nodes[part->top].worst;
        /* The directory was not empty only because its files were spared. */
        if (top->was_not_empty && part->worst.outcome == OUTCOME_BLOCKED)
            top->outcome = OUTCOME_BLOCKED;
    }
}

static bool can_join_group(const TargetNode *node)
{
    return node->top == NO_NODE && node->parent != NO_NODE && !node->holds_root_or_home;
}

/* The highest directory above a path that is still one program's or one topic's, or its parent. */
static NodeId group_directory_of(const TargetNode *nodes, const TargetNode *node)
{
    NodeId id = node->parent;
    while (!nodes[id].is_shared_directory && !nodes[nodes[id].parent].is_shared_directory)
        id = nodes[id].parent;
    return id;
}

/* Until the entries are made, a target's `entry` is the place of its group. */
static void form_groups(Folding *folding)
{
    const TargetTree *const tree = folding->tree;
    for (size_t i = 0; i < tree->target_count; i++) {
        TargetNode *const node = &tree->nodes[tree->targets[i]];
        if (!can_join_group(node))
            continue;
        const uint32_t key[] = {node->worst.harm, node->worst.outcome, node->worst.has_missed,
                                node->denial, group_directory_of(tree->nodes, node)};
        node->entry = (uint32_t)tally_place(&folding->groups, (Key){key, sizeof key});
    }
}

static bool is_in_large_group(const Folding *folding, const TargetNode *node)
{
    if (!can_join_group(node))
        return false;
    const TargetNode *const nodes = folding->tree->nodes;
    return tally_count_at(&folding->groups, node->entry) >=
           (nodes[group_directory_of(nodes, node)].is_shared_directory
                ? FEWEST_TO_FOLD_IN_SHARED_DIRECTORY
                : FEWEST_TO_FOLD);
}

static uint32_t add_entry(Folding *folding, NodeId head, bool is_container)
{
    const uint32_t order = (uint32_t)folding->count;
    APPEND(folding->entries, folding->count,
           (FoldedEntry){.head = head, .order = order, .is_container = is_container});
    return order;
}

/* Now the `entry` of each target that no tree took in becomes its entry's `order`. */
static void make_entries(Folding *folding)
{
    const TargetTree *const tree = folding->tree;
    AUTO_FREE NodeId *firsts = allocate_zeroed(folding->groups.count, sizeof(NodeId));
    for (size_t i = 0; i < tree->target_count; i++) {
        const NodeId id = tree->targets[i];
        TargetNode *const node = &tree->nodes[id];
        if (node->top != NO_NODE)
            continue;
        if (!is_in_large_group(folding, node)) {
            node->entry = add_entry(folding, id, false);
        } else if (firsts[node->entry] == NO_NODE) {
            firsts[node->entry] = id;
            node->entry = add_entry(folding, id, true);
        } else {
            node->entry = tree->nodes[firsts[node->entry]].entry;
        }
    }
}

static void weigh_entries(const Folding *folding)
{
    const TargetTree *const tree = folding->tree;
    for (size_t i = 0; i < tree->target_count; i++) {
        TargetNode *const node = &tree->nodes[tree->targets[i]];
        const TargetNode *outermost = node;
        while (outermost->top != NO_NODE)
            outermost = &tree->nodes[outermost->top];
        node->entry = outermost->entry;
        folding->entries[node->entry].weight++;
    }
}

static int compare_entries(const void *left_item, const void *right_item, void *context)
{
    const TargetNode *const nodes = context;
    const FoldedEntry *const left = left_item;
    const FoldedEntry *const right = right_item;
    const int by_severity = severity_compare(nodes[left->head].worst, nodes[right->head].worst);
    if (by_severity != 0)
        return by_severity;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static void sort_entries(const Folding *folding)
{
    const TargetTree *const tree = folding->tree;
    qsort_r(folding->entries, folding->count, sizeof(FoldedEntry), compare_entries, tree->nodes);
    AUTO_FREE uint32_t *places = allocate_zeroed(folding->count, sizeof(uint32_t));
    for (size_t i = 0; i < folding->count; i++)
        places[folding->entries[i].order] = (uint32_t)i;
    for (size_t i = 0; i < tree->target_count; i++) {
        TargetNode *const node = &tree->nodes[tree->targets[i]];
        node->entry = places[node->entry];
    }
}

FoldedEntry *fold_tree(TargetTree *tree, size_t *ret_count)
{
    Folding folding = {.tree = tree};
    fold_trees(tree);
    form_groups(&folding);
    make_entries(&folding);
    tally_free(&folding.groups);
    if (folding.count > 0) {
        weigh_entries(&folding);
        sort_entries(&folding);
    }
    *ret_count = folding.count;
    return folding.entries;
}
