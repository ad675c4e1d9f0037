/* Allocation that never returns NULL: without memory nothing can be guarded, so it is fatal. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* Returns `pointer`, which came from some library's allocator, unless it is NULL. */
void *allocated(void *pointer) NEVER_NULL;

void *allocate_zeroed(size_t count, size_t size) NEVER_NULL;
void *reallocate(void *pointer, size_t count, size_t size) NEVER_NULL;
#define NEW(type) ((type *)allocate_zeroed(1, sizeof(type)))

char *copy_text(const char *text) NEVER_NULL;
char *copy_prefix(const char *text, size_t length) NEVER_NULL;
char *copy_optional(const char *text);
char *format_text(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;

/* Frees *slot and stores `text`, which the slot now owns. */
void replace_text(char **slot, char *text);

/* Makes room for one more element in an array that holds `count` and only ever grew this way. */
void *grow_array(void *array, size_t count, size_t size) NEVER_NULL;

/* Appends a value to such an array. */
#define APPEND(array, count, ...)                                             \
    do {                                                                      \
        (array) = grow_array((array), (count), sizeof(__typeof__(*(array)))); \
        (array)[(count)++] = __VA_ARGS__;                                     \
    } while (0)

#define ARRAY_OF(Type) \
    struct {           \
        Type *items;   \
        size_t count;  \
    }

static inline void free_pointer(void *address)
{
    free(*(void **)address);
}
#define AUTO_FREE __attribute__((cleanup(free_pointer)))

/* Moves a string out of a variable that would otherwise free it. */
static inline char *take_text(char **slot)
{
    char *const text = *slot;
    *slot = NULL;
    return text;
}
