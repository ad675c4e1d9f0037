/* The escapes are read twice: to count and fold them all, and then to describe the worst. */
#include "report/gather.h"

#include "base/pathname.h"
#include "base/text.h"
#include "inventory/field.h"
#include "report/accept.h"
#include "report/fold.h"

#include <sys/param.h>

enum {
    MOST_EXAMPLES = 3
};

/* An entry that is being described. */
typedef struct {
    Finding *head;
    Finding *members; /* their sum, or NULL. A container's head is one of them */
    bool do_accepts_differ;
} Sketch;

typedef struct {
    const FindingsQuery *query;
    Census census;
    NodeId *effect_nodes; /* NO_NODE for an effect that is left out */
    size_t effect_count;
    FoldedEntry *entries;
    Sketch *sketches; /* for the first of them */
    size_t sketch_count;
    NodeId chosen;
} Gathering;

static void count_effect(const json_t *effect, void *context)
{
    Gathering *const gathering = context;
    const FindingsQuery *const query = gathering->query;
    const bool counts = field_is_true(effect, "escape") && !field_is_true(effect, "known") &&
                        !(query->excuses && query->excuses(effect, query->context));
    const NodeId id = counts ? census_add(&gathering->census, effect) : NO_NODE;
    APPEND(gathering->effect_nodes, gathering->effect_count, id);
}

static void plan_sketches(Gathering *gathering, Findings *findings)
{
    Census *const census = &gathering->census;
    census_close(census);
    gathering->entries = fold_census(census, &findings->total);
    findings->target_count = census->target_count;
    for (size_t i = 0; i < findings->total; i++)
        findings->outcomes |= 1U << census->nodes[gathering->entries[i].head].worst.outcome;
    gathering->sketch_count = MIN(findings->total, gathering->query->most);
    gathering->sketches = allocate_zeroed(gathering->sketch_count, sizeof(Sketch));
}

static bool choose_effect(size_t index, void *context)
{
    Gathering *const gathering = context;
    const NodeId id = index < gathering->effect_count ? gathering->effect_nodes[index] : NO_NODE;
    gathering->chosen = id;
    return id != NO_NODE && gathering->census.nodes[id].entry < gathering->sketch_count;
}

/* A container keeps only what holds for all of the files that lie side by side in it. */
static void narrow_container(Sketch *sketch, const Landmarks *landmarks, const json_t *effect)
{
    Finding *const container = sketch->members;
    Finding *const member = NEW(Finding);
    finding_add_effect(member, landmarks, effect);
    if (!container->target) {
        container->target = path_parent(member->target);
        container->accept = copy_optional(member->accept);
        list_add_all(&container->from_env, &member->from_env);
    }
    while (!path_strictly_below(member->target, container->target) && path_climb(container->target))
        continue;
    sketch->do_accepts_differ |= !same_optional(container->accept, member->accept);
    for (size_t i = container->from_env.count; i > 0; i--)
        if (!list_contains(&member->from_env, container->from_env.items[i - 1]))
            list_remove(&container->from_env, i - 1);
    finding_free(member);
}

static void add_member(Sketch *sketch, const Gathering *gathering, const json_t *effect)
{
    const CensusNode *const node = &gathering->census.nodes[gathering->chosen];
    const FoldedEntry *const entry = &gathering->entries[node->entry];
    Finding *const members = sketch->members;
    members->files += !node->worst.is_directory;
    members->directories += node->worst.is_directory;
    if (node->top != (entry->is_container ? NO_NODE : entry->head))
        return;
    if (members->examples.count < MOST_EXAMPLES)
        list_add_owned(&members->examples, read_target(effect));
    if (entry->is_container)
        narrow_container(sketch, gathering->query->landmarks, effect);
}

static void describe_effect(const json_t *effect, void *context)
{
    const Gathering *const gathering = context;
    const Landmarks *const landmarks = gathering->query->landmarks;
    CensusNode *const node = &gathering->census.nodes[gathering->chosen];
    const FoldedEntry *const entry = &gathering->entries[node->entry];
    Sketch *const sketch = &gathering->sketches[node->entry];
    if (gathering->chosen == entry->head) {
        if (!sketch->head)
            sketch->head = NEW(Finding);
        finding_add_effect(sketch->head, landmarks, effect);
        if (!entry->is_container)
            return;
    }
    if (!sketch->members)
        sketch->members = NEW(Finding);
    finding_add_cause(sketch->members, landmarks, effect);
    if (!node->is_described)
        add_member(sketch, gathering, effect);
    node->is_described = true;
}

/* The head speaks for the others, less what is true of it alone. */
static void make_container(Finding *head, Sketch *sketch, const Landmarks *landmarks)
{
    Finding *const members = sketch->members;
    replace_text(&head->target, take_text(&members->target));
    replace_text(&head->accept, sketch->do_accepts_differ
                                    ? accept_pattern(landmarks, head->target, ACCEPT_TREE)
                                    : take_text(&members->accept));
    list_free(&head->from_env);
    list_add_all(&head->from_env, &members->from_env);
    replace_text(&head->action.other, NULL);
    head->action.is_directory = true;
    head->is_only_container = true;
}

static void finish_sketch(const Gathering *gathering, size_t index, Findings *findings)
{
    const FoldedEntry *const entry = &gathering->entries[index];
    Sketch *const sketch = &gathering->sketches[index];
    Finding *const finding = sketch->head;
    const Finding *const members = sketch->members;
    if (!finding) /* the second reading failed */
        return;
    finding->action.outcome = gathering->census.nodes[entry->head].worst.outcome;
    if (entry->is_container)
        make_container(finding, sketch, gathering->query->landmarks);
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
    for (size_t i = 0; i < gathering->sketch_count; i++) {
        finish_sketch(gathering, i, findings);
        if (gathering->sketches[i].members)
            finding_free(gathering->sketches[i].members);
    }
    census_free(&gathering->census);
    free(gathering->effect_nodes);
    free(gathering->entries);
    free(gathering->sketches);
}

int findings_gather(const Inventory *inventory, const FindingsQuery *query, Findings *findings,
                    Error *error)
{
    Gathering gathering = {.query = query, .census.landmarks = query->landmarks};
    int result = inventory_visit(inventory, SECTION_EFFECTS, count_effect, &gathering, error);
    plan_sketches(&gathering, findings);
    if (result == 0 && gathering.sketch_count > 0)
        result = inventory_visit_some(inventory, SECTION_EFFECTS, choose_effect, describe_effect,
                                      &gathering, error);
    finish_gathering(&gathering, findings);
    return result;
}

void findings_gather_array(const json_t *effects, const Landmarks *landmarks, Findings *findings)
{
    const FindingsQuery query = {.landmarks = landmarks, .most = SIZE_MAX};
    Gathering gathering = {.query = &query, .census.landmarks = landmarks};
    for (size_t i = 0; i < json_array_size(effects); i++)
        count_effect(json_array_get(effects, i), &gathering);
    plan_sketches(&gathering, findings);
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
