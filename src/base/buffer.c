#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *buffer_reserve(Buffer *buffer, size_t size)
{
    if (!buffer->data || buffer->capacity - buffer->length <= size) {
        buffer->capacity = buffer->length * 2 + size + 64;
        buffer->data = reallocate(buffer->data, buffer->capacity, 1);
        buffer->data[buffer->length] = '\0';
    }
    return buffer->data + buffer->length;
}

void buffer_commit(Buffer *buffer, size_t size)
{
    buffer->length += size;
    buffer->data[buffer->length] = '\0';
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size)
{
    memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer_commit(buffer, size);
}

void buffer_append_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_append_byte(Buffer *buffer, char byte)
{
    buffer_append(buffer, &byte, 1);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    /* Most text fits the first guess, and the second is exact. */
    for (size_t room = 128;;) {
        va_list arguments;
        va_start(arguments, format);
        const int length = vsnprintf(buffer_reserve(buffer, room), room + 1, format, arguments);
        va_end(arguments);
        if (length < 0)
            fatal("text is too long to format");
        if ((size_t)length <= room) {
            buffer_commit(buffer, (size_t)length);
            return;
        }
        room = (size_t)length;
    }
}

void buffer_truncate(Buffer *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

char *buffer_take(Buffer *buffer)
{
    char *const text = buffer->data ? buffer->data : copy_text("");
    *buffer = (Buffer){0};
    return text;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}
