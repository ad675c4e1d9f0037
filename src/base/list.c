#include "base/list.h"

#include "base/memory.h"

#include <string.h>

void list_add_owned(StringList *list, char *text)
{
    list->items = grow_array(list->items, list->count + 1, sizeof(char *));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void list_add(StringList *list, const char *text)
{
    list_add_owned(list, copy_text(text));
}

void list_add_all(StringList *list, const StringList *more)
{
    for (size_t i = 0; i < more->count; i++)
        list_add(list, more->items[i]);
}

void list_add_split(StringList *list, const char *text, const char *separators)
{
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        const size_t length = strcspn(text, separators);
        list_add_owned(list, copy_prefix(text, length));
        text += length;
    }
}

bool list_contains(const StringList *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

void list_remove(StringList *list, size_t index)
{
    free(list->items[index]);
    memmove(list->items + index, list->items + index + 1, (list->count - index) * sizeof(char *));
    list->count--;
}

static int compare_items(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void list_sort(StringList *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(char *), compare_items);
}

void list_free(StringList *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (StringList){0};
}

void list_destroy(void *list)
{
    if (list)
        list_free(list);
    free(list);
}
