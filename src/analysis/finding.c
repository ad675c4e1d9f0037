#include "analysis/finding.h"

#include "analysis/accept.h"
#include "base/text.h"
#include "store/field.h"

static void add_culprit(Finding *finding, const Culprit *culprit)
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

void finding_add_culprits(Finding *to, const Finding *from)
{
    for (size_t i = 0; i < from->culprit_count; i++)
        add_culprit(to, &from->culprits[i]);
    to->has_more_culprits = to->has_more_culprits || from->has_more_culprits;
}

static void forget_culprits(Finding *finding)
{
    while (finding->culprit_count > 0)
        culprit_free(&finding->culprits[--finding->culprit_count]);
}

static void begin_finding(Finding *finding, const RunDirectories *directories, const json_t *effect)
{
    finding->target = read_target(effect);
    action_read(effect, &finding->action);
    finding->accept =
        accept_pattern(directories, finding->target, accept_shape_of(effect, &finding->action));
    field_list(effect, "from_env", &finding->from_env);
}

/* The first culprit is always the one behind the worst action. */
static void take_worse_action(Finding *finding, Action action, const Culprit *culprit)
{
    action_free(&finding->action);
    finding->action = action;
    Finding earlier = *finding;
    finding->culprit_count = 0;
    add_culprit(finding, culprit);
    finding_add_culprits(finding, &earlier);
    forget_culprits(&earlier);
}

void finding_add_effect(Finding *finding, const RunDirectories *directories, const json_t *effect)
{
    if (!finding->target)
        begin_finding(finding, directories, effect);
    if (!finding->denial)
        finding->denial = read_denial(effect);

    Culprit culprit;
    culprit_read(effect, directories, &culprit);
    Action action;
    action_read(effect, &action);
    finding->ops |= 1U << action.op;
    const int order = severity_compare(action_severity(&action), action_severity(&finding->action));
    if (order == 0)
        action_add_detail(&finding->action, effect);
    if (order < 0) {
        take_worse_action(finding, action, &culprit);
    } else {
        add_culprit(finding, &culprit);
        action_free(&action);
    }
    culprit_free(&culprit);
}

void finding_add_cause(Finding *finding, const RunDirectories *directories, const json_t *effect)
{
    finding->ops |= 1U << read_op(effect);
    if (finding->has_more_culprits)
        return;
    Culprit culprit;
    culprit_read(effect, directories, &culprit);
    add_culprit(finding, &culprit);
    culprit_free(&culprit);
}

size_t finding_weight(const Finding *finding)
{
    return finding->files + finding->directories + !finding->is_only_container;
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
