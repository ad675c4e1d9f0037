/* Files that have other contents in the shadow than on the host, from before COMMAND starts. */
#pragma once

#include "base/error.h"
#include "shadow/shadow.h"

#include <time.h>

typedef struct PlantedFile {
    const char *path; /* canonical, of a regular file that the host has */
    const char *contents;
    struct timespec modified;
} PlantedFile;

int plant_files(Shadow *shadow, const PlantedFile *files, size_t count, Error *error);
