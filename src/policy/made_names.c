#include "policy/made_names.h"

#include "base/file.h"
#include "base/memory.h"
#include "fs/reach.h"

typedef struct {
    /* A count, because the calls of several processes can end in another order than they ran. */
    size_t creations;
    bool was_made;
} Entry;

static Entry *entry_for(const MadeNames *made_names, const Effect *effect)
{
    if (effect->kind != TARGET_FILE || !effect->place.path)
        return NULL;
    return map_get(&made_names->entries, text_key(effect->place.path));
}

static bool exists(const View *view, const char *path)
{
    AUTO_CLOSE int file = reach_path_untouched(view, path);
    return file >= 0;
}

void made_names_follow(MadeNames *made_names, const char *path)
{
    map_get_or_add(&made_names->entries, text_key(path), sizeof(Entry));
}

void made_names_effect_begins(MadeNames *made_names, const Effect *effect)
{
    Entry *const entry = entry_for(made_names, effect);
    if (entry && effect_adds_name(effect))
        entry->creations++;
}

void made_names_effect_ends(MadeNames *made_names, const Effect *effect, bool succeeded)
{
    Entry *const entry = entry_for(made_names, effect);
    if (!entry)
        return;
    entry->was_made |= succeeded && effect_adds_name(effect);
    const bool takes_back = succeeded ? effect_removes_name(effect) : effect_adds_name(effect);
    if (takes_back && entry->creations > 0)
        entry->creations--;
}

bool made_names_holds(const MadeNames *made_names, const char *path)
{
    const Entry *const entry = map_get(&made_names->entries, text_key(path));
    return entry && entry->creations > 0;
}

bool made_names_owns(const MadeNames *made_names, const View *view, const char *path, size_t length)
{
    const Entry *const entry = map_get(&made_names->entries, (Key){path, length});
    if (!entry)
        return false;
    if (entry->creations > 0)
        return true;
    AUTO_FREE char *name = copy_prefix(path, length);
    return entry->was_made && !exists(view, name);
}

void made_names_list(const MadeNames *made_names, const View *view, StringList *paths)
{
    for (const MapEntry *each = map_first(&made_names->entries); each; each = map_next(each)) {
        const Entry *const entry = map_value(each);
        if (entry->creations > 0 && exists(view, map_key_text(each)))
            list_add(paths, map_key_text(each));
    }
}

void made_names_free(MadeNames *made_names)
{
    map_free(&made_names->entries, free);
}
