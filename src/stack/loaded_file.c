#include "stack/loaded_file.h"

#include "base/pathname.h"
#include "base/text.h"
#include "tracee/proc.h"

/* `line` is one of /proc/PID/maps, for the start of a file that we can open as `our_path`. */
static bool open_mapping(const char *line, const char *our_path, const char *symbol,
                         LoadedFile *ret_file)
{
    if (!elf_open(our_path, &ret_file->elf))
        return false;
    ret_file->path = copy_text(strchr(line, '/'));
    ret_file->shift = strtoull(line, NULL, 16) - ret_file->elf.first_address;
    if (loaded_file_symbol(ret_file, symbol))
        return true;
    loaded_file_close(ret_file);
    return false;
}

/* A program that uses a library's variable has the real one, and the library's lies unused. */
bool loaded_file_open(pid_t tid, const char *library_globs, const char *symbol,
                      LoadedFile *ret_file)
{
    AUTO_BUFFER Buffer maps = {0};
    AUTO_LIST StringList lines = {0};
    AUTO_FREE char *exe = proc_link(tid, "exe");
    if (!exe || proc_read(tid, "maps", &maps) < 0)
        return false;
    list_add_split(&lines, buffer_text(&maps), "\n");
    for (int in_libraries = false; in_libraries <= true; in_libraries++) {
        for (size_t i = 0; i < lines.count; i++) {
            const char *const path = strchr(lines.items[i], '/');
            if (!path || !strstr(lines.items[i], "p 00000000 ") ||
                !(in_libraries ? matches_one_of(path_base(path), library_globs)
                               : same_text(path, exe)))
                continue;
            AUTO_FREE char *seen = in_libraries ? format_text("/proc/%d/root%s", tid, path)
                                                : copy_text(proc_path(tid, "exe").text);
            if (open_mapping(lines.items[i], seen, symbol, ret_file))
                return true;
        }
    }
    return false;
}

uint64_t loaded_file_symbol(const LoadedFile *file, const char *symbol)
{
    const uint64_t address = elf_symbol_address(&file->elf, symbol);
    return address ? address + file->shift : 0;
}

void loaded_file_close(LoadedFile *file)
{
    elf_close(&file->elf);
    free(file->path);
}
