/* A growing run of bytes that always ends in a NUL. A zeroed Buffer is an empty one. */
#pragma once

#include "base/memory.h"

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} Buffer;

/* Returns room for `size` more bytes; `buffer_commit` says how many of them were filled. */
char *buffer_reserve(Buffer *buffer, size_t size) NEVER_NULL;
void buffer_commit(Buffer *buffer, size_t size);

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_append_byte(Buffer *buffer, char byte);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_truncate(Buffer *buffer, size_t length);

const char *buffer_text(const Buffer *buffer) NEVER_NULL;

/* Hands the text to the caller and leaves the buffer empty. */
char *buffer_take(Buffer *buffer) NEVER_NULL;

void buffer_free(Buffer *buffer);
#define AUTO_BUFFER __attribute__((cleanup(buffer_free)))
