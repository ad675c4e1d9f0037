/* The shadow that is made of overlayfs mounts, in a mount namespace of its own. */
#pragma once

#include "shadow/kind.h"

extern const ShadowKind overlay_shadow;
