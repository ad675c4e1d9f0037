/*
 * Small contents, many to a file, because making a file costs far more than writing to one.
 * A pack is a row of entries: the digest's 32 bytes, the size in 4 with the lowest first, and the
 * content. Only its maker appends to it. Failures are negative errnos.
 */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/map.h"
#include "model/digest.h"

#define PACK_PREFIX "pack-"

enum {
    LARGEST_PACKED = 64 * 1024
};

/* All the packs in one directory. They are read when a content is first asked for. */
typedef struct {
    int directory;
    bool is_indexed;
    StringList names;
    Map slots; /* by digest */
    int own;   /* the pack that we append to, which is the last of `names`; or -1 */
    off_t own_size;
} Packs;

#define PACKS_IN(fd) ((Packs){.directory = (fd), .own = -1})

int packs_add(Packs *packs, const Digest *digest, const void *bytes, size_t size);

/* Appends the content to `out`. Gives -ENOENT if no pack has it, and -EBADMSG if it is damaged. */
int packs_read(Packs *packs, const Digest *digest, Buffer *out);

/* The pack that has a content which `packs_read` has found. */
const char *packs_name_of(const Packs *packs, const Digest *digest);

void packs_free(Packs *packs);

typedef struct {
    uint64_t count;
    uint64_t bytes;
} Dropped;

/*
 * Rewrites a pack with only the contents that are `wanted`, and takes those out of that map, so
 * that the next pack does not keep them too. Nobody else may be using the directory.
 */
int pack_thin_out(int directory, const char *name, Map *wanted, Dropped *dropped);
