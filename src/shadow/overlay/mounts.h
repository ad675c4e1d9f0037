/* Building the overlay's tree of mounts. */
#pragma once

#include "shadow/kind.h"

/* One of the host's own files that the run is to reach: a live socket, or an inherited output. */
typedef struct {
    const char *path;
    int mount;
} Passage;

typedef struct {
    Passage *items;
    size_t count;
} Passages;

/*
 * Moves the calling process into new namespaces, with an overlay over every writable mount. Returns
 * a descriptor of the directory of layers, or -1. It is for a child that exits afterwards.
 */
int overlay_build_mounts(const ShadowSetup *setup, Passages *passages, Error *error);

/* This looks their directories up, which can then get no stand-ins, so those must come first. */
void overlay_attach_passages(const Passages *passages);
