/*
 * The files that COMMAND inherits open for writing. The host's own is mounted on each one's name,
 * so that a write by that name and one through the descriptor meet in the same file.
 */
#pragma once

#include "shadow/overlay/layers.h"

/* Takes note of those that the builder has mounted. */
void outputs_find(Overlay *overlay, const StringList *paths);

/* Unmounts those that the effect is about to change or move, and corrects its place. */
void outputs_withdraw(Shadow *shadow, Effect *effect);

void outputs_free(Overlay *overlay);
