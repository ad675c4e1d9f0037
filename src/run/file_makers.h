/* What the run has made, and in which test. A zeroed FileMakers is an empty one. */
#pragma once

#include "base/map.h"
#include "model/effect.h"

typedef struct MadeFile MadeFile;

typedef struct {
    MadeFile *top;
    Map tests; /* their names, each once */
} FileMakers;

typedef struct {
    bool is_runs;     /* it, or a directory above it, owes nothing to the machine */
    const char *test; /* that left it; for a directory, only if that test alone put files in it */
} Making;

Making file_makers_find(const FileMakers *makers, const char *path);

/* The run made the file or all that it holds. `test` may be NULL. */
void file_makers_add(FileMakers *makers, const char *path, mode_t type, const char *test);

/* What is below a directory keeps its makers. */
void file_makers_move(FileMakers *makers, const Effect *from, const Effect *to, const char *test);

/* A test added to a file that nobody in the run had made. */
void file_makers_append(FileMakers *makers, const char *path, const char *test);

void file_makers_remove(FileMakers *makers, const char *path);
void file_makers_free(FileMakers *makers);
