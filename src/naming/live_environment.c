#include "naming/live_environment.h"

#include "base/pathname.h"
#include "base/text.h"
#include "naming/elf.h"
#include "tracee/memory.h"
#include "tracee/proc.h"

enum {
    MEMO_ADDRESS,
    MEMO_INDEX
};
enum {
    NOT_FOUND = 1,
    LONGEST_VARIABLE = 128 * 1024
};

/* `line` is one of /proc/PID/maps, for the start of a file. */
static uint64_t find_in_mapping(const char *line, const char *file_path)
{
    ElfFile file;
    if (!elf_open(file_path, &file))
        return 0;
    const uint64_t address = elf_symbol_address(&file, "environ");
    const uint64_t shift = strtoull(line, NULL, 16) - file.first_address;
    elf_close(&file);
    return address ? address + shift : 0;
}

/* A program that uses `environ` itself has the real one, and libc's own copy lies unused. */
static uint64_t find_environ(pid_t tid)
{
    AUTO_BUFFER Buffer maps = {0};
    AUTO_LIST StringList lines = {0};
    AUTO_FREE char *exe = proc_link(tid, "exe");
    if (!exe || proc_read(tid, "maps", &maps) < 0)
        return NOT_FOUND;
    list_add_split(&lines, buffer_text(&maps), "\n");
    uint64_t in_library = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *const line = lines.items[i];
        const char *const path = strchr(line, '/');
        if (!path || !strstr(line, "p 00000000 "))
            continue;
        const uint64_t in_program =
            same_text(path, exe) ? find_in_mapping(line, proc_path(tid, "exe").text) : 0;
        if (in_program)
            return in_program;
        const char *const base = path_base(path);
        if (!in_library && (after_prefix(base, "libc.so") || after_prefix(base, "libc-") ||
                            after_prefix(base, "ld-musl"))) {
            AUTO_FREE char *seen = format_text("/proc/%d/root%s", tid, path);
            in_library = find_in_mapping(line, seen);
        }
    }
    return in_library ? in_library : NOT_FOUND;
}

static char *value_of(const char *variable, const char *name)
{
    const char *const rest = after_prefix(variable, name);
    return rest && *rest == '=' ? copy_text(rest + 1) : NULL;
}

/* Slots beyond the array's end may hold old pointers, so the whole of it up to there is checked. */
static char *look_at_slot(pid_t tid, uint64_t array, size_t index, const char *name)
{
    AUTO_FREE uint64_t *slots = allocate_zeroed(index + 1, sizeof *slots);
    AUTO_FREE char *variable = NULL;
    if (memory_read_words(tid, ABI_NATIVE, array, slots, index + 1) < 0)
        return NULL;
    for (size_t i = 0; i <= index; i++)
        if (slots[i] == 0)
            return NULL;
    return memory_read_string(tid, slots[index], LONGEST_VARIABLE, &variable) < 0
               ? NULL
               : value_of(variable, name);
}

char *live_environment_get(pid_t tid, const char *name, uint64_t memo[2])
{
    if (memo[MEMO_ADDRESS] == 0)
        memo[MEMO_ADDRESS] = find_environ(tid);
    uint64_t array = 0;
    if (memo[MEMO_ADDRESS] == NOT_FOUND ||
        memory_read_words(tid, ABI_NATIVE, memo[MEMO_ADDRESS], &array, 1) < 0 || array == 0)
        return NULL;
    char *value = look_at_slot(tid, array, memo[MEMO_INDEX], name);
    AUTO_LIST StringList variables = {0};
    if (!value)
        memory_read_strings(tid, ABI_NATIVE, array, &variables);
    for (size_t i = 0; !value && i < variables.count; i++) {
        value = value_of(variables.items[i], name);
        if (value)
            memo[MEMO_INDEX] = i;
    }
    return value;
}
