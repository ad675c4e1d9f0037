#include "store/json_emit.h"

#include "base/text.h"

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
    buffer_printf(out, "%" PRId64, number);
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
