/* The throw-away view of the file system in which the arm lets writes land. */
#pragma once

#include "shadow/kind.h"

/* In the order in which "auto" tries them. Returns NULL past the last. */
const char *shadow_kind_name(size_t index);

/* Makes the first kind that was asked for and can be had. */
int shadow_make(const ShadowSetup *setup, Shadow **ret_shadow, Error *error);

/* As `view_open`, for a file that must be the shadow's own and not the host's. */
int shadow_open(Shadow *shadow, const char *path, int flags);
