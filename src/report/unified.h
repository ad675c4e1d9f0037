/* The difference between two texts, line by line. */
#pragma once

#include "base/list.h"

/*
 * Adds the lines of a unified diff, without its two file names and without newlines. It is a
 * shortest one unless that has more than a thousand edits; then the whole middle is replaced.
 */
void unified_diff(const char *before, const char *after, StringList *lines);
