/* A hash table from byte strings to pointers, in insertion order. A zeroed Map is an empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct MapEntry MapEntry;

typedef struct {
    MapEntry *entries;
} Map;

/* A key is copied when it is stored. */
typedef struct {
    const void *bytes;
    size_t size;
} Key;

static inline Key text_key(const char *text)
{
    return (Key){text, strlen(text)};
}
#define NUMBER_KEY(number) ((Key){&(uint64_t){(uint64_t)(number)}, sizeof(uint64_t)})

/* Returns NULL for a key that is absent. */
void *map_get(const Map *map, Key key);
bool map_contains(const Map *map, Key key);

/* Gives a key that is absent a value of `size` zeroed bytes, on the heap. */
void *map_get_or_add(Map *map, Key key, size_t size);

/* These two return the value that the key had, or NULL. */
void *map_put(Map *map, Key key, void *value);
void *map_remove(Map *map, Key key);

/* Returns the map's own copy of a text, which it adds as a key if need be. */
const char *map_intern(Map *map, const char *text);

size_t map_count(const Map *map);

MapEntry *map_first(const Map *map);
MapEntry *map_next(const MapEntry *entry);
void *map_value(const MapEntry *entry);
const char *map_key_text(const MapEntry *entry);

/* Empties the map, passing each value to `free_value` unless that is NULL. */
void map_free(Map *map, void (*free_value)(void *value));
