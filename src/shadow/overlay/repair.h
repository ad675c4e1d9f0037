/* Making up for the ways in which overlayfs, in a user namespace above all, is not a real disk. */
#pragma once

#include "shadow/overlay/layers.h"

Admission overlay_prepare(Shadow *shadow, const Call *call);
ShadowedResult overlay_repair(Shadow *shadow, Call *call, long result);

/* For a file that the tracer itself is about to change. */
void overlay_prepare_file(Shadow *shadow, const char *path, const struct stat *info);
