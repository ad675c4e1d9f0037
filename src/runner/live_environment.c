#include "runner/live_environment.h"

#include "base/pathname.h"
#include "base/text.h"
#include "stack/elf.h"
#include "stack/loaded_file.h"
#include "tracee/memory.h"
#include "tracee/proc.h"

#include <sys/param.h>
#include <uthash.h>

enum {
    NOT_FOUND = 1,
    MOST_VARIABLES = 64 * 1024,
    SLOTS_AT_ONCE = 128,
    PAGE = 4096,
    LONGEST_VARIABLE = 128 * 1024
};

static uint64_t find_environ(pid_t tid)
{
    LoadedFile file;
    if (!loaded_file_open(tid, "libc.so* libc-* ld-musl*", "environ", &file))
        return NOT_FOUND;
    const uint64_t address = loaded_file_symbol(&file, "environ");
    loaded_file_close(&file);
    return address;
}

static char *value_of(const char *variable, const char *name)
{
    const char *const rest = after_prefix(variable, name);
    return rest && *rest == '=' ? copy_text(rest + 1) : NULL;
}

/* Reads the array's pointers up to its end. Those beyond may be old ones. */
static bool read_slots(pid_t tid, uint64_t array, Buffer *slots)
{
    while (slots->length < MOST_VARIABLES * sizeof array) {
        uint64_t words[SLOTS_AT_ONCE];
        const uint64_t address = array + slots->length;
        const size_t count = MAX(1, MIN(COUNT_OF(words), (PAGE - address % PAGE) / sizeof *words));
        if (memory_read_words(tid, ABI_NATIVE, address, words, count) < 0)
            return false;
        for (size_t i = 0; i < count; i++) {
            if (words[i] == 0)
                return true;
            buffer_append(slots, &words[i], sizeof *words);
        }
    }
    return false;
}

static char *look_at_slot(pid_t tid, const Buffer *slots, size_t index, const char *name)
{
    AUTO_FREE char *variable = NULL;
    uint64_t address = 0;
    if (index >= slots->length / sizeof address)
        return NULL;
    memcpy(&address, slots->data + index * sizeof address, sizeof address);
    return memory_read_string(tid, address, LONGEST_VARIABLE, &variable) < 0
               ? NULL
               : value_of(variable, name);
}

static uint64_t hash_of(const Buffer *slots)
{
    unsigned hash = 0;
    HASH_JEN(buffer_text(slots), slots->length, hash);
    return (uint64_t)(slots->length + 1) << 32 | hash;
}

char *live_environment_get(pid_t tid, const char *name, EnvironmentMemo *memo)
{
    if (memo->address == 0)
        memo->address = find_environ(tid);
    uint64_t array = 0;
    AUTO_BUFFER Buffer slots = {0};
    if (memo->address == NOT_FOUND ||
        memory_read_words(tid, ABI_NATIVE, memo->address, &array, 1) < 0 || array == 0 ||
        !read_slots(tid, array, &slots))
        return NULL;
    /* To set a variable is to change a pointer, so the same pointers still lack it. */
    const uint64_t hash = hash_of(&slots);
    if (hash == memo->hash_without)
        return NULL;
    char *value = look_at_slot(tid, &slots, memo->index, name);
    AUTO_LIST StringList variables = {0};
    if (value || memory_read_strings(tid, ABI_NATIVE, array, &variables) < 0)
        return value;
    for (size_t i = 0; i < variables.count; i++) {
        value = value_of(variables.items[i], name);
        if (value) {
            memo->index = i;
            return value;
        }
    }
    memo->hash_without = hash;
    return NULL;
}
