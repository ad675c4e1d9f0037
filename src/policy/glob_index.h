/* Finds the few of many globs that could match a path, by a fixed text that each needs in a name.
 */
#pragma once

#include "base/map.h"
#include "model/schema.h"
#include "policy/glob.h"

typedef ARRAY_OF(size_t) Numbers;

typedef enum {
    AFFIX_START,
    AFFIX_END,
    AFFIX_COUNT,
} Affix;

/* A zeroed GlobIndex is an empty one. */
typedef struct {
    Map by_text[AFFIX_COUNT];      /* to Numbers */
    uint64_t lengths[AFFIX_COUNT]; /* a bit for each length that a key has */
} GlobIndex;

/* Returns false for a glob that has no fixed text at the start or the end of a name. */
bool glob_index_add(GlobIndex *index, const Glob *glob, size_t number);

/* Adds the numbers of those that may match the path or a part of it, some perhaps twice. */
void glob_index_find(const GlobIndex *index, const char *path, Numbers *numbers);

void glob_index_free(GlobIndex *index);
