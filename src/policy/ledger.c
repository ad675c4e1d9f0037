#include "policy/ledger.h"

#include "base/memory.h"

typedef struct {
    /* A count, because the calls of several processes can end in another order than they ran. */
    size_t creations;
    bool was_made;
} Entry;

static Entry *entry_for(const Ledger *ledger, const Effect *effect)
{
    if (effect->kind != TARGET_FILE || !effect->place.path)
        return NULL;
    return map_get(&ledger->entries, text_key(effect->place.path));
}

static bool exists(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0;
}

void ledger_follow(Ledger *ledger, const char *path)
{
    if (!map_contains(&ledger->entries, text_key(path)))
        map_put(&ledger->entries, text_key(path), NEW(Entry));
}

void ledger_effect_begins(Ledger *ledger, const Effect *effect)
{
    Entry *const entry = entry_for(ledger, effect);
    if (entry && effect_adds_name(effect))
        entry->creations++;
}

void ledger_effect_ends(Ledger *ledger, const Effect *effect, bool succeeded)
{
    Entry *const entry = entry_for(ledger, effect);
    if (!entry)
        return;
    entry->was_made |= succeeded && effect_adds_name(effect);
    const bool takes_back = succeeded ? effect_removes_name(effect) : effect_adds_name(effect);
    if (takes_back && entry->creations > 0)
        entry->creations--;
}

bool ledger_owns(const Ledger *ledger, const char *path, size_t length)
{
    const Entry *const entry = map_get(&ledger->entries, (Key){path, length});
    if (!entry)
        return false;
    if (entry->creations > 0)
        return true;
    AUTO_FREE char *name = copy_prefix(path, length);
    return entry->was_made && !exists(name);
}

void ledger_list(const Ledger *ledger, StringList *paths)
{
    for (const MapEntry *each = map_first(&ledger->entries); each; each = map_next(each)) {
        const Entry *const entry = map_value(each);
        if (entry->creations > 0 && exists(map_key_text(each)))
            list_add(paths, map_key_text(each));
    }
}

void ledger_free(Ledger *ledger)
{
    map_free(&ledger->entries, free);
}
