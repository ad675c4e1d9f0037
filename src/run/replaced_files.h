/* Files that have other contents in the shadow than on the host, from before COMMAND starts. */
#pragma once

#include "base/error.h"
#include "shadow/shadow.h"
#include "store/journal.h"

#include <time.h>

typedef struct ReplacedFile {
    const char *path; /* canonical, of a regular file that the host has */
    const char *contents;
    struct timespec modified;
} ReplacedFile;

/* A hard link that keeps the old contents is a gap. */
int replace_files(Shadow *shadow, Journal *journal, const ReplacedFile *files, size_t count,
                  Error *error);
