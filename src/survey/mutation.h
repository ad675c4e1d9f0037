/* One way to break the code, whichever kind of registry it came from, and the files it edits. */
#pragma once

#include "base/map.h"
#include "model/survey.h"

/* A file that is mutated, as the checkout had it when the survey began. */
typedef struct {
    char *path;       /* canonical */
    const char *name; /* the part of `path` below the root */
    char *text;
    size_t length;
} SourceFile;

/* Set `root`, which is canonical, and zero the rest. */
typedef struct {
    const char *root;
    Map by_path;
} Sources;

/* Reads a file once. Returns NULL, with an error, unless it is a text file inside the root. */
const SourceFile *sources_get(Sources *sources, const char *file, Error *error);

void sources_free(Sources *sources);

/* Returns `text` with the line ends that the source has. */
char *source_style_line_ends(const SourceFile *source, const char *text) NEVER_NULL;

/* The mutation-testing-report format comes from JavaScript, which counts UTF-16 units. */
typedef enum {
    COLUMNS_UTF16,
    COLUMNS_BYTES
} Columns;

Position source_position(const SourceFile *source, size_t offset);

/* Returns false for a position that the source does not have. */
bool source_offset(const SourceFile *source, Position position, Columns columns,
                   size_t *ret_offset);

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
    char *expect_red;        /* or NULL */
    char *completion_marker; /* these two likewise */
    char *progress_pattern;
    int64_t fewest_ticks;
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
