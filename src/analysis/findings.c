/* The escapes are read twice: to count and fold them all, and then to describe the worst. */
#include "analysis/findings.h"

#include "analysis/fold.h"
#include "base/pathname.h"
#include "base/text.h"

#include <sys/param.h>

static void add_culprit(Finding *finding, const EffectRecord *effect)
{
    for (size_t i = 0; i < finding->culprit_count; i++)
        if (finding->culprits[i].command == effect->command &&
            same_optional(finding->culprits[i].test.name, effect->test.name))
            return;
    if (finding->culprit_count == MOST_CULPRITS) {
        finding->has_more_culprits = true;
        return;
    }
    APPEND(finding->culprits, finding->culprit_count, *effect);
    record_copy(&effect_schema, effect, &finding->culprits[finding->culprit_count - 1]);
}

void finding_add_culprits(Finding *to, const Finding *from)
{
    for (size_t i = 0; i < from->culprit_count; i++)
        add_culprit(to, &from->culprits[i]);
    to->has_more_culprits = to->has_more_culprits || from->has_more_culprits;
}

static void forget_culprits(Finding *finding)
{
    while (finding->culprit_count > 0)
        record_free(&effect_schema, &finding->culprits[--finding->culprit_count]);
    free(finding->culprits);
}

static void put_culprit_first(Finding *finding, const EffectRecord *effect)
{
    Finding earlier = *finding;
    finding->culprits = NULL;
    finding->culprit_count = 0;
    add_culprit(finding, effect);
    finding_add_culprits(finding, &earlier);
    forget_culprits(&earlier);
}

/* Takes in only the op and the culprit, of an escape that is folded into it. */
static void finding_add_cause(Finding *finding, const EffectRecord *effect)
{
    finding->ops |= 1U << effect->op;
    add_culprit(finding, effect);
}

/* Takes in an escape of the finding's own target. A zeroed Finding gets its target that way. */
static void finding_add_effect(Finding *finding, const EffectRecord *effect)
{
    if (!finding->target) {
        finding->target = copy_text(effect->target);
        list_add_all(&finding->from_env, &effect->from_env);
    }
    if (!finding->denial)
        finding->denial = copy_optional(denial_of(effect));

    finding->was_removed =
        effect->is_made_by_run && (effect->op == OP_DELETE || effect->op == OP_RMDIR);
    finding_add_cause(finding, effect);
    const int order = severity_compare(severity_of(effect), severity_of(&finding->culprits[0]));
    if (order < 0) {
        put_culprit_first(finding, effect);
        details_free(&finding->details);
    }
    if (order <= 0)
        details_add(&finding->details, effect->detail);
}

size_t finding_weight(const Finding *finding)
{
    return finding->files + finding->directories + !finding->is_only_container;
}

void finding_free(Finding *finding)
{
    forget_culprits(finding);
    details_free(&finding->details);
    list_free(&finding->from_env);
    list_free(&finding->examples);
    free(finding->target);
    list_free(&finding->accepts);
    free(finding->denial);
    free(finding->net_change);
    free(finding);
}

enum {
    MOST_EXAMPLES = 3
};

