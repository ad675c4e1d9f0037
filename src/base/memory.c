#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *allocated(void *pointer)
{
    if (!pointer)
        fatal("out of memory");
    return pointer;
}

void *allocate_zeroed(size_t count, size_t size)
{
    return allocated(calloc(count ? count : 1, size));
}

void *reallocate(void *pointer, size_t count, size_t size)
{
    return allocated(reallocarray(pointer, count ? count : 1, size));
}

char *copy_text(const char *text)
{
    return allocated(strdup(text));
}

char *copy_prefix(const char *text, size_t length)
{
    return allocated(strndup(text, length));
}

char *copy_optional(const char *text)
{
    return text ? copy_text(text) : NULL;
}

char *format_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}

void replace_text(char **slot, char *text)
{
    free(*slot);
    *slot = text;
}

void *grow_array(void *array, size_t count, size_t size)
{
    /* The capacity is the next power of two, so nobody needs to store it. */
    const int is_full = (count & (count - 1)) == 0;
    return is_full || !array ? reallocate(array, count * 2, size) : array;
}
