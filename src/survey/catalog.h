/* The mutations of all registries, and all that is wrong with them. */
#pragma once

#include "survey/mutation.h"

#include <jansson.h>

/* Set `sources.root` and `command`, and zero the rest. */
typedef struct {
    Sources sources;
    const StringList *command; /* unless it is empty, it overrides the registries' */
    Mutation *mutations;
    size_t count;
    StringList faults;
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
} MutationDraft;

MutationDraft draft_begin(Catalog *catalog, const char *registry, const char *name);
void draft_fault(MutationDraft *draft, const char *format, ...) PRINTF_LIKE(2);

/* Returns NULL once it has noted the fault. */
const SourceFile *draft_source(MutationDraft *draft, const char *file);

/* Adds the mutation to the catalog if it is sound, and frees it if not. */
void draft_finish(MutationDraft *draft);

void read_replacements(Catalog *catalog, const char *registry, const json_t *document);
void read_mutation_report(Catalog *catalog, const char *registry, const json_t *document);
void read_unified_diff(Catalog *catalog, const char *registry, const char *text);
