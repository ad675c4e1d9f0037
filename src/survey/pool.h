/* Runs trials side by side, and stops them all when it is interrupted. */
#pragma once

#include "survey/trial.h"

typedef struct {
    const RunSettings *settings;
    Trial **running;
    size_t count;
    int signals;
    sigset_t inherited_mask;
    int interruption; /* the signal, or 0 */
} Pool;

/* Until `pool_close`, signals that would end this process only interrupt the pool. */
int pool_open(const RunSettings *settings, Pool *ret_pool, Error *error);
void pool_close(Pool *pool);

typedef struct {
    size_t count;
    size_t width; /* how many may run at a time */
    /* Fills in the first part of the trial with this number. */
    void (*prepare)(Trial *trial, void *context);
    /* The trial is over, and its inventory is open. */
    int (*conclude)(Trial *trial, void *context, Error *error);
    void *context;
} Batch;

/* Nothing runs any more when it returns. An interruption is no error. */
int pool_run(Pool *pool, const Batch *batch, Error *error);
