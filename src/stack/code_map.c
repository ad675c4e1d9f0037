#include "stack/code_map.h"

#include "base/pathname.h"
#include "base/text.h"
#include "tracee/proc.h"

typedef struct Mapping {
    uint64_t start, end, offset, inode;
    char *path;
    bool is_resolved; /* whether the next two are known */
    ModuleId module;
    uint64_t bias;
} Mapping;

static char *skip_field(char *text)
{
    text += strspn(text, " ");
    return text + strcspn(text, " ");
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH" */
static void add_mapping(CodeMap *map, char *line)
{
    Mapping mapping = {.start = strtoull(line, &line, 16)};
    if (*line != '-')
        return;
    mapping.end = strtoull(line + 1, &line, 16);
    if (strnlen(line, 4) < 4 || line[3] != 'x')
        return;
    mapping.offset = strtoull(skip_field(line), &line, 16);
    mapping.inode = strtoull(skip_field(line), &line, 10);
    line += strspn(line, " ");
    mapping.path = *line ? copy_text(line) : NULL;
    APPEND(map->mappings, map->count, mapping);
}

static void read_mappings(CodeMap *map, pid_t tid)
{
    code_map_free(map);
    map->is_fresh = true;
    map->program = proc_link(tid, "exe");
    AUTO_BUFFER Buffer text = {0};
    if (proc_read(tid, "maps", &text) < 0)
        return;
    for (char *rest = text.data; rest;)
        add_mapping(map, strsep(&rest, "\n"));
}

static Mapping *find_mapping(const CodeMap *map, uint64_t address)
{
    for (size_t i = 0; i < map->count; i++)
        if (map->mappings[i].start <= address && address < map->mappings[i].end)
            return &map->mappings[i];
    return NULL;
}

/* Any other library may have been unloaded since, and another one put in its place. */
static bool is_lasting(const CodeMap *map, const Mapping *mapping)
{
    return mapping->path && (same_optional(mapping->path, map->program) ||
                             after_prefix(path_base(mapping->path), "libc.so"));
}

static Module *open_if_mapped(const char *path, const Mapping *mapping)
{
    Module *const module = module_open(path);
    /* Overlay file systems keep a layer's number in the upper bits. */
    return module && (uint32_t)module->id.inode == (uint32_t)mapping->inode ? module : NULL;
}

static Module *open_mapped(const CodeMap *map, pid_t tid, const Mapping *mapping)
{
    if (!mapping->path || mapping->path[0] != '/')
        return NULL;
    if (same_optional(mapping->path, map->program))
        return module_open(proc_path(tid, "exe").text);
    AUTO_FREE char *inside = format_text("%s%s", proc_path(tid, "root").text, mapping->path);
    Module *const module = open_if_mapped(inside, mapping);
    return module ? module : open_if_mapped(mapping->path, mapping);
}

static Module *resolve(const CodeMap *map, pid_t tid, Mapping *mapping, uint64_t address)
{
    Module *module = mapping->is_resolved ? module_find(&mapping->module) : NULL;
    if (module)
        return module;
    module = open_mapped(map, tid, mapping);
    uint64_t within = 0;
    if (!module ||
        !elf_load_address(&module->elf, address - mapping->start + mapping->offset, &within))
        return NULL;
    mapping->is_resolved = true;
    mapping->module = module->id;
    mapping->bias = address - within;
    return module;
}

bool code_map_find(CodeMap *map, pid_t tid, uint64_t address, Code *ret_code)
{
    Mapping *mapping = find_mapping(map, address);
    if (!map->is_fresh && !(mapping && is_lasting(map, mapping))) {
        read_mappings(map, tid);
        mapping = find_mapping(map, address);
    }
    if (!mapping)
        return false;
    Module *const module = resolve(map, tid, mapping, address);
    *ret_code = (Code){mapping->path, module, address - mapping->bias, mapping->bias};
    return true;
}

void code_map_free(CodeMap *map)
{
    for (size_t i = 0; i < map->count; i++)
        free(map->mappings[i].path);
    free(map->mappings);
    free(map->program);
    *map = (CodeMap){0};
}
