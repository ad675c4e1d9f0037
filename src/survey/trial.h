/* One arm, of a control or of a mutant, in a process of its own; and a pool of them. */
#pragma once

#include "run/replaced_files.h"
#include "run/settings.h"
#include "survey/mutation.h"
#include "survey/trial_output.h"

#include <signal.h>

typedef struct {
    char *name; /* for a message */
    const StringList *build;
    const StringList *command;
    ARRAY_OF(ReplacedFile) files; /* it owns their contents */
    Nanoseconds timeout;
    uint64_t memory_limit; /* 0 for none */
    bool lists_project_reads;
    const Tally *spared;
    void *job; /* the caller's own */
    TrialOutput output;

    pid_t worker;
    int output_pipe;
    int record;
    bool ran_beside_another; /* another trial ran at the same time */
    uint64_t peak_memory;    /* as far as it was sampled */
    int worker_status;
    Run run;
} Trial;

/* The trial's shadow is to have that text in the file. It takes `contents` over. */
void trial_add_file(Trial *trial, const SourceFile *source, char *contents);

static inline bool trial_ran_out_of_memory(const Trial *trial)
{
    return trial->memory_limit > 0 && trial->peak_memory > trial->memory_limit;
}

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
    Nanoseconds next_sample; /* of the trials' memory */
    int interruption;        /* the signal, or 0 */
} Pool;

/* Until `pool_close`, signals that would end this process only interrupt the pool. */
int pool_open(const RunSettings *settings, Pool *ret_pool, Error *error);
void pool_close(Pool *pool);

typedef struct {
    /* Fills in the first part of a trial, or returns false if none can start beside those running.
     */
    bool (*prepare)(Trial *trial, size_t running, void *context);
    /* The trial is over, and its inventory is open. */
    int (*conclude)(Trial *trial, void *context, Error *error);
    void *context;
} Batch;

/* Runs `width` at a time until none is left, and none any more when it returns. An interruption is
 * no error. */
int pool_run(Pool *pool, const Batch *batch, size_t width, Error *error);
