#include "run/absent_sockets.h"

void absent_socket_hold(Session *session, const EffectRecord *record)
{
    AUTO_FREE char *key =
        format_text("%u %d %zu %s%s", record->command, record->op, strlen(record->target),
                    record->target, record->test.name ? record->test.name : "");
    EffectRecord *held = map_get(&session->absent_sockets, text_key(key));
    if (held) {
        held->count++;
        return;
    }
    map_put(&session->absent_sockets, text_key(key), record_clone(&effect_schema, record));
}

void absent_sockets_record(Session *session)
{
    for (const MapEntry *entry = map_first(&session->absent_sockets); entry;
         entry = map_next(entry)) {
        EffectRecord record = *(const EffectRecord *)map_value(entry);
        if (map_contains(&session->resources.addresses, text_key(record.target))) {
            record.is_escape = false;
            record.rule = "the run's own";
        }
        for (int64_t i = 0; i < record.count; i++)
            journal_add_effect(&session->journal, record);
    }
}

void absent_sockets_free(Session *session)
{
    record_map_free(&effect_schema, &session->absent_sockets);
}
