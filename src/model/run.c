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

const void *cursor_next(Cursor *cursor)
{
    AnyRecord *const record = &cursor->record;
    record_free(section_schemas[cursor->section], record);
    if (!advance(cursor, record))
        return NULL;

    const Run *const run = cursor->run;
    if (cursor->section == SECTION_EFFECTS && cursor->position <= run->effect_count)
        record->effect.is_known = run->is_known[cursor->position - 1];
    if (cursor->section == SECTION_EFFECTS)
        fill_if_missing(&record->effect.target);
    else if (cursor->section == SECTION_CHANGES)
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
    if (run->source && run->source->close)
        run->source->close(run);
    record_free(&head_schema, &run->head);
    free(run->is_known);
    *run = (Run){0};
}
