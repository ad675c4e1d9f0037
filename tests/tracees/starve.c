/*
 * A library for LD_PRELOAD. It fails allocation number STARVE_AT, and at exit writes how many there
 * were to the file STARVE_COUNT. It leaves the environment, so programs started later are spared.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The next definition is the C library's, or a sanitizer's. */
#define FORWARD(name, ...)              \
    static __typeof__(name) *next;      \
    if (!next)                          \
        next = dlsym(RTLD_NEXT, #name); \
    return must_fail() ? NULL : next(__VA_ARGS__)

static bool is_counting;
static long count;
static long failing;
static const char *count_file;

static bool must_fail(void)
{
    if (!is_counting || ++count != failing)
        return false;
    errno = ENOMEM;
    return true;
}

__attribute__((constructor)) static void begin(void)
{
    const char *const number = getenv("STARVE_AT");
    failing = number ? strtol(number, NULL, 10) : 0;
    count_file = getenv("STARVE_COUNT");
    unsetenv("LD_PRELOAD");
    is_counting = true;
}

__attribute__((destructor)) static void end(void)
{
    is_counting = false;
    FILE *const file = count_file ? fopen(count_file, "we") : NULL;
    if (!file)
        return;
    fprintf(file, "%ld\n", count);
    fclose(file);
}

void *malloc(size_t size)
{
    FORWARD(malloc, size);
}

void *calloc(size_t nmemb, size_t size)
{
    FORWARD(calloc, nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    FORWARD(realloc, ptr, size);
}

/* AddressSanitizer's own versions of these two do not come through the three above. */
void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    FORWARD(reallocarray, ptr, nmemb, size);
}

char *strdup(const char *s)
{
    FORWARD(strdup, s);
}
