/* The .gopclntab section, which even a stripped Go program keeps. Nothing in it is trusted. */
#pragma once

#include "stack/elf.h"

typedef struct {
    ElfBytes section;
    uint64_t text_start;
    uint64_t function_count;
    size_t function_size;
    unsigned instruction_unit; /* lengths of code are multiples of this many bytes */
    /* Where each of its tables starts in the section. */
    uint64_t names, units, files, values, functions;
} GoTable;

/* The texts point into the table. What is unknown is NULL, or line 0. */
typedef struct {
    const char *function;
    const char *file;
    unsigned line;
    const char *inlined_file; /* set if the address is in code that was inlined at `line` */
    unsigned inlined_line;
    bool has_frame; /* whether the function has saved its caller's frame pointer by now */
} GoLocation;

/*
 * Borrows `section`, and returns false if it has not the layout of Go 1.18 or later.
 * `text_start` serves where the table leaves that to be filled in at run time.
 */
bool go_table_parse(ElfBytes section, uint64_t text_start, GoTable *ret_table);

bool go_table_find(const GoTable *table, uint64_t address, GoLocation *ret_location);
