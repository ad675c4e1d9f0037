/* Starting COMMAND so that it is guarded from its first instruction, or not at all. */
#pragma once

#include "trace/observer.h"

typedef struct {
    pid_t pid;
    int channel; /* on which the child says why it did not get as far as COMMAND */
} Launch;

int launch_start(const TraceSetup *setup, Launch *ret_launch, Error *error);

/* Once the child has exited: fails if the guard could not be set up. */
int launch_finish(Launch *launch, int *ret_exec_error, Error *error);
