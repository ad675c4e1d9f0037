/* Files that have other contents in the shadow than on the host, from before COMMAND starts. */
#pragma once

#include "base/error.h"
#include "inventory/journal.h"
#include "shadow/shadow.h"

#include <time.h>

typedef struct PlantedFile {
    const char *path; /* canonical, of a regular file that the host has */
    const char *contents;
    struct timespec modified;
} PlantedFile;

/* A hard link that keeps the old contents is a gap. */
int plant_files(Shadow *shadow, Journal *journal, const PlantedFile *files, size_t count,
                Error *error);
