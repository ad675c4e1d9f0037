/* A list of strings that it owns. Once it has one, `items` ends in NULL, as exec wants it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char **items;
    size_t count;
} StringList;

void list_add(StringList *list, const char *text);
void list_add_owned(StringList *list, char *text);
void list_add_all(StringList *list, const StringList *more);

/* Adds the non-empty pieces of `text` that lie between any of the `separators`. */
void list_add_split(StringList *list, const char *text, const char *separators);

bool list_contains(const StringList *list, const char *text);
void list_remove(StringList *list, size_t index);
void list_sort(StringList *list);

void list_free(StringList *list);
#define AUTO_LIST __attribute__((cleanup(list_free)))

/* For a StringList on the heap, such as the value in a map. Takes NULL too. */
void list_destroy(void *list);
