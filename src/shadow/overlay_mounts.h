/* Building the overlay's tree of mounts. */
#pragma once

#include "shadow/shadow.h"

/*
 * Moves the calling process into new namespaces, with an overlay over every writable mount. Returns
 * a descriptor of the directory of layers, or -1. It is for a child that exits afterwards.
 */
int overlay_build_mounts(const ShadowSetup *setup, Error *error);
