/* One way to break the code, whichever kind of registry it came from. */
#pragma once

#include "base/list.h"
#include "survey/source.h"

/* The bytes from `start` up to `end` give way to `replacement`. */
typedef struct {
    const SourceFile *source;
    size_t start;
    size_t end;
    char *replacement;
} Edit;

typedef struct {
    char *name;
    const char *registry;
    char *expect_red; /* or NULL */
    StringList command;
    StringList build; /* empty if there is none */
    Edit *edits;      /* one for each file */
    size_t edit_count;
} Mutation;

/* The file's text with the mutation's edits so far. */
char *mutation_text(const Mutation *mutation, const SourceFile *source) NEVER_NULL;

/* Adds an edit whose offsets are in that text. */
void mutation_add_edit(Mutation *mutation, const SourceFile *source, size_t start, size_t end,
                       const char *replacement);

bool mutation_changes_nothing(const Mutation *mutation);

void mutation_free(Mutation *mutation);
