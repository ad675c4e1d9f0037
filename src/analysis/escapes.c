#include "analysis/escapes.h"

#include <sys/param.h>

/* All pids have one identity, but a detail is about one of them. */
static char *details_key(const char *identity, const EffectRecord *effect)
{
    return format_text("%s\n%s", identity, effect->target);
}

static void add_detail(RunEscapes *escapes, const char *identity, const EffectRecord *effect)
{
    AUTO_FREE char *key = details_key(identity, effect);
    details_add(map_get_or_add(&escapes->details, text_key(key), sizeof(Details)), effect->detail);
}

/* Shards can have had different baselines. What is new in any of them is new, and counts once. */
static void tell_by(RunEscapes *escapes, const EffectRecord *effect, size_t index, uint32_t *first)
{
    if (index != *first) {
        if (effect->is_known || escapes->ranks[*first] < FIRST_KNOWN_RANK)
            return;
        escapes->ranks[*first] = RANK_COUNT;
        escapes->known_count--;
        *first = (uint32_t)index;
    }
    escapes->ranks[index] = (Rank)(harm_of(effect) + (effect->is_known ? FIRST_KNOWN_RANK : 0));
    ++*(effect->is_known ? &escapes->known_count : &escapes->new_count);
}

void run_escapes_load(Run *run, Excuse excuse, RunEscapes *ret_escapes)
{
    *ret_escapes = (RunEscapes){.run = run};
    const Identities *const identities = &ret_escapes->identities;
    identities_load_for_escapes(run, &ret_escapes->identities);
    const size_t count = run_count(run, SECTION_EFFECTS);
    ret_escapes->ranks = memset(allocate_zeroed(count + 1, sizeof(Rank)), RANK_COUNT, count);

    Tally seen = {0};
    /* For each identity, the effect that tells it. */
    AUTO_FREE uint32_t *firsts = allocate_zeroed(count + 1, sizeof *firsts);
    FOR_EACH_ESCAPE (effect, run) {
        if (excuse.excuses && excuse.excuses(effect, excuse.context))
            continue;
        AUTO_FREE char *identity = identity_of_effect(identities, effect);
        const size_t index = effect_cursor.position - 1;
        const size_t place = tally_place(&seen, text_key(identity));
        if (tally_count_at(&seen, place) == 1)
            firsts[place] = (uint32_t)index;
        tell_by(ret_escapes, effect, index, &firsts[place]);
        if (effect->detail)
            add_detail(ret_escapes, identity, effect);
        ret_escapes->is_any_known_blocked |= effect->is_known && effect->outcome == OUTCOME_BLOCKED;
    }
    tally_free(&seen);
}

const EffectRecord *next_of_rank(Cursor *cursor, const RunEscapes *escapes, Rank rank)
{
    const Rank *const next = memchr(escapes->ranks + cursor->position, rank,
                                    run_count(escapes->run, SECTION_EFFECTS) - cursor->position);
    return next ? cursor_skip_to(cursor, (size_t)(next - escapes->ranks)) : NULL;
}

const Details *escape_details(const RunEscapes *escapes, const EffectRecord *effect)
{
    static const Details none;
    if (map_count(&escapes->details) == 0)
        return &none;
    AUTO_FREE char *identity = identity_of_effect(&escapes->identities, effect);
    AUTO_FREE char *key = details_key(identity, effect);
    const Details *const details = map_get(&escapes->details, text_key(key));
    return details ? details : &none;
}

static void free_details(void *details)
{
    details_free(details);
    free(details);
}

void run_escapes_free(RunEscapes *escapes)
{
    identities_free(&escapes->identities);
    map_free(&escapes->details, free_details);
    free(escapes->ranks);
}

void run_settle_verdict(Run *run)
{
    AUTO_RUN_ESCAPES RunEscapes escapes;
    run_escapes_load(run, (Excuse){0}, &escapes);
    RunHead *const head = &run->head;
    head->escape_count = (int64_t)escapes.new_count;
    if (escapes.new_count > 0)
        head->verdict = MAX(head->verdict, VERDICT_ESCAPED);
    else if (run_count(run, SECTION_GAPS) > 0)
        head->verdict = MAX(head->verdict, VERDICT_INCOMPLETE);
}
