/* Option values that hold a path or a pattern, and where a relative one starts. */
#pragma once

#include "base/memory.h"

typedef struct {
    const char *text;
    const char *directory;
} Anchored;

typedef ARRAY_OF(Anchored) AnchoredList;

/* The canonical path that it names. "~/" is the home. */
char *anchored_path(const Anchored *value, const char *home);
