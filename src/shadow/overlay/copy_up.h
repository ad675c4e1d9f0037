/*
 * Overlayfs copies a file up in the process that changes it, and so under that one's file size
 * limit. A call that writes nothing would get SIGXFSZ, and fail or be restarted for ever.
 */
#pragma once

#include "shadow/overlay/layers.h"

/* Copies up what the call is about to and the caller's limit does not let it. */
Admission copy_up_past_limit(const Overlay *overlay, const Call *call);
