#include "model/run.h"

const char *const section_names[SECTION_COUNT] = {"commands",  "effects", "changes", "sentinels",
                                                  "leftovers", "gaps",    "notes",   "inputs"};
const Schema *const section_schemas[SECTION_COUNT] = {
    &command_schema,  &effect_schema, &change_schema, &sentinel_schema,
    &leftover_schema, &gap_schema,    &note_schema,   &input_schema};

static void fill_if_missing(const char **text)
{
    if (!*text)
        *text = copy_text("unknown");
}

static bool advance(Cursor *cursor, AnyRecord *ret_record)
{
    Run *const run = cursor->run;
    cursor->is_over = cursor->is_over || run->has_failed || !run->source->next(cursor, ret_record);
    cursor->position += !cursor->is_over;
    return !cursor->is_over;
}

static const EffectRecord *next_effect(Cursor *cursor)
{
    Run *const run = cursor->run;
    EscapeIndex *const escapes = &run->escapes;
    const size_t index = cursor->position;
    EffectRecord *const read = &cursor->record.effect;
    EffectRecord *effect = map_get(&escapes->cached, NUMBER_KEY(index));
    const bool was_over = cursor->is_over;
    if (!advance(cursor, effect ? NULL : &cursor->record)) {
        escapes->is_complete |= !was_over && index == escapes->count;
        return NULL;
    }
    if (index == escapes->count && !escapes->is_complete)
        APPEND(escapes->is_escape, escapes->count, effect || read->is_escape);
    if (read->is_escape && escapes->caches && map_count(&escapes->cached) < MOST_CACHED_ESCAPES) {
        effect = NEW(EffectRecord);
        *effect = *read;
        *read = (EffectRecord){0};
        map_put(&escapes->cached, NUMBER_KEY(index), effect);
    }
    effect = effect ? effect : read;
    fill_if_missing(&effect->target);
    if (index < run->effect_count)
        effect->is_known = run->is_known[index];
    return effect;
}

const void *cursor_next(Cursor *cursor)
{
    AnyRecord *const record = &cursor->record;
    record_free(section_schemas[cursor->section], record);
    if (cursor->section == SECTION_EFFECTS)
        return next_effect(cursor);
    if (!advance(cursor, record))
        return NULL;
    if (cursor->section == SECTION_CHANGES)
        fill_if_missing(&record->change.path);
    else if (cursor->section == SECTION_LEFTOVERS)
        fill_if_missing(&record->leftover.target);
    else if (cursor->section == SECTION_INPUTS)
        fill_if_missing(&record->input.target);
    return record;
}

const void *cursor_skip_to(Cursor *cursor, size_t index)
{
    while (cursor->position < index && advance(cursor, NULL))
        continue;
    return cursor_next(cursor);
}

const EffectRecord *cursor_next_escape(Cursor *cursor)
{
    const EscapeIndex *const escapes = &cursor->run->escapes;
    size_t index = cursor->position;
    while (index < escapes->count && !escapes->is_escape[index])
        index++;
    if (index >= escapes->count && escapes->is_complete)
        return NULL;
    cursor->wants_only_escapes = true;
    const EffectRecord *effect = cursor_skip_to(cursor, index);
    while (effect && !effect->is_escape)
        effect = cursor_next(cursor);
    return effect;
}

void cursor_close(Cursor *cursor)
{
    record_free(section_schemas[cursor->section], &cursor->record);
    if (cursor->state)
        cursor->run->source->end(cursor);
    free(cursor->state);
    cursor->state = NULL;
}

size_t run_count(Run *run, Section section)
{
    if (section == SECTION_EFFECTS && run->escapes.is_complete)
        return run->escapes.count;
    AUTO_CURSOR Cursor cursor = {.run = run, .section = section};
    cursor_skip_to(&cursor, SIZE_MAX);
    return cursor.position;
}

bool run_has_started(Run *run)
{
    FOR_EACH (CommandRecord, command, run)
        if (command->outcome == COMMAND_RAN)
            return true;
    return false;
}

int run_check(const Run *run, Error *error)
{
    if (run->has_failed)
        *error = run->failure;
    return run->has_failed ? -1 : 0;
}

void run_close(Run *run)
{
    record_map_free(&effect_schema, &run->escapes.cached);
    free(run->escapes.is_escape);
    if (run->source && run->source->close)
        run->source->close(run);
    record_free(&head_schema, &run->head);
    free(run->is_known);
    *run = (Run){0};
}
