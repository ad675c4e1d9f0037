#include "report/finding.h"

#include "base/text.h"
#include "inventory/field.h"
#include "report/accept.h"

typedef struct {
    const Landmarks *landmarks;
    Findings *findings;
    Map by_target;
} Gathering;

void finding_add_culprit(Finding *finding, const Culprit *culprit)
{
    for (size_t i = 0; i < finding->culprit_count; i++)
        if (finding->culprits[i].command == culprit->command &&
            same_optional(finding->culprits[i].test, culprit->test))
            return;
    if (finding->culprit_count == MOST_CULPRITS)
        finding->has_more_culprits = true;
    else
        culprit_copy(culprit, &finding->culprits[finding->culprit_count++]);
}

static void forget_culprits(Finding *finding)
{
    while (finding->culprit_count > 0)
        culprit_free(&finding->culprits[--finding->culprit_count]);
}

static Finding *begin_finding(Gathering *gathering, const json_t *effect, const char *target)
{
    Finding *const finding = NEW(Finding);
    finding->target = copy_text(target);
    finding->order = gathering->findings->count;
    action_read(effect, &finding->action);
    finding->accept =
        accept_pattern(gathering->landmarks, target, accept_shape_of(effect, &finding->action));
    field_list(effect, "from_env", &finding->from_env);
    map_put(&gathering->by_target, text_key(target), finding);
    APPEND(gathering->findings->items, gathering->findings->count, finding);
    return finding;
}

/* The first culprit is always the one behind the worst action. */
static void take_worse_action(Finding *finding, Action action, const Culprit *culprit)
{
    action_free(&finding->action);
    finding->action = action;
    Finding earlier = *finding;
    finding->culprit_count = 0;
    finding_add_culprit(finding, culprit);
    for (size_t i = 0; i < earlier.culprit_count; i++)
        finding_add_culprit(finding, &earlier.culprits[i]);
    forget_culprits(&earlier);
}

static void gather_effect(const json_t *effect, void *context)
{
    if (!field_is_true(effect, "escape") || field_is_true(effect, "known"))
        return;
    Gathering *const gathering = context;
    AUTO_FREE char *target = field_bytes(effect, "target");
    if (!target)
        target = copy_text("unknown");
    Finding *finding = map_get(&gathering->by_target, text_key(target));
    if (!finding)
        finding = begin_finding(gathering, effect, target);
    if (!finding->denial && field_is_true(effect, "denied"))
        finding->denial = field_bytes(effect, "rule");

    Culprit culprit;
    culprit_read(effect, gathering->landmarks, &culprit);
    Action action;
    action_read(effect, &action);
    finding->ops |= 1U << action.op;
    if (action_compare(&action, &finding->action) < 0) {
        take_worse_action(finding, action, &culprit);
    } else {
        finding_add_culprit(finding, &culprit);
        action_free(&action);
    }
    culprit_free(&culprit);
}

int findings_gather(const Inventory *inventory, const Landmarks *landmarks, Findings *findings,
                    Error *error)
{
    Gathering gathering = {.landmarks = landmarks, .findings = findings};
    const int result =
        inventory_visit(inventory, SECTION_EFFECTS, gather_effect, &gathering, error);
    map_free(&gathering.by_target, NULL);
    return result;
}

void findings_gather_array(const json_t *effects, const Landmarks *landmarks, Findings *findings)
{
    Gathering gathering = {.landmarks = landmarks, .findings = findings};
    for (size_t i = 0; i < json_array_size(effects); i++)
        gather_effect(json_array_get(effects, i), &gathering);
    map_free(&gathering.by_target, NULL);
}

size_t finding_weight(const Finding *finding)
{
    return finding->files + finding->directories + !finding->is_only_container;
}

static int compare_findings(const void *left_item, const void *right_item)
{
    const Finding *const left = *(Finding *const *)left_item;
    const Finding *const right = *(Finding *const *)right_item;
    const int by_action = action_compare(&left->action, &right->action);
    if (by_action != 0)
        return by_action;
    if (finding_weight(left) != finding_weight(right))
        return finding_weight(left) > finding_weight(right) ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

void findings_sort(Findings *findings)
{
    if (findings->count > 1)
        qsort(findings->items, findings->count, sizeof(Finding *), compare_findings);
}

void finding_free(Finding *finding)
{
    forget_culprits(finding);
    action_free(&finding->action);
    list_free(&finding->from_env);
    list_free(&finding->examples);
    free(finding->target);
    free(finding->accept);
    free(finding->denial);
    free(finding->net_change);
    free(finding);
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(findings->items[i]);
    free(findings->items);
    *findings = (Findings){0};
}
