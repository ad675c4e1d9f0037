#include "analysis/finding.h"

#include "analysis/accept.h"
#include "base/text.h"
#include "store/json_read.h"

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

void finding_add_effect(Finding *finding, const RunDirectories *directories,
                        const EffectRecord *effect)
{
    if (!finding->target) {
        finding->target = copy_text(effect->target);
        finding->accept = accept_pattern(directories, effect->target, accept_shape_of(effect));
        list_add_all(&finding->from_env, &effect->from_env);
    }
    if (!finding->denial)
        finding->denial = copy_optional(denial_of(effect));

    finding_add_cause(finding, effect);
    const int order = severity_compare(severity_of(effect), severity_of(&finding->culprits[0]));
    if (order < 0) {
        put_culprit_first(finding, effect);
        details_free(&finding->details);
    }
    if (order <= 0)
        details_add(&finding->details, effect->detail);
}

void finding_add_cause(Finding *finding, const EffectRecord *effect)
{
    finding->ops |= 1U << effect->op;
    add_culprit(finding, effect);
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
    free(finding->accept);
    free(finding->denial);
    free(finding->net_change);
    free(finding);
}
