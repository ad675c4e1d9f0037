#include "policy/glob_index.h"

#include "base/memory.h"

#include <sys/param.h>

#define SPECIAL "*?[]\\"

enum {
    LONGEST_KEY = 63
};

static Key affix_of(const char *name, size_t name_length, Affix affix, size_t length)
{
    return (Key){affix == AFFIX_START ? name : name + name_length - length, length};
}

static size_t fixed_length(const char *name, Affix affix)
{
    const size_t whole = strlen(name);
    size_t length = 0;
    while (length < MIN(whole, LONGEST_KEY) &&
           !strchr(SPECIAL, name[affix == AFFIX_START ? length : whole - length - 1]))
        length++;
    return length;
}

/* The text that the fewest others have, and of those the longest. */
bool glob_index_add(GlobIndex *index, const Glob *glob, size_t number)
{
    Key best = {0};
    Affix best_affix = AFFIX_START;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < glob->names.count; i++) {
        const char *const name = glob->names.items[i];
        for (Affix affix = 0; affix < AFFIX_COUNT; affix++) {
            const Key key = affix_of(name, strlen(name), affix, fixed_length(name, affix));
            const Numbers *const others = map_get(&index->by_text[affix], key);
            const size_t count = others ? others->count : 0;
            if (key.size == 0 || count > fewest || (count == fewest && key.size <= best.size))
                continue;
            best = key;
            best_affix = affix;
            fewest = count;
        }
    }
    if (best.size == 0)
        return false;
    Numbers *const numbers = map_get_or_add(&index->by_text[best_affix], best, sizeof(Numbers));
    APPEND(numbers->items, numbers->count, number);
    index->lengths[best_affix] |= (uint64_t)1 << best.size;
    return true;
}

static void find_by_name(const GlobIndex *index, const char *name, size_t name_length, Affix affix,
                         Numbers *numbers)
{
    for (size_t length = 1; length <= MIN(name_length, LONGEST_KEY); length++) {
        const Numbers *const found =
            index->lengths[affix] >> length & 1
                ? map_get(&index->by_text[affix], affix_of(name, name_length, affix, length))
                : NULL;
        for (size_t i = 0; found && i < found->count; i++)
            APPEND(numbers->items, numbers->count, found->items[i]);
    }
}

void glob_index_find(const GlobIndex *index, const char *path, Numbers *numbers)
{
    while (*path) {
        const size_t length = strcspn(path, "/");
        for (Affix affix = 0; affix < AFFIX_COUNT; affix++)
            find_by_name(index, path, length, affix, numbers);
        path += length + (path[length] == '/');
    }
}

static void free_numbers(void *numbers)
{
    free(((Numbers *)numbers)->items);
    free(numbers);
}

void glob_index_free(GlobIndex *index)
{
    for (Affix affix = 0; affix < AFFIX_COUNT; affix++)
        map_free(&index->by_text[affix], free_numbers);
}
