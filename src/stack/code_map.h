/* Where a process has its code. A zeroed CodeMap is one that has not been read yet. */
#pragma once

#include "stack/module.h"

#include <sys/types.h>

typedef struct {
    struct Mapping *mappings;
    size_t count;
    char *program;
    bool is_fresh; /* read since the thread stopped; whoever lets it run clears this */
} CodeMap;

typedef struct {
    const char *path; /* NULL for generated code; it lasts until the next lookup */
    Module *module;   /* NULL if the file cannot be read */
    uint64_t address; /* within the module */
    uint64_t bias;    /* what the process adds to such an address */
} Code;

/* Returns false if nothing that can run lies at the address. */
bool code_map_find(CodeMap *map, pid_t tid, uint64_t address, Code *ret_code);

void code_map_free(CodeMap *map);
