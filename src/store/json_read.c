#include "store/json_read.h"

#include "base/buffer.h"
#include "base/text.h"

#include <nettle/base64.h>
#include <stdio.h>
#include <string.h>

const char *member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const json_t *base64_sibling(const json_t *object, const char *key)
{
    char name[64];
    memcpy(mempcpy(name, key, strnlen(key, sizeof name - sizeof "_base64")), "_base64",
           sizeof "_base64");
    return json_object_get(object, name);
}

static char *exact_bytes(const json_t *text, const json_t *encoded)
{
    if (json_is_string(encoded)) {
        const size_t length = json_string_length(encoded);
        size_t size = BASE64_DECODE_LENGTH(length);
        AUTO_FREE char *bytes = allocate_zeroed(size + 1, 1);
        struct base64_decode_ctx decoder;
        base64_decode_init(&decoder);
        if (base64_decode_update(&decoder, &size, (uint8_t *)bytes, length,
                                 json_string_value(encoded)) &&
            base64_decode_final(&decoder))
            return take_text(&bytes);
    }
    return copy_optional(json_string_value(text));
}

char *member_bytes(const json_t *object, const char *key)
{
    return exact_bytes(json_object_get(object, key), base64_sibling(object, key));
}

void member_list(const json_t *object, const char *key, StringList *list)
{
    const json_t *const texts = json_object_get(object, key);
    const json_t *const encoded = base64_sibling(object, key);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        char *const bytes = exact_bytes(json_array_get(texts, i), json_array_get(encoded, i));
        if (bytes)
            list_add_owned(list, bytes);
    }
}

int64_t member_integer(const json_t *object, const char *key, int64_t fallback)
{
    const json_t *const value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

/* As from json_emit.h, nothing in it is a terminal sequence or a CI system's command. */
static char *dump_members(const json_t *object)
{
    AUTO_FREE char *text = allocated(json_dumps(
        object, JSON_EMBED | JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)));
    Buffer inert = {0};
    const char *rest = text;
    for (const char *mark; (mark = strstr(rest, "##")); rest = mark + 1) {
        buffer_append(&inert, rest, (size_t)(mark - rest));
        buffer_append_text(&inert, "\\u0023");
    }
    buffer_append_text(&inert, rest);
    return buffer_take(&inert);
}

/* NOLINTBEGIN(misc-no-recursion): schemas nest a few levels, and no input changes them */

/* `object` holds the value. Returns false for a choice that only a later release knows. */
static bool read_field(const Field *field, const json_t *object, const json_t *value, void *record)
{
    static const double most_seconds = 1e11;
    void *const address = field_address(field, record);
    const double seconds = json_number_value(value);
    if (field->type == FIELD_TEXT && json_is_string(value)) {
        *(char **)address = member_bytes(object, field->key);
    } else if (field->type == FIELD_TEXTS && json_array_size(value) > 0) {
        member_list(object, field->key, address);
    } else if (field->type == FIELD_INTEGER && json_is_integer(value)) {
        field_set_number(field, record, json_integer_value(value));
    } else if (field->type == FIELD_SECONDS && json_is_number(value) && seconds >= 0 &&
               seconds < most_seconds) {
        field_set_number(field, record, (Microseconds)(seconds * 1e7 + 5) / 10);
    } else if (field->type == FIELD_BOOLEAN) {
        field_set_number(field, record, json_is_true(value));
    } else if (field->type == FIELD_CHOICE && json_is_string(value)) {
        field_set_choice(field, record, json_string_value(value));
        return field_number(field, record) < (int64_t)field->name_count;
    } else if (field->type == FIELD_RECORD) {
        record_from_json(field->schema, value, address);
    } else if (field->type == FIELD_RECORDS && json_is_array(value)) {
        field_extend_array(field, record, true);
        for (size_t i = 0; i < json_array_size(value); i++)
            record_from_json(field->schema, json_array_get(value, i),
                             field_extend_array(field, record, false));
    }
    return true;
}

static bool holds_exact_bytes(const Schema *schema, const char *key)
{
    AUTO_FREE char *stem =
        ends_with(key, "_base64") ? copy_prefix(key, strlen(key) - strlen("_base64")) : NULL;
    return stem && schema_find(schema, stem, &(size_t){0});
}

void record_from_json(const Schema *schema, const json_t *value, void *ret_record)
{
    record_init(schema, ret_record);
    if (!schema->fields[0].key) {
        if (json_is_integer(value))
            field_set_number(schema->fields, ret_record, json_integer_value(value));
        return;
    }

    AUTO_JSON json_t *unknown = NULL;
    size_t next = 0;
    for (void *at = json_object_iter((json_t *)value); at;
         at = json_object_iter_next((json_t *)value, at)) {
        const char *const key = json_object_iter_key(at);
        const Field *const field = schema_find(schema, key, &next);
        if (field ? read_field(field, value, json_object_iter_value(at), ret_record)
                  : holds_exact_bytes(schema, key))
            continue;
        unknown = unknown ? unknown : allocated(json_object());
        json_object_set(unknown, key, json_object_iter_value(at));
    }
    const Field *const last = &schema->fields[schema->count - 1];
    if (unknown && last->type == FIELD_UNKNOWN)
        *(char **)field_address(last, ret_record) = dump_members(unknown);
}

/* NOLINTEND(misc-no-recursion) */

void join_unknown_members(char **ours, const char *theirs)
{
    if (!theirs)
        return;
    /* Of two members with one key, the later is read. */
    AUTO_FREE char *text = format_text("{%s%s%s}", theirs, *ours ? "," : "", *ours ? *ours : "");
    AUTO_JSON json_t *both = allocated(json_loads(text, 0, NULL));
    replace_text(ours, dump_members(both));
}
