/* The elements of one JSON array, kept in a nameless file until the inventory is written. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/types.h>

/* A zeroed Spool with a `directory` is an empty one. A short one never touches the disk. */
typedef struct {
    const char *directory;
    Buffer pending;
    size_t count;
    bool has_file;
    int fd;
    off_t file_size;
    bool is_disk_full; /* the rest stays in memory */
    int failure;       /* the first negative errno */
} Spool;

/* Adds an object, given as its members without the braces. */
void spool_add(Spool *spool, const Buffer *members);

/* Emits the members of an object that were not known when it was added. */
typedef void SpoolFinisher(Buffer *out, size_t index, const void *context);

/* Writes `,"KEY":[...]`, an object a line. `finish` may be NULL. Returns 0 or a negative errno. */
int spool_write_array(const Spool *spool, const char *key, SpoolFinisher *finish,
                      const void *context, int fd);

void spool_free(Spool *spool);
