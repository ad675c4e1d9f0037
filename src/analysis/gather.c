/* The escapes are read twice: to count and fold them all, and then to describe the worst. */
#include "analysis/gather.h"

#include "analysis/accept.h"
#include "analysis/fold.h"
#include "base/pathname.h"
#include "base/text.h"
#include "store/field.h"

#include <sys/param.h>

enum {
    MOST_EXAMPLES = 3
};

/* An entry that is being described. */
typedef struct {
    Finding *head;
    Finding *members; /* their sum, or NULL. A container's head is one of them */
    bool do_accepts_differ;
} PartialFinding;

typedef struct {
    const FindingsQuery *query;
    TargetTree tree;
    NodeId *effect_nodes; /* NO_NODE for an effect that is left out */
    size_t effect_count;
    FoldedEntry *entries;
    PartialFinding *partials; /* for the first of them */
    size_t partial_count;
    NodeId chosen;
} Gathering;

static void count_effect(const json_t *effect, void *context)
{
    Gathering *const gathering = context;
    const FindingsQuery *const query = gathering->query;
    const bool counts = field_is_true(effect, "escape") && !field_is_true(effect, "known") &&
                        !(query->excuses && query->excuses(effect, query->context));
    const NodeId id = counts ? tree_add(&gathering->tree, effect) : NO_NODE;
    APPEND(gathering->effect_nodes, gathering->effect_count, id);
}

static void plan_partials(Gathering *gathering, Findings *findings)
{
    TargetTree *const tree = &gathering->tree;
    tree_close(tree);
    gathering->entries = fold_tree(tree, &findings->total);
    findings->target_count = tree->target_count;
    for (size_t i = 0; i < findings->total; i++)
        findings->outcomes |= 1U << tree->nodes[gathering->entries[i].head].worst.outcome;
    gathering->partial_count = MIN(findings->total, gathering->query->most);
    gathering->partials = allocate_zeroed(gathering->partial_count, sizeof(PartialFinding));
}

static bool choose_effect(size_t index, void *context)
{
    Gathering *const gathering = context;
    const NodeId id = index < gathering->effect_count ? gathering->effect_nodes[index] : NO_NODE;
    gathering->chosen = id;
    return id != NO_NODE && gathering->tree.nodes[id].entry < gathering->partial_count;
}

/* A container keeps only what holds for all of the files that lie side by side in it. */
static void narrow_container(PartialFinding *partial, const RunDirectories *directories,
                             const json_t *effect)
{
    Finding *const container = partial->members;
    Finding *const member = NEW(Finding);
    finding_add_effect(member, directories, effect);
    if (!container->target) {
        container->target = path_parent(member->target);
        container->accept = copy_optional(member->accept);
        list_add_all(&container->from_env, &member->from_env);
    }
    while (!path_strictly_below(member->target, container->target) && path_climb(container->target))
        continue;
    partial->do_accepts_differ |= !same_optional(container->accept, member->accept);
    for (size_t i = container->from_env.count; i > 0; i--)
        if (!list_contains(&member->from_env, container->from_env.items[i - 1]))
            list_remove(&container->from_env, i - 1);
    finding_free(member);
}

static void add_member(PartialFinding *partial, const Gathering *gathering, const json_t *effect)
{
    const TargetNode *const node = &gathering->tree.nodes[gathering->chosen];
    const FoldedEntry *const entry = &gathering->entries[node->entry];
    Finding *const members = partial->members;
    members->files += !node->worst.is_directory;
    members->directories += node->worst.is_directory;
    if (node->top != (entry->is_container ? NO_NODE : entry->head))
        return;
    if (members->examples.count < MOST_EXAMPLES)
        list_add_owned(&members->examples, read_target(effect));
    if (entry->is_container)
        narrow_container(partial, gathering->query->directories, effect);
}

static void describe_effect(const json_t *effect, void *context)
{
    const Gathering *const gathering = context;
    const RunDirectories *const directories = gathering->query->directories;
    TargetNode *const node = &gathering->tree.nodes[gathering->chosen];
    const FoldedEntry *const entry = &gathering->entries[node->entry];
    PartialFinding *const partial = &gathering->partials[node->entry];
    if (gathering->chosen == entry->head) {
        if (!partial->head)
            partial->head = NEW(Finding);
        finding_add_effect(partial->head, directories, effect);
        if (!entry->is_container)
            return;
    }
    if (!partial->members)
        partial->members = NEW(Finding);
    finding_add_cause(partial->members, directories, effect);
    if (!node->is_described)
        add_member(partial, gathering, effect);
    node->is_described = true;
}

/* The head speaks for the others, less what is true of it alone. */
static void make_container(Finding *head, PartialFinding *partial,
                           const RunDirectories *directories)
{
    Finding *const members = partial->members;
    replace_text(&head->target, take_text(&members->target));
    replace_text(&head->accept, partial->do_accepts_differ
                                    ? accept_pattern(directories, head->target, ACCEPT_TREE)
                                    : take_text(&members->accept));
    list_free(&head->from_env);
    list_add_all(&head->from_env, &members->from_env);
    replace_text(&head->action.other, NULL);
    head->action.is_directory = true;
    head->is_only_container = true;
}

static void finish_partial(const Gathering *gathering, size_t index, Findings *findings)
{
    const FoldedEntry *const entry = &gathering->entries[index];
    PartialFinding *const partial = &gathering->partials[index];
    Finding *const finding = partial->head;
    const Finding *const members = partial->members;
    if (!finding) /* the second reading failed */
        return;
    finding->action.outcome = gathering->tree.nodes[entry->head].worst.outcome;
    if (entry->is_container)
        make_container(finding, partial, gathering->query->directories);
    if (members) {
        finding->files = members->files;
        finding->directories = members->directories;
        finding->ops |= members->ops;
        list_add_all(&finding->examples, &members->examples);
        finding_add_culprits(finding, members);
    }
    APPEND(findings->items, findings->count, finding);
}

static void finish_gathering(Gathering *gathering, Findings *findings)
{
    for (size_t i = 0; i < gathering->partial_count; i++) {
        finish_partial(gathering, i, findings);
        if (gathering->partials[i].members)
            finding_free(gathering->partials[i].members);
    }
    tree_free(&gathering->tree);
    free(gathering->effect_nodes);
    free(gathering->entries);
    free(gathering->partials);
}

int findings_gather(const Inventory *inventory, const FindingsQuery *query, Findings *findings,
                    Error *error)
{
    Gathering gathering = {.query = query, .tree.directories = query->directories};
    int result = inventory_visit(inventory, SECTION_EFFECTS, count_effect, &gathering, error);
    plan_partials(&gathering, findings);
    if (result == 0 && gathering.partial_count > 0)
        result = inventory_visit_some(inventory, SECTION_EFFECTS, choose_effect, describe_effect,
                                      &gathering, error);
    finish_gathering(&gathering, findings);
    return result;
}

void findings_gather_array(const json_t *effects, const RunDirectories *directories,
                           Findings *findings)
{
    const FindingsQuery query = {.directories = directories, .most = SIZE_MAX};
    Gathering gathering = {.query = &query, .tree.directories = directories};
    for (size_t i = 0; i < json_array_size(effects); i++)
        count_effect(json_array_get(effects, i), &gathering);
    plan_partials(&gathering, findings);
    for (size_t i = 0; i < json_array_size(effects); i++)
        if (choose_effect(i, &gathering))
            describe_effect(json_array_get(effects, i), &gathering);
    finish_gathering(&gathering, findings);
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(findings->items[i]);
    free(findings->items);
    *findings = (Findings){0};
}
