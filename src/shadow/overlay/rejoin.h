/*
 * In a user namespace overlayfs has no index, so copying up one name of a file parts it from its
 * other names, and removing one leaves their count as it was. These link them again beforehand.
 */
#pragma once

#include "shadow/overlay/layers.h"

/* Returns how the shadow will differ from a real disk, or NULL. */
const char *rejoin_before(Overlay *overlay, const Effect *effect);

/* For a file that the tracer itself is about to change. */
void rejoin_file(Shadow *shadow, const char *path, const struct stat *info);

/* For a directory that is about to be moved file by file. */
void rejoin_below(Overlay *overlay, const char *directory);

/* For a file that has just got another name. `source` is as it was before the call. */
void rejoin_after_link(const Overlay *overlay, const Place *source);
