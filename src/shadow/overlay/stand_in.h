/*
 * In a user namespace, overlayfs cannot copy up what has another owner or group than ours, nor
 * anything below it. Such files get a stand-in of our own in the upper layer.
 */
#pragma once

#include "shadow/overlay/layers.h"

/* Makes those that are needed for `path` to be changed. Returns whether it made any. */
bool stand_in_make(Overlay *overlay, const char *path);

/* Makes those that most runs need, before anything can have them in use. */
void stand_in_make_early(Overlay *overlay, const StringList *vital);
