/* Starting COMMAND so that it is guarded from its first instruction, or not at all. */
#pragma once

#include "syscall/filter.h"
#include "trace/observer.h"

typedef struct {
    pid_t pid;
    int channel; /* on which the child says why it did not get as far as COMMAND */
} Launch;

int launch_start(const TraceSetup *setup, Launch *ret_launch, Error *error);

/* Once the child has exited: fails if the guard could not be set up. */
int launch_finish(Launch *launch, int *ret_exec_error, Error *error);

/* Installs a filter in this process as a launch does. Returns a negative errno. */
int launch_install_filter(const Filter *filter);

/* Says why that failed, and returns -1. */
int launch_explain_refused_filter(int code, Error *error);

/* Causes that no setting will mend. They all start alike. */
#define KERNEL_LACKS "the kernel lacks "
#define KERNEL_ADVICE "it needs Linux 5.10 or later, and not an imitation such as gVisor"
#define NO_SYSCALL_INFO KERNEL_LACKS "PTRACE_GET_SYSCALL_INFO, which describes a stopped call"
