/* One arm, of a control or of a mutant, in a process of its own; and a pool of them. */
#pragma once

#include "run/settings.h"
#include "survey/capture.h"
#include "survey/mutation.h"

#include <signal.h>

typedef struct {
    const Mutation *mutation; /* a control takes only the commands from it */
    const Map *touched;       /* a control's SourceFiles; NULL for a mutant */
    Nanoseconds timeout;
    size_t number; /* the caller's own */
    Capture capture;

    pid_t worker;
    int output;
    int record;
    bool ran_beside_another; /* another trial ran at the same time */
    int worker_status;
    Run run;
} Trial;

bool trial_has_passed(const Trial *trial);
bool trial_build_has_failed(const Trial *trial);

/* Keeps the output beside the inventory, if that is in the store. */
void trial_store_output(const Trial *trial, const char *store);

/* Prints the last lines of the output on standard error. */
void trial_show_output(const Trial *trial);

/* Takes a trial that does not count out of the store. */
void trial_discard(Trial *trial, const char *store);

/* Runs trials side by side, and stops them all when it is interrupted. */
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
    /* Fills in the first part of the trial with this number, or returns false to skip it. */
    bool (*prepare)(Trial *trial, void *context);
    /* The trial is over, and its inventory is open. */
    int (*conclude)(Trial *trial, void *context, Error *error);
    void *context;
} Batch;

/* Runs `width` at a time, and none any more when it returns. An interruption is no error. */
int pool_run(Pool *pool, const Batch *batch, size_t width, Error *error);
