#include "stack/module.h"

#include "base/memory.h"
#include "config.h"
#include "stack/debug_info.h"
#include "stack/demangle.h"

#include <sys/stat.h>

enum {
    MOST_OPEN_MODULES = 24,
    SLOW_TO_READ = 3 * 1024 * 1024,
};

/* The one that was used longest ago comes first. */
static Map open_modules;

static bool is_refusing;
static bool has_refused;

void modules_begin_refusing(void)
{
    is_refusing = true;
    has_refused = false;
}

bool modules_end_refusing(void)
{
    is_refusing = false;
    return has_refused;
}

static bool refuses(const ModuleId *id)
{
    has_refused = has_refused || (is_refusing && id->size >= SLOW_TO_READ);
    return is_refusing && has_refused;
}

static Key id_key(const ModuleId *id)
{
    return (Key){id, sizeof *id};
}

static void read_go_table(Module *module)
{
    ElfBytes section = elf_read_section(&module->elf, ".gopclntab");
    if (!section.bytes)
        section = elf_read_section(&module->elf, ".data.rel.ro.gopclntab");
    if (!section.bytes)
        return;
    bool is_valid = go_table_parse(section, 0, &module->go);
    if (is_valid && module->go.text_start == 0) {
        const uint64_t start = elf_symbol_address(&module->elf, "runtime.text");
        /* Linked with C, the Go code is not the first in its section. */
        const bool starts_section = !elf_has_section(&module->elf, ".init");
        const uint64_t text = elf_section_address(&module->elf, ".text");
        is_valid =
            (start || starts_section) && go_table_parse(section, start ? start : text, &module->go);
    }
    if (!is_valid) {
        free(section.bytes);
        module->go = (GoTable){0};
    }
}

Module *module_find(const ModuleId *id)
{
    Module *const module = map_remove(&open_modules, id_key(id));
    if (module)
        map_put(&open_modules, id_key(id), module);
    return module;
}

Module *module_open(const char *path)
{
    struct stat info;
    if (stat(path, &info) < 0 || !S_ISREG(info.st_mode))
        return NULL;
    const ModuleId id = {info.st_dev, info.st_ino, (uint64_t)info.st_size,
                         (uint64_t)info.st_ctim.tv_sec, (uint64_t)info.st_ctim.tv_nsec};
    Module *module = module_find(&id);
    ElfFile elf;
    if (module || refuses(&id) || !elf_open(path, &elf))
        return module;
    module = NEW(Module);
    module->id = id;
    module->elf = elf;
    symbols_read(&elf, &module->symbols);
    read_go_table(module);
#ifdef HAVE_LIBDW
    module->details = debug_info_open(elf.handle);
    module->has_lines = elf_has_section(&elf, ".debug_line");
#endif
    map_put(&open_modules, id_key(&id), module);
    return module;
}

static void site_free(void *value)
{
    Site *const site = value;
    stack_free(&site->frames);
    free(site->libunwind.rules);
    free(site);
}

void modules_trim(void)
{
    while (map_count(&open_modules) > MOST_OPEN_MODULES) {
        Module *const module = map_value(map_first(&open_modules));
        map_remove(&open_modules, id_key(&module->id));
        map_free(&module->sites, site_free);
#ifdef HAVE_LIBDW
        debug_info_close(module->details);
#endif
        free(module->go.section.bytes);
        symbols_free(&module->symbols);
        elf_close(&module->elf);
        free(module);
    }
}

static void describe_go(const GoLocation *where, Site *site)
{
    Stack *const stack = &site->frames;
    if (where->inlined_file)
        APPEND(stack->frames, stack->count,
               (Frame){.file = copy_text(where->inlined_file), .line = where->inlined_line});
    APPEND(
        stack->frames, stack->count,
        (Frame){copy_text(where->function), NULL, copy_optional(where->file), .line = where->line});
    site->is_go = true;
    site->has_go_frame = where->has_frame;
}

static void describe_native(const Module *module, uint64_t address, Stack *stack)
{
#ifdef HAVE_LIBDW
    debug_info_describe(module->details, address, stack);
#endif
    if (stack->count == 0)
        APPEND(stack->frames, stack->count, (Frame){0});
    /* A symbol has its namespaces even where the debugging information gives a bare name. */
    const char *const symbol = symbols_find(&module->symbols, address);
    if (symbol)
        replace_text(&stack->frames[stack->count - 1].function, demangle(symbol));
}

Site *module_site(Module *module, uint64_t address)
{
    Site *site = map_get(&module->sites, NUMBER_KEY(address));
    if (site)
        return site;
    GoLocation where;
    const bool is_go = module->go.section.bytes && go_table_find(&module->go, address, &where);
    if (!is_go && module->has_lines && refuses(&module->id))
        return NULL;
    site = NEW(Site);
    if (is_go)
        describe_go(&where, site);
    else
        describe_native(module, address, &site->frames);
    map_put(&module->sites, NUMBER_KEY(address), site);
    return site;
}
