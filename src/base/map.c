#include "base/map.h"

#include "base/memory.h"

#define uthash_fatal(message) fatal(message)
#include <uthash.h>

struct MapEntry {
    UT_hash_handle hh;
    void *value;
    char key[];
};

/* NOLINTBEGIN(readability-function-cognitive-complexity): it counts the insides of uthash */
static MapEntry *find(const Map *map, Key key)
{
    MapEntry *entry = NULL;
    HASH_FIND(hh, map->entries, key.bytes, (unsigned)key.size, entry);
    return entry;
}

static void attach(Map *map, MapEntry *entry, size_t key_size)
{
    HASH_ADD_KEYPTR(hh, map->entries, entry->key, (unsigned)key_size, entry);
}

static void detach(Map *map, MapEntry *entry)
{
    HASH_DELETE(hh, map->entries, entry);
}
/* NOLINTEND(readability-function-cognitive-complexity) */

void *map_get(const Map *map, Key key)
{
    const MapEntry *const entry = find(map, key);
    return entry ? entry->value : NULL;
}

bool map_contains(const Map *map, Key key)
{
    return find(map, key) != NULL;
}

void *map_put(Map *map, Key key, void *value)
{
    MapEntry *entry = find(map, key);
    if (!entry) {
        entry = allocate_zeroed(1, sizeof *entry + key.size + 1);
        memcpy(entry->key, key.bytes, key.size);
        attach(map, entry, key.size);
    }
    void *const previous = entry->value;
    entry->value = value;
    return previous;
}

void *map_get_or_add(Map *map, Key key, size_t size)
{
    void *value = map_get(map, key);
    if (!value)
        map_put(map, key, value = allocate_zeroed(1, size));
    return value;
}

void *map_remove(Map *map, Key key)
{
    MapEntry *const entry = find(map, key);
    if (!entry)
        return NULL;
    void *const value = entry->value;
    detach(map, entry);
    free(entry);
    return value;
}

size_t map_count(const Map *map)
{
    return HASH_COUNT(map->entries);
}

MapEntry *map_first(const Map *map)
{
    return map->entries;
}

MapEntry *map_next(const MapEntry *entry)
{
    return entry->hh.next;
}

void *map_value(const MapEntry *entry)
{
    return entry->value;
}

const char *map_intern(Map *map, const char *text)
{
    if (!find(map, text_key(text)))
        map_put(map, text_key(text), NULL);
    return find(map, text_key(text))->key;
}

const char *map_key_text(const MapEntry *entry)
{
    return entry->key;
}

void map_free(Map *map, void (*free_value)(void *value))
{
    MapEntry *entry = map->entries;
    HASH_CLEAR(hh, map->entries);
    while (entry) {
        MapEntry *const next = map_next(entry);
        if (free_value)
            free_value(entry->value);
        free(entry);
        entry = next;
    }
}
