/* Which function of an ELF file holds an address. */
#pragma once

#include "stack/elf.h"

typedef struct {
    ElfBytes table; /* only its functions, in order of address */
    ElfBytes names;
} Symbols;

void symbols_read(const ElfFile *file, Symbols *ret_symbols);
void symbols_free(Symbols *symbols);

/* Returns a mangled name, or NULL. It never takes a neighbour for a function that was stripped. */
const char *symbols_find(const Symbols *symbols, uint64_t address);
