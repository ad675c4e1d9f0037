#include "base/tally.h"

#include "base/memory.h"

#include <nettle/sha2.h>
#include <string.h>

enum {
    FEWEST_SLOTS = 64
};

/* The start of a SHA-256 stands for the key: two keys will not share one by accident. */
typedef struct {
    uint32_t words[3];
} Fingerprint;

struct TallyEntry {
    Fingerprint fingerprint;
    uint32_t count;
};

static Fingerprint fingerprint_of(Key key)
{
    struct sha256_ctx hash;
    uint8_t bytes[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, key.size, key.bytes);
    sha256_digest(&hash, sizeof bytes, bytes);
    Fingerprint fingerprint;
    memcpy(&fingerprint, bytes, sizeof fingerprint);
    return fingerprint;
}

/* The slot that holds the fingerprint, or the empty one where it belongs. */
static uint32_t *find_slot(const Tally *tally, const Fingerprint *fingerprint)
{
    for (size_t at = fingerprint->words[0];; at++) {
        uint32_t *const slot = &tally->slots[at & (tally->slot_count - 1)];
        if (*slot == 0 ||
            memcmp(&tally->entries[*slot - 1].fingerprint, fingerprint, sizeof *fingerprint) == 0)
            return slot;
    }
}

static void double_slots(Tally *tally)
{
    if (tally->count >= UINT32_MAX / 2)
        fatal("too many different effects to count");
    free(tally->slots);
    tally->slot_count = tally->slot_count ? tally->slot_count * 2 : FEWEST_SLOTS;
    tally->slots = allocate_zeroed(tally->slot_count, sizeof *tally->slots);
    for (size_t i = 0; i < tally->count; i++)
        *find_slot(tally, &tally->entries[i].fingerprint) = (uint32_t)i + 1;
}

size_t tally_place(Tally *tally, Key key)
{
    if (tally->count * 2 >= tally->slot_count)
        double_slots(tally);
    const Fingerprint fingerprint = fingerprint_of(key);
    uint32_t *const slot = find_slot(tally, &fingerprint);
    if (*slot == 0) {
        APPEND(tally->entries, tally->count, (TallyEntry){.fingerprint = fingerprint});
        *slot = (uint32_t)tally->count;
    }
    TallyEntry *const entry = &tally->entries[*slot - 1];
    entry->count += entry->count < UINT32_MAX;
    return *slot - 1;
}

bool tally_add(Tally *tally, Key key)
{
    const size_t known = tally->count;
    return tally_place(tally, key) == known;
}

size_t tally_find(const Tally *tally, Key key)
{
    if (tally->count == 0)
        return NOT_TALLIED;
    const Fingerprint fingerprint = fingerprint_of(key);
    return (size_t)*find_slot(tally, &fingerprint) - 1;
}

uint32_t tally_count_at(const Tally *tally, size_t index)
{
    return tally->entries[index].count;
}

void tally_free(Tally *tally)
{
    free(tally->entries);
    free(tally->slots);
    *tally = (Tally){0};
}
