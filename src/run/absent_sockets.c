#include "run/absent_sockets.h"

typedef struct {
    EffectRecord record;
    Effect effect;
    TestName test;
    Stack stack;
    uint64_t count;
} HeldCall;

void absent_socket_hold(Session *session, const EffectRecord *record)
{
    const Effect *const effect = record->effect;
    AUTO_FREE char *key =
        format_text("%u %d %zu %s%s", record->command, effect->op, strlen(effect->target),
                    effect->target, record->test->name ? record->test->name : "");
    HeldCall *held = map_get(&session->absent_sockets, text_key(key));
    if (!held) {
        held = NEW(HeldCall);
        held->effect = (Effect){.op = effect->op,
                                .kind = effect->kind,
                                .target = copy_text(effect->target),
                                .as_written = copy_optional(effect->as_written),
                                .place = PLACE_NOWHERE};
        test_name_copy(record->test, &held->test);
        if (record->stack)
            stack_copy(record->stack, &held->stack);
        held->record = *record;
        held->record.effect = &held->effect;
        held->record.test = &held->test;
        held->record.stack = &held->stack;
        map_put(&session->absent_sockets, text_key(key), held);
    }
    held->count++;
}

void absent_sockets_record(Session *session)
{
    for (const MapEntry *entry = map_first(&session->absent_sockets); entry;
         entry = map_next(entry)) {
        HeldCall *const held = map_value(entry);
        if (map_contains(&session->resources.addresses, text_key(held->effect.target))) {
            held->record.is_escape = false;
            held->record.rule = "the run's own";
        }
        for (uint64_t i = 0; i < held->count; i++)
            journal_add_effect(session->journal, &held->record);
    }
}

static void free_held(void *value)
{
    HeldCall *const held = value;
    effect_free(&held->effect);
    test_name_free(&held->test);
    stack_free(&held->stack);
    free(held);
}

void absent_sockets_free(Session *session)
{
    map_free(&session->absent_sockets, free_held);
}
