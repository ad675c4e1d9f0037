/* Option values that hold a path or a pattern, and where a relative one starts. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *text;
    const char *directory;
} Anchored;

typedef struct {
    Anchored *items;
    size_t count;
} AnchoredList;

/* The canonical path that it names. "~/" is the home. */
char *anchored_path(const Anchored *value, const char *home);
