#include "stack/symbols.h"

#include <stdlib.h>

static int by_address(const void *left, const void *right)
{
    const Elf64_Sym *const a = left;
    const Elf64_Sym *const b = right;
    return (a->st_value > b->st_value) - (a->st_value < b->st_value);
}

void symbols_read(const ElfFile *file, Symbols *ret_symbols)
{
    const bool is_stripped = !elf_has_section(file, ".symtab");
    ElfBytes table = elf_read_section(file, is_stripped ? ".dynsym" : ".symtab");
    const ElfBytes names = elf_read_section(file, is_stripped ? ".dynstr" : ".strtab");
    Elf64_Sym *const all = (void *)table.bytes;
    size_t count = 0;
    for (size_t i = 0; i < table.size / sizeof *all; i++)
        if (ELF64_ST_TYPE(all[i].st_info) == STT_FUNC && all[i].st_shndx != SHN_UNDEF &&
            all[i].st_size > 0 && all[i].st_name < names.size)
            all[count++] = all[i];
    if (count > 0)
        qsort(all, count, sizeof *all, by_address);
    table.size = count * sizeof *all;
    *ret_symbols = (Symbols){table, names};
}

void symbols_free(Symbols *symbols)
{
    free(symbols->table.bytes);
    free(symbols->names.bytes);
}

const char *symbols_find(const Symbols *symbols, uint64_t address)
{
    const Elf64_Sym *const all = (const void *)symbols->table.bytes;
    size_t low = 0;
    size_t high = symbols->table.size / sizeof *all;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (all[middle].st_value <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || address - all[low - 1].st_value >= all[low - 1].st_size)
        return NULL;
    return symbols->names.bytes + all[low - 1].st_name;
}