/* An entry that is being described. */
typedef struct {
    Finding *head;
    Finding *members; /* their sum, or NULL. A container's head is one of them */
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

static void count_escape(Gathering *gathering, const EffectRecord *effect, size_t index)
{
    while (gathering->effect_count < index)
        APPEND(gathering->effect_nodes, gathering->effect_count, NO_NODE);
    const Excuse excuse = gathering->query->excuse;
    const bool counts =
        !effect->is_known && !(excuse.excuses && excuse.excuses(effect, excuse.context));
    const NodeId id = counts ? tree_add(&gathering->tree, effect) : NO_NODE;
    APPEND(gathering->effect_nodes, gathering->effect_count, id);
}

static void plan_partials(Gathering *gathering, Findings *findings)
{
    TargetTree *const tree = &gathering->tree;
    tree_close(tree);
    gathering->entries = fold_tree(tree, &findings->total);

    for (size_t i = 0; i < findings->total; i++)
        findings->outcomes |= 1U << tree->nodes[gathering->entries[i].head].worst.outcome;
    gathering->partial_count = MIN(findings->total, gathering->query->most);
    gathering->partials = allocate_zeroed(gathering->partial_count, sizeof(PartialFinding));
}

/* A container keeps only what holds for all of the files that lie side by side in it. */
static void narrow_container(Finding *container, const EffectRecord *member)
{
    if (!container->target) {
        container->target = path_parent(member->target);
        list_add_all(&container->from_env, &member->from_env);
    }
    while (!path_strictly_below(member->target, container->target) && path_climb(container->target))
        continue;
    for (size_t i = container->from_env.count; i > 0; i--)
        if (!list_contains(&member->from_env, container->from_env.items[i - 1]))
            list_remove(&container->from_env, i - 1);
}

static void add_member(PartialFinding *partial, const Gathering *gathering,
                       const EffectRecord *effect)
{
    const TargetNode *const node = &gathering->tree.nodes[gathering->chosen];
    const FoldedEntry *const entry = &gathering->entries[node->entry];
    Finding *const members = partial->members;
    members->files += !node->worst.is_directory;
    members->directories += node->worst.is_directory;
    if (node->top != (entry->is_container ? NO_NODE : entry->head))
        return;
    if (members->examples.count < MOST_EXAMPLES)
        list_add_owned(&members->examples, copy_text(effect->target));
    if (entry->is_container)
        narrow_container(members, effect);
}

static void add_accept(Finding *finding, SuggestedRules *suggested, const EffectRecord *effect)
{
    if (!suggested || finding->has_more_accepts)
        return;
    AUTO_FREE char *pattern = suggested_rule(suggested, effect).pattern;
    finding->lacks_accept |= !pattern;
    AUTO_FREE char *line = pattern ? format_text("%s %s", suggested_option(effect), pattern) : NULL;
    if (!line || list_contains(&finding->accepts, line))
        return;
    finding->has_more_accepts = finding->accepts.count == MOST_ACCEPT_LINES;
    if (!finding->has_more_accepts)
        list_add(&finding->accepts, line);
}

static void add_to_entry(const Gathering *gathering, const EffectRecord *effect)
{
    TargetNode *const node = &gathering->tree.nodes[gathering->chosen];
    const FoldedEntry *const entry = &gathering->entries[node->entry];
    PartialFinding *const partial = &gathering->partials[node->entry];
    if (!partial->head)
        partial->head = NEW(Finding);
    SuggestedRules *const suggested = gathering->query->suggested;
    const bool may_need_two_lines = suggested && suggested->run->head.is_hermetic;
    if (!node->is_described || gathering->chosen == entry->head || may_need_two_lines)
        add_accept(partial->head, suggested, effect);
    if (gathering->chosen == entry->head) {
        finding_add_effect(partial->head, effect);
        if (!entry->is_container)
            return;
    }
    if (!partial->members)
        partial->members = NEW(Finding);
    finding_add_cause(partial->members, effect);
    if (!node->is_described)
        add_member(partial, gathering, effect);
    node->is_described = true;
}

/* The head speaks for the others, less what is true of it alone. */
static void make_container(Finding *head, Finding *members)
{
    replace_text(&head->target, take_text(&members->target));
    list_free(&head->from_env);
    list_add_all(&head->from_env, &members->from_env);
    replace_text((char **)&head->culprits[0].other, NULL);
    head->is_only_container = true;
}

static void finish_partial(const Gathering *gathering, size_t index, Findings *findings)
{
    const FoldedEntry *const entry = &gathering->entries[index];
    PartialFinding *const partial = &gathering->partials[index];
    Finding *const finding = partial->head;
    const Finding *const members = partial->members;
    if (!finding || !finding->target) { /* the second reading failed */
        if (finding)
            finding_free(finding);
        return;
    }
    finding->culprits[0].outcome = gathering->tree.nodes[entry->head].worst.outcome;
    if (entry->is_container)
        make_container(finding, partial->members);
    if (members) {
        finding->files = members->files;
        finding->directories = members->directories;
        finding->ops |= members->ops;
        list_add_all(&finding->examples, &members->examples);
        finding_add_culprits(finding, members);
    }
    APPEND(findings->items, findings->count, finding);
}

static void drop_repeated_accepts(const Findings *findings)
{
    Tally seen = {0};
    for (size_t i = 0; i < findings->count; i++) {
        StringList *const accepts = &findings->items[i]->accepts;
        for (size_t at = accepts->count; at > 0; at--)
            if (!tally_add(&seen, text_key(accepts->items[at - 1])))
                list_remove(accepts, at - 1);
    }
    tally_free(&seen);
}

static void finish_gathering(Gathering *gathering, Findings *findings)
{
    for (size_t i = 0; i < gathering->partial_count; i++) {
        finish_partial(gathering, i, findings);
        if (gathering->partials[i].members)
            finding_free(gathering->partials[i].members);
    }
    drop_repeated_accepts(findings);
    tree_free(&gathering->tree);
    free(gathering->effect_nodes);
    free(gathering->entries);
    free(gathering->partials);
}

void findings_gather(Run *run, const FindingsQuery *query, Findings *ret_findings)
{
    Gathering gathering = {.query = query, .tree.directories = query->directories};
    *ret_findings = (Findings){0};
    FOR_EACH_ESCAPE (effect, run)
        count_escape(&gathering, effect, effect_cursor.position - 1);
    plan_partials(&gathering, ret_findings);

    AUTO_CURSOR Cursor cursor = {.run = run, .section = SECTION_EFFECTS};
    for (size_t i = 0; i < gathering.effect_count; i++) {
        const NodeId id = gathering.chosen = gathering.effect_nodes[i];
        const bool is_shown =
            id != NO_NODE && gathering.tree.nodes[id].entry < gathering.partial_count;
        const EffectRecord *const effect = is_shown ? cursor_skip_to(&cursor, i) : NULL;
        if (effect)
            add_to_entry(&gathering, effect);
    }
    finish_gathering(&gathering, ret_findings);
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(findings->items[i]);
    free(findings->items);
    *findings = (Findings){0};
}
