/* The files that are mutated, as the checkout had them when the survey began. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "model/survey.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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
