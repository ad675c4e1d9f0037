/* The sections and symbols of a 64-bit ELF file, through libelf. Nothing in it is trusted. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int fd;
    Elf *handle;
    size_t names_section;
    uint64_t first_address; /* where the file's first byte asks to be loaded */
} ElfFile;

/* Bytes that were read from the file, with a NUL after them. The holder frees `bytes`. */
typedef struct {
    char *bytes;
    size_t size;
    uint64_t address; /* before relocation */
} ElfBytes;

/* Returns false, with nothing to close, for what is not such a file. */
bool elf_open(const char *path, ElfFile *ret_file);
void elf_close(ElfFile *file);

/* The address, before relocation, at which the byte at `offset` in the file is loaded. */
bool elf_load_address(const ElfFile *file, uint64_t offset, uint64_t *ret_address);

bool elf_has_section(const ElfFile *file, const char *name);

/* Before relocation, or 0 for a section that is missing. */
uint64_t elf_section_address(const ElfFile *file, const char *name);

/* A section that is missing gives no bytes. */
ElfBytes elf_read_section(const ElfFile *file, const char *name);

/* Whether a section holds these bytes. */
bool elf_section_holds(const ElfFile *file, const char *name, const void *wanted, size_t size);

/* The address of a symbol that the file defines, before relocation, or 0. */
uint64_t elf_symbol_address(const ElfFile *file, const char *name);

typedef struct {
    ElfBytes table; /* only its functions, in order of address */
    ElfBytes names;
} Symbols;

void symbols_read(const ElfFile *file, Symbols *ret_symbols);
void symbols_free(Symbols *symbols);

/* Returns a mangled name, or NULL. It never takes a neighbour for a function that was stripped. */
const char *symbols_find(const Symbols *symbols, uint64_t address);
