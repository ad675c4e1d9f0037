/* A program or library on disk. All the processes that load it share what is learnt about it. */
#pragma once

#include "base/map.h"
#include "model/origin.h"
#include "stack/elf.h"
#include "stack/go_table.h"

/* One version of one file. */
typedef struct {
    uint64_t device, inode, size, seconds, nanoseconds;
} ModuleId;

typedef struct {
    ModuleId id;
    ElfFile elf;
    Symbols symbols;
    GoTable go;                /* without bytes unless it is a Go program */
    struct DebugInfo *details; /* NULL without libdw */
    bool has_lines;
    Map sites;
} Module;

typedef struct {
    bool is_known; /* whether libunwind has looked */
    void *rules;   /* NULL if it found none that it understands */
    bool is_signal_frame;
} LibunwindRules;

/* What lies at one address. */
typedef struct {
    Stack frames; /* more than one where code is inlined; they name no module */
    bool is_go;
    bool has_go_frame;
    LibunwindRules libunwind;
} Site;

/* Returns NULL for what is not a 64-bit ELF file. The module lasts until `modules_trim`. */
Module *module_open(const char *path);

/* Returns NULL unless that module is still open. */
Module *module_find(const ModuleId *id);

/* Bounds the memory and the descriptors that modules hold. */
void modules_trim(void);

Site *module_site(Module *module, uint64_t address);

/*
 * Between these two, `module_open` and `module_site` return NULL where they would have to read much
 * of a big file. The second returns whether one did.
 */
void modules_begin_refusing(void);
bool modules_end_refusing(void);
