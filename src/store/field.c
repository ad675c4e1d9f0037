#include "store/field.h"

#include "base/buffer.h"
#include "store/json_emit.h"

#include <nettle/base64.h>
#include <stdio.h>
#include <string.h>

const char *field_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const json_t *base64_sibling(const json_t *object, const char *key)
{
    char name[64];
    snprintf(name, sizeof name, "%s_base64", key);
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

char *field_bytes(const json_t *object, const char *key)
{
    return exact_bytes(json_object_get(object, key), base64_sibling(object, key));
}

void field_list(const json_t *object, const char *key, StringList *list)
{
    const json_t *const texts = json_object_get(object, key);
    const json_t *const encoded = base64_sibling(object, key);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        char *const bytes = exact_bytes(json_array_get(texts, i), json_array_get(encoded, i));
        if (bytes)
            list_add_owned(list, bytes);
    }
}

int64_t field_integer(const json_t *object, const char *key, int64_t fallback)
{
    const json_t *const value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

bool field_is_true(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

void field_set_text(json_t *object, const char *key, const char *text)
{
    AUTO_BUFFER Buffer members = {0};
    buffer_append_byte(&members, '{');
    emit_text(&members, key, text);
    buffer_append_byte(&members, '}');
    AUTO_JSON json_t *parsed = allocated(json_loads(members.data, 0, NULL));
    json_object_update(object, parsed);
}

void field_copy(json_t *to, const json_t *from, const char *key)
{
    json_t *const value = json_object_get(from, key);
    if (value)
        json_object_set(to, key, value);
}

char *dump_inert_json(const json_t *value, size_t flags)
{
    AUTO_FREE char *text = allocated(json_dumps(value, flags | JSON_ENSURE_ASCII));
    Buffer inert = {0};
    const char *rest = text;
    for (const char *mark; (mark = strstr(rest, "##")); rest = mark + 1) {
        buffer_append(&inert, rest, (size_t)(mark - rest));
        buffer_append_text(&inert, "\\u0023");
    }
    buffer_append_text(&inert, rest);
    return buffer_take(&inert);
}
