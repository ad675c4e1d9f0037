#include "report/fold.h"

enum {
    FEWEST_TO_FOLD = 4,
    /* Names straight in the home have little to do with each other, so each is worth a line. */
    FEWEST_TO_FOLD_ON_COMMON_GROUND = 9,
};

typedef struct {
    Census *census;
    Tally groups; /* of the targets that could be folded side by side */
    FoldedEntry *entries;
    size_t count;
} Folding;

/* Whether what befell a directory speaks for something in it. */
static bool speaks_for(const CensusNode *directory, const CensusNode *part)
{
    /* What fails inside a directory that could not be made is only the consequence. */
    const bool is_consequence = directory->worst.is_mkdir && part->worst.has_missed;
    const bool is_alike = directory->worst.harm == part->worst.harm &&
                          directory->worst.has_missed == part->worst.has_missed;
    return directory->worst.is_directory && (is_alike || is_consequence) &&
           directory->denial == part->denial;
}

static NodeId find_tree_top(const CensusNode *nodes, const CensusNode *part)
{
    NodeId top = NO_NODE;
    for (NodeId id = part->parent; id != NO_NODE && !nodes[id].holds_landmark;
         id = nodes[id].parent)
        if (nodes[id].top == NO_NODE && speaks_for(&nodes[id], part))
            top = id;
    return top;
}

static void fold_trees(const Census *census)
{
    for (size_t i = 0; i < census->target_count; i++) {
        CensusNode *const part = &census->nodes[census->targets[i]];
        part->top = find_tree_top(census->nodes, part);
        Gist *const top = &census->nodes[part->top].worst;
        /* The directory was not empty only because its files were spared. */
        if (top->was_not_empty && part->worst.outcome == OUTCOME_BLOCKED)
            top->outcome = OUTCOME_BLOCKED;
    }
}

static bool can_join_group(const CensusNode *node)
{
    return node->top == NO_NODE && node->parent != NO_NODE && !node->holds_landmark;
}

/* The highest directory above a path that is still one program's or one topic's, or its parent. */
static NodeId territory_of(const CensusNode *nodes, const CensusNode *node)
{
    NodeId id = node->parent;
    while (!nodes[id].is_common_ground && !nodes[nodes[id].parent].is_common_ground)
        id = nodes[id].parent;
    return id;
}

/* Until the entries are made, a target's `entry` is the place of its group. */
static void form_groups(Folding *folding)
{
    const Census *const census = folding->census;
    for (size_t i = 0; i < census->target_count; i++) {
        CensusNode *const node = &census->nodes[census->targets[i]];
        if (!can_join_group(node))
            continue;
        const uint32_t key[] = {node->worst.harm, node->worst.outcome, node->worst.has_missed,
                                node->denial, territory_of(census->nodes, node)};
        node->entry = (uint32_t)tally_place(&folding->groups, key, sizeof key);
    }
}

static bool is_in_large_group(const Folding *folding, const CensusNode *node)
{
    if (!can_join_group(node))
        return false;
    const CensusNode *const nodes = folding->census->nodes;
    return tally_count_at(&folding->groups, node->entry) >=
           (nodes[territory_of(nodes, node)].is_common_ground ? FEWEST_TO_FOLD_ON_COMMON_GROUND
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
    const Census *const census = folding->census;
    AUTO_FREE NodeId *firsts = allocate_zeroed(folding->groups.count, sizeof(NodeId));
    for (size_t i = 0; i < census->target_count; i++) {
        const NodeId id = census->targets[i];
        CensusNode *const node = &census->nodes[id];
        if (node->top != NO_NODE)
            continue;
        if (!is_in_large_group(folding, node)) {
            node->entry = add_entry(folding, id, false);
        } else if (firsts[node->entry] == NO_NODE) {
            firsts[node->entry] = id;
            node->entry = add_entry(folding, id, true);
        } else {
            node->entry = census->nodes[firsts[node->entry]].entry;
        }
    }
}

static void weigh_entries(const Folding *folding)
{
    const Census *const census = folding->census;
    for (size_t i = 0; i < census->target_count; i++) {
        CensusNode *const node = &census->nodes[census->targets[i]];
        const CensusNode *outermost = node;
        while (outermost->top != NO_NODE)
            outermost = &census->nodes[outermost->top];
        node->entry = outermost->entry;
        folding->entries[node->entry].weight++;
    }
}

static int compare_entries(const void *left_item, const void *right_item, void *context)
{
    const CensusNode *const nodes = context;
    const FoldedEntry *const left = left_item;
    const FoldedEntry *const right = right_item;
    const int by_gist = gist_compare(nodes[left->head].worst, nodes[right->head].worst);
    if (by_gist != 0)
        return by_gist;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static void sort_entries(const Folding *folding)
{
    const Census *const census = folding->census;
    qsort_r(folding->entries, folding->count, sizeof(FoldedEntry), compare_entries, census->nodes);
    AUTO_FREE uint32_t *places = allocate_zeroed(folding->count, sizeof(uint32_t));
    for (size_t i = 0; i < folding->count; i++)
        places[folding->entries[i].order] = (uint32_t)i;
    for (size_t i = 0; i < census->target_count; i++) {
        CensusNode *const node = &census->nodes[census->targets[i]];
        node->entry = places[node->entry];
    }
}

FoldedEntry *fold_census(Census *census, size_t *ret_count)
{
    Folding folding = {.census = census};
    fold_trees(census);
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
