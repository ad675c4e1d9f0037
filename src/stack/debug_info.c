#include "stack/debug_info.h"

#include "base/map.h"
#include "base/pathname.h"
#include "stack/demangle.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum {
    DEEPEST_SCOPE = 128
};

struct DebugInfo {
    Elf *elf;
    Dwarf_CFI *unwind_table;
    Dwarf *dwarf;
    Map frame_rules;
};

DebugInfo *debug_info_open(Elf *elf)
{
    DebugInfo *const info = NEW(DebugInfo);
    info->elf = elf;
    info->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    return info;
}

void debug_info_close(DebugInfo *info)
{
    map_free(&info->frame_rules, free);
    dwarf_end(info->dwarf);
    dwarf_cfi_end(info->unwind_table);
    free(info);
}

Dwarf_Frame *debug_info_frame_rules(DebugInfo *info, uint64_t address)
{
    Dwarf_Frame *rules = map_get(&info->frame_rules, NUMBER_KEY(address));
    if (rules)
        return rules;
    if (!info->unwind_table)
        info->unwind_table = dwarf_getcfi_elf(info->elf);
    if (dwarf_cfi_addrframe(info->unwind_table, address, &rules) != 0 &&
        dwarf_cfi_addrframe(dwarf_getcfi(info->dwarf), address, &rules) != 0)
        return NULL;
    map_put(&info->frame_rules, NUMBER_KEY(address), rules);
    return rules;
}

/* Code that the linker dropped is left at address 0, where it can seem to cover live code. */
static bool covers(Dwarf_Die *entry, uint64_t address)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
        if (start > 1 && start <= address && address < end)
            return true;
    return false;
}

static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *ret_unit)
{
    if (dwarf_addrdie(dwarf, address, ret_unit) && covers(ret_unit, address))
        return true;
    /* Clang writes no index of addresses. */
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, NULL, ret_unit, NULL) == 0;)
        if (covers(ret_unit, address))
            return true;
    return false;
}

static bool only_groups(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

/*
 * Fills `path` with the entries that lead to the innermost one that covers an address, and returns
 * their number. dwarf_getscopes would miss the functions that Rust puts inside namespaces.
 */
static size_t find_scopes(Dwarf_Die *unit, uint64_t address, Dwarf_Die path[DEEPEST_SCOPE])
{
    size_t found = 0;
    size_t depth = 0;
    if (dwarf_child(unit, &path[0]) != 0)
        return 0;
    for (;;) {
        const bool is_group = only_groups(dwarf_tag(&path[depth]));
        if (!is_group && covers(&path[depth], address))
            found = depth + 1;
        if ((is_group || found > depth) && depth + 1 < DEEPEST_SCOPE &&
            dwarf_child(&path[depth], &path[depth + 1]) == 0) {
            depth++;
            continue;
        }
        while (found <= depth && dwarf_siblingof(&path[depth], &path[depth]) != 0)
            if (depth-- == 0)
                return 0;
        if (found > depth)
            return found;
    }
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static unsigned number_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) == 0 ? (unsigned)value : 0;
}

static char *function_name(Dwarf_Die *entry)
{
    const char *const mangled = text_attribute(entry, DW_AT_linkage_name);
    return mangled ? demangle(mangled) : copy_optional(text_attribute(entry, DW_AT_name));
}

static Frame frame_at(Dwarf_Die *unit, const char *file, unsigned line)
{
    const char *const directory = text_attribute(unit, DW_AT_comp_dir);
    if (file && file[0] != '/' && directory && directory[0] == '/')
        return (Frame){.file = path_join(directory, file), .line = line};
    return (Frame){.file = copy_optional(file), .line = line};
}

static Frame call_site(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files = NULL;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0 || !dwarf_hasattr(inlined, DW_AT_call_file))
        return (Frame){0};
    return frame_at(unit,
                    dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL, NULL),
                    number_attribute(inlined, DW_AT_call_line));
}

void debug_info_describe(DebugInfo *info, uint64_t address, Stack *stack)
{
    Dwarf_Die unit;
    if (!info->dwarf || !find_unit(info->dwarf, address, &unit))
        return;
    Dwarf_Line *const row = dwarf_getsrc_die(&unit, address);
    int line = 0;
    dwarf_lineno(row, &line);
    Frame frame = frame_at(&unit, dwarf_linesrc(row, NULL, NULL), (unsigned)line);

    Dwarf_Die scopes[DEEPEST_SCOPE];
    for (size_t i = find_scopes(&unit, address, scopes); i-- > 0 && !frame.function;) {
        const int tag = dwarf_tag(&scopes[i]);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            frame.function = function_name(&scopes[i]);
        if (tag == DW_TAG_inlined_subroutine) {
            APPEND(stack->frames, stack->count, frame);
            frame = call_site(&unit, &scopes[i]);
        }
    }
    APPEND(stack->frames, stack->count, frame);
}
