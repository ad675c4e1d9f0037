/* What those who prune the store must know about histories. */
#pragma once

#include "base/error.h"
#include "store/packs.h"

#include <stdbool.h>
#include <stdint.h>

/* Whether it may have saved what its log no longer tells of: that is missing or has no end. */
bool history_is_incomplete(const char *store, const char *id);

/*
 * Whether a run changed or removed, for real, something that was there before it, so that the
 * store may have the only copy. In doubt, as for a history that is damaged or cut off, it did.
 */
bool history_holds_lost_data(const char *store, const char *id);

typedef struct {
    bool was_busy; /* a run, a replay or a restore is using the objects, so none was removed */
    char incomplete_run[64]; /* nor was any if this names a run, which may need any of them */
    Dropped dropped;
} Sweep;

/*
 * Removes the objects that no run in the store refers to. It never waits. A process that has a
 * history open counts as using them, so call it after `run_history_free`.
 */
int history_sweep(const char *store, Sweep *ret_sweep, Error *error);
