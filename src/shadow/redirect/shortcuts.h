/* Symbolic links of our own, by which a path of any length fits where only a short one does. */
#pragma once

#include "base/map.h"

typedef struct {
    const char *directory; /* where they are made */
    Map links;             /* by the path that each leads to */
} Shortcuts;

/* Returns a path of fewer than `limit` bytes to the same entry, or the path itself if it cannot. */
char *shortcut_to(Shortcuts *shortcuts, const char *path, size_t limit);

void shortcuts_free(Shortcuts *shortcuts);
