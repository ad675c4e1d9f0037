#include "store/json_emit.h"

#include "base/printable.h"
#include "base/text.h"
#include "model/records.h"

#include <inttypes.h>
#include <nettle/base64.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static void begin_value(Buffer *out, const char *key, const char *suffix)
{
    if (out->length > 0 && !strchr("{[", out->data[out->length - 1]))
        buffer_append_byte(out, ',');
    if (!key)
        return;
    buffer_append_byte(out, '"');
    buffer_append_text(out, key);
    buffer_append_text(out, suffix);
    buffer_append_text(out, "\":");
}

/* Not even "##", with which a CI system's commands begin. */
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~' && text[length] != '"' &&
           text[length] != '\\' && (text[length] != '#' || text[length + 1] != '#'))
        length++;
    return length;
}

/* Returns the number of bytes that it took from `text`. */
static size_t append_character(Buffer *out, const char *text)
{
    uint32_t point = 0;
    const size_t length = utf8_decode(text, &point);
    if (length == 0) {
        buffer_append_text(out, REPLACEMENT_CHARACTER);
        return 1;
    }
    if (point == '"' || point == '\\')
        buffer_printf(out, "\\%c", *text);
    else if (point < 0xa0) /* JSON permits DEL and C1 controls, but terminals act on them */
        buffer_printf(out, "\\u%04" PRIx32, point);
    else
        buffer_append(out, text, length);
    return length;
}

static void append_string(Buffer *out, const char *text)
{
    buffer_append_byte(out, '"');
    while (*text) {
        const size_t length = plain_length(text);
        buffer_append(out, text, length);
        text += length;
        if (*text)
            text += append_character(out, text);
    }
    buffer_append_byte(out, '"');
}

void emit_key(Buffer *out, const char *key)
{
    begin_value(out, NULL, "");
    append_string(out, key);
    buffer_append_byte(out, ':');
}

static void append_base64(Buffer *out, const char *text)
{
    const size_t length = strlen(text);
    const size_t size = BASE64_ENCODE_RAW_LENGTH(length);
    buffer_append_byte(out, '"');
    base64_encode_raw(buffer_reserve(out, size), length, (const uint8_t *)text);
    buffer_commit(out, size);
    buffer_append_byte(out, '"');
}

static void append_array(Buffer *out, const StringList *texts,
                         void (*append)(Buffer *out, const char *text))
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < texts->count; i++) {
        begin_value(out, NULL, "");
        append(out, texts->items[i]);
    }
    buffer_append_byte(out, ']');
}

void emit_raw(Buffer *out, const char *key, const char *json)
{
    begin_value(out, key, "");
    buffer_append_text(out, json);
}

void emit_integer(Buffer *out, const char *key, int64_t number)
{
    begin_value(out, key, "");
    append_number(out, number);
}

void emit_boolean(Buffer *out, const char *key, bool value)
{
    emit_raw(out, key, value ? "true" : "false");
}

void emit_text(Buffer *out, const char *key, const char *text)
{
    if (!text) {
        emit_raw(out, key, "null");
        return;
    }
    begin_value(out, key, "");
    append_string(out, text);
    if (!is_utf8(text)) {
        begin_value(out, key, "_base64");
        append_base64(out, text);
    }
}

void emit_texts(Buffer *out, const char *key, const StringList *texts)
{
    begin_value(out, key, "");
    append_array(out, texts, append_string);
    for (size_t i = 0; i < texts->count; i++) {
        if (!is_utf8(texts->items[i])) {
            begin_value(out, key, "_base64");
            append_array(out, texts, append_base64);
            return;
        }
    }
}

void emit_optional_text(Buffer *out, const char *key, const char *text)
{
    if (text)
        emit_text(out, key, text);
}

void emit_flag(Buffer *out, const char *key, bool is_set)
{
    if (is_set)
        emit_boolean(out, key, true);
}

void emit_seconds(Buffer *out, const char *key, Microseconds time)
{
    enum {
        MILLION = 1000000
    };
    emit_integer(out, key, time / MILLION);
    const size_t point = out->length;
    append_number(out, MILLION + llabs(time % MILLION));
    out->data[point] = '.';
}

/* NOLINTBEGIN(misc-no-recursion): schemas nest a few levels, and no input changes them */

static void emit_records(Buffer *out, const Field *field, const void *record)
{
    const RecordArray array = field_array(field, record);
    const Schema *const schema = field->schema;
    /* Each record that has more than a few members gets a line. */
    const char *const start = schema->count > 5 || schema == &escape_schema ? "\n{" : "{";
    emit_raw(out, field->key, "[");
    for (size_t i = 0; i < array.count; i++) {
        const bool is_object = schema->fields[0].key != NULL;
        if (is_object)
            emit_raw(out, NULL, start);
        emit_members(out, schema, array.items + i * schema->size);
        buffer_append_text(out, is_object ? "}" : "");
    }
    buffer_append_byte(out, ']');
}

static void emit_field(Buffer *out, const Field *field, const void *record)
{
    const char *const key = field->key;
    const void *const address = field_address(field, record);
    switch (field->type) {
    case FIELD_TEXT:
        emit_text(out, key, *(char *const *)address ? *(char *const *)address : "");
        break;
    case FIELD_TEXTS:
        emit_texts(out, key, address);
        break;
    case FIELD_INTEGER:
        emit_integer(out, key, field_number(field, record));
        break;
    case FIELD_SECONDS:
        emit_seconds(out, key, field_number(field, record));
        break;
    case FIELD_BOOLEAN:
        emit_boolean(out, key, field_number(field, record));
        break;
    case FIELD_CHOICE:
        /* A later release's name is among the unknown members. */
        if (field_number(field, record) < (int64_t)field->name_count ||
            field->empty == (int64_t)field->name_count)
            emit_text(out, key, field->names[field_number(field, record)]);
        break;
    case FIELD_RECORD:
        emit_record(out, key, field->schema, address);
        break;
    case FIELD_RECORDS:
        emit_records(out, field, record);
        break;
    case FIELD_UNKNOWN:
        emit_raw(out, NULL, *(char *const *)address);
        break;
    }
}

void emit_members(Buffer *out, const Schema *schema, const void *record)
{
    for (const Field *field = schema->fields; field < schema->fields + schema->count; field++) {
        if (field->when_empty == EMPTY_IS_WRITTEN || !field_is_empty(field, record))
            emit_field(out, field, record);
        else if (field->when_empty == EMPTY_IS_NULL)
            emit_raw(out, field->key, "null");
    }
}

void emit_record(Buffer *out, const char *key, const Schema *schema, const void *record)
{
    emit_raw(out, key, "{");
    emit_members(out, schema, record);
    buffer_append_byte(out, '}');
}

/* NOLINTEND(misc-no-recursion) */

void emit_flush(Buffer *json, FILE *out)
{
    fwrite(json->data, 1, json->length - 1, out);
    json->data[0] = json->data[json->length - 1];
    buffer_truncate(json, 1);
}
