/* For the targets that read mutations of the files in tests/fuzz/checkout. */
#pragma once

#include "fuzz.h"

#include "base/pathname.h"
#include "survey/catalog.h"

static inline Catalog empty_catalog(void)
{
    static const StringList no_command;
    static const char *root;
    if (!root)
        root = allocated(path_real(SOURCE_DIRECTORY "/tests/fuzz/checkout"));
    return (Catalog){.sources.root = root, .command = &no_command};
}

/* Whatever was accepted must be fit to apply. */
static inline void check_and_free(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const Mutation *const mutation = &catalog->mutations[i];
        assert(mutation->edit_count > 0);
        for (size_t k = 0; k < mutation->edit_count; k++) {
            const Edit *const edit = &mutation->edits[k];
            assert(edit->start <= edit->end && edit->end <= edit->source->length);
            assert(path_below(edit->source->path, catalog->sources.root));
            free(mutation_text(mutation, edit->source));
        }
    }
    catalog_free(catalog);
}
