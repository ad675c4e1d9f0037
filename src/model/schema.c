#include "model/schema.h"

#include "base/list.h"
#include "base/text.h"

/* NOLINTBEGIN(misc-no-recursion): schemas nest a few levels, and no input changes them */

int64_t field_number(const Field *field, const void *record)
{
    const void *const address = field_address(field, record);
    if (field->type == FIELD_BOOLEAN)
        return *(const bool *)address;
    return field->size == sizeof(int64_t) ? *(const int64_t *)address : *(const uint32_t *)address;
}

void field_set_number(const Field *field, void *record, int64_t number)
{
    void *const address = field_address(field, record);
    if (field->type == FIELD_BOOLEAN)
        *(bool *)address = number != 0;
    else if (field->size == sizeof(int64_t))
        *(int64_t *)address = number;
    else
        *(uint32_t *)address = (uint32_t)number;
}

void field_set_choice(const Field *field, void *record, const char *name)
{
    size_t i = 0;
    while (i < field->name_count && !same_optional(field->names[i], name))
        i++;
    field_set_number(field, record, (int64_t)i);
}

RecordArray field_array(const Field *field, const void *record)
{
    RecordArray array;
    memcpy(&array, field_address(field, record), sizeof array);
    return array;
}

void *field_extend_array(const Field *field, void *record, bool is_empty)
{
    RecordArray array = field_array(field, record);
    array.items = grow_array(array.items, array.count, field->schema->size);
    void *const item = array.items + array.count * field->schema->size;
    record_init(field->schema, item);
    array.count += !is_empty;
    memcpy(field_address(field, record), &array, sizeof array);
    return item;
}

bool field_is_empty(const Field *field, const void *record)
{
    const void *const address = field_address(field, record);
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_UNKNOWN:
        return !*(char *const *)address;
    case FIELD_TEXTS:
        return ((const StringList *)address)->count == 0;
    case FIELD_RECORDS:
        return !field_array(field, record).items;
    case FIELD_RECORD:
        for (size_t i = 0; i < field->schema->count; i++)
            if (!field_is_empty(&field->schema->fields[i], address))
                return false;
        return true;
    default:
        return field_number(field, record) == field->empty;
    }
}

const Field *schema_find(const Schema *schema, const char *key, size_t *next)
{
    for (size_t tried = 0; tried < schema->count; tried++) {
        const Field *const field = &schema->fields[*next];
        *next = *next + 1 < schema->count ? *next + 1 : 0;
        if (field->key && field->key[0] == key[0] && same_text(field->key, key))
            return field;
    }
    return NULL;
}

void record_init(const Schema *schema, void *ret_record)
{
    memset(ret_record, 0, schema->size);
    for (const Field *field = schema->fields; field < schema->fields + schema->count; field++) {
        if (field->type == FIELD_RECORD)
            record_init(field->schema, field_address(field, ret_record));
        else if (field->empty != 0)
            field_set_number(field, ret_record, field->empty);
    }
}

void record_copy(const Schema *schema, const void *record, void *ret_copy)
{
    memcpy(ret_copy, record, schema->size);
    for (const Field *field = schema->fields; field < schema->fields + schema->count; field++) {
        const void *const from = field_address(field, record);
        void *const to = field_address(field, ret_copy);
        if (field->type == FIELD_TEXT || field->type == FIELD_UNKNOWN) {
            *(char **)to = copy_optional(*(char *const *)from);
        } else if (field->type == FIELD_TEXTS) {
            *(StringList *)to = (StringList){0};
            list_add_all(to, from);
        } else if (field->type == FIELD_RECORD) {
            record_copy(field->schema, from, to);
        } else if (field->type == FIELD_RECORDS && !field_is_empty(field, record)) {
            const RecordArray array = field_array(field, record);
            memset(to, 0, sizeof array);
            field_extend_array(field, ret_copy, true);
            for (size_t i = 0; i < array.count; i++)
                record_copy(field->schema, array.items + i * field->schema->size,
                            field_extend_array(field, ret_copy, false));
        }
    }
}

void record_free(const Schema *schema, void *record)
{
    for (const Field *field = schema->fields; field < schema->fields + schema->count; field++) {
        void *const address = field_address(field, record);
        if (field->type == FIELD_TEXT || field->type == FIELD_UNKNOWN) {
            free(*(char **)address);
        } else if (field->type == FIELD_TEXTS) {
            list_free(address);
        } else if (field->type == FIELD_RECORD) {
            record_free(field->schema, address);
        } else if (field->type == FIELD_RECORDS) {
            const RecordArray array = field_array(field, record);
            for (size_t i = 0; i < array.count; i++)
                record_free(field->schema, array.items + i * field->schema->size);
            free(array.items);
        }
    }
    memset(record, 0, schema->size);
}

/* NOLINTEND(misc-no-recursion) */

void *record_clone(const Schema *schema, const void *record)
{
    void *const copy = allocate_zeroed(1, schema->size);
    record_copy(schema, record, copy);
    return copy;
}

void record_destroy(const Schema *schema, void *record)
{
    if (record)
        record_free(schema, record);
    free(record);
}

void record_map_free(const Schema *schema, Map *records)
{
    for (const MapEntry *entry = map_first(records); entry; entry = map_next(entry))
        record_destroy(schema, map_value(entry));
    map_free(records, NULL);
}
