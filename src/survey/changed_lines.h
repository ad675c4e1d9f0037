/* The lines of the checkout that differ from where it branched off a commit, as git tells them. */
#pragma once

#include "base/error.h"
#include "base/map.h"

typedef struct {
    const char *root;
    char *base;
    Map files; /* from a name to its LineRanges, once it is asked about */
} ChangedLines;

int changed_lines_open(const char *root, const char *reference, ChangedLines *ret_lines,
                       Error *error);

/* `file` is relative to the root. In doubt, lines have changed. */
bool lines_have_changed(ChangedLines *lines, const char *file, int64_t first, int64_t last);

void changed_lines_free(ChangedLines *lines);
