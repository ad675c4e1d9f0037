/* Keeps the store from growing without end. A run that is still going is never touched. */
#pragma once

#include "store/retention.h"

enum {
    RUNS_ALWAYS_KEPT = 200
};

#define NO_AGE_LIMIT ((int64_t)-1)

typedef struct {
    uint64_t run_count;
    Sweep sweep;
} Pruned;

/*
 * Removes the runs that recorded nothing, those beyond the newest RUNS_ALWAYS_KEPT that hold no
 * lost data, and all that began `age_limit` seconds ago or earlier; then the contents that only
 * they had saved.
 */
int prune_store(const char *store, int64_t age_limit, Pruned *ret_pruned, Error *error);

/* For the end of each run: removes surplus audit and arm runs, in batches and without a word. */
void prune_store_in_passing(const char *store);
