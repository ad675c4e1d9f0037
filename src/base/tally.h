/* Counts how often each key was seen, in about 24 bytes a key. A zeroed Tally is an empty one. */
#pragma once

#include "base/map.h"

typedef struct TallyEntry TallyEntry;

typedef struct {
    TallyEntry *entries; /* in order of first sight */
    size_t count;
    uint32_t *slots; /* an entry's index plus one, or 0 */
    size_t slot_count;
} Tally;

#define NOT_TALLIED SIZE_MAX

/* Returns whether the key is new. */
bool tally_add(Tally *tally, Key key);

/* The same, but returns the key's position in the order of first sight. */
size_t tally_place(Tally *tally, Key key);

/* Returns that position without counting, or NOT_TALLIED. */
size_t tally_find(const Tally *tally, Key key);

/* How often the key that was first seen in position `index` came up. */
uint32_t tally_count_at(const Tally *tally, size_t index);

void tally_free(Tally *tally);
