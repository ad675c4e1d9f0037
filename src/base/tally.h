/* Counts how often each key was seen, in about 32 bytes a key. A zeroed Tally is an empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct TallyEntry TallyEntry;

typedef struct {
    TallyEntry *entries; /* in order of first sight */
    size_t count;
    uint32_t *slots; /* an entry's index plus one, or 0 */
    size_t slot_count;
} Tally;

/* Returns whether the key is new. */
bool tally_add(Tally *tally, const void *key, size_t size);

/* The same, but returns the key's position in the order of first sight. */
size_t tally_place(Tally *tally, const void *key, size_t size);

/* How often the key that was first seen in position `index` came up. */
uint64_t tally_count_at(const Tally *tally, size_t index);

void tally_free(Tally *tally);
