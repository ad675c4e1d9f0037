#include "store/known.h"

struct Suspect {
    size_t index;
    const char *op;
    bool appends;
    char *test;
    char *target;
    bool is_known;
};

void known_add_escape(Known *known, size_t index, const EscapeFacts *facts)
{
    APPEND(known->suspects, known->count,
           (Suspect){.index = index,
                     .op = facts->op,
                     .appends = facts->appends,
                     .test = copy_optional(facts->test),
                     .target = copy_text(facts->target)});
}

bool known_settle(Known *known)
{
    AUTO_BASELINE Baseline seen = {0};
    bool has_all = true;
    for (size_t i = 0; i < known->count; i++) {
        Suspect *const suspect = &known->suspects[i];
        const EscapeFacts facts = {suspect->op, suspect->appends, suspect->test, suspect->target};
        AUTO_FREE char *identity = identity_of_escape(&known->identities, &facts);
        suspect->is_known = map_contains(&known->baseline->escapes, text_key(identity));
        if (suspect->is_known)
            baseline_add(&seen, &known->identities, &facts);
        has_all = has_all && suspect->is_known;
        known->would_tighten |= suspect->is_known && identity_is_loose(&known->identities, &facts);
    }
    baseline_add_difference(&known->gone, known->baseline, &seen);
    return has_all;
}

static int compare_index(const void *key, const void *item)
{
    const size_t wanted = *(const size_t *)key;
    const size_t index = ((const Suspect *)item)->index;
    return (wanted > index) - (wanted < index);
}

bool known_has(const Known *known, size_t index)
{
    if (known->count == 0)
        return false;
    const Suspect *const suspect =
        bsearch(&index, known->suspects, known->count, sizeof(Suspect), compare_index);
    return suspect && suspect->is_known;
}

void known_free(Known *known)
{
    for (size_t i = 0; i < known->count; i++) {
        free(known->suspects[i].test);
        free(known->suspects[i].target);
    }
    free(known->suspects);
    identities_free(&known->identities);
    baseline_free(&known->gone);
}
