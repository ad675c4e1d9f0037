/* Making up for the ways in which overlayfs, in a user namespace above all, is not a real disk. */
#pragma once

#include "shadow/overlay.h"

Admission overlay_prepare(Shadow *shadow, const Call *call);
Aftermath overlay_mend(Shadow *shadow, Call *call, long result);
