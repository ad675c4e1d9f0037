/* The mutations of all registries, and all that is wrong with them. */
#pragma once

#include "survey/mutation.h"

#include <jansson.h>

/* A mutation that cannot be made. It stops a survey only if it is chosen. */
typedef struct {
    char *name;
    StringList files; /* relative to the root */
    size_t first_fault;
    size_t end_of_faults;
} FaultyEntry;

/* Set `sources.root` and `command`, and zero the rest. */
typedef struct {
    Sources sources;
    const StringList *command; /* unless it is empty, it overrides the registries' */
    bool needs_no_command;
    Mutation *mutations;
    size_t count;
    StringList faults;
    ARRAY_OF(FaultyEntry) faulty;
} Catalog;

/* Reads a registry of any kind. `path` must outlive the catalog. */
void catalog_load(Catalog *catalog, const char *path);

void catalog_free(Catalog *catalog);

/* ---- For the readers of each kind ---- */

/* A mutation that is being read. With no name, it stands for the registry as a whole. */
typedef struct {
    Catalog *catalog;
    Mutation mutation;
    bool is_faulty;
    size_t first_fault;
    StringList files;
} MutationDraft;

MutationDraft draft_begin(Catalog *catalog, const char *registry, const char *name);
void draft_fault(MutationDraft *draft, const char *format, ...) PRINTF_LIKE(2);

/* Returns NULL once it has noted the fault. */
const SourceFile *draft_source(MutationDraft *draft, const char *file);

/* Adds it to the catalog: as a mutation if it is sound, and else as a faulty entry. */
void draft_finish(MutationDraft *draft);

void read_replacements(Catalog *catalog, const char *registry, const json_t *document);
void read_mutation_report(Catalog *catalog, const char *registry, const json_t *document);
void read_unified_diff(Catalog *catalog, const char *registry, const char *text);
