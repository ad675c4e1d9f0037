/* One arm, of a control or of a mutant, in a process of its own. */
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

/* The worker gets `mask` as its signal mask. */
int trial_start(Trial *trial, const RunSettings *settings, const sigset_t *mask, Error *error);

/* Takes in what can be read from `output`. At its end, reaps the worker and returns false. */
bool trial_read(Trial *trial);

/* Opens the inventory of a trial that is over. It fails if the arm itself did. */
int trial_conclude(Trial *trial, Error *error);

bool trial_has_passed(const Trial *trial);
bool trial_has_timed_out(const Trial *trial);
bool trial_build_has_failed(const Trial *trial);

/* Keeps the output beside the inventory, if that is in the store. */
void trial_store_output(const Trial *trial, const char *store);

/* Prints the last lines of the output on standard error. */
void trial_show_output(const Trial *trial);

/* Takes a trial that does not count out of the store. */
void trial_discard(Trial *trial, const char *store);

void trial_free(Trial *trial);
