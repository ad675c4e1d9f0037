/* The tables of system calls. They drive the filter, the decoding and the manual. */
#pragma once

#include "syscall/call.h"

extern const Syscall syscalls[];
extern const size_t syscall_count;

/* Calls that change nothing outside their process, or only through a descriptor already judged. */
extern const Syscall harmless_syscalls[];
extern const size_t harmless_syscall_count;

/* The rows of both tables, one after the other. Returns NULL past the last. */
const Syscall *syscall_at(size_t index);

/* These look in both tables, and return NULL or NO_NUMBER for a call that is in neither. */
const Syscall *syscall_by_number(Abi abi, long number);
const Syscall *syscall_by_name(const char *name);
int syscall_number(Abi abi, const char *name);

/* Finds the call's row, and runs its decoder. */
Call *call_decode(RunResources *resources, const Tracee *tracee, const RawCall *raw);

/* Shorthands for both tables. */
#define NONE NO_NUMBER
#define AT_PATH .at = ARG(0), .path = ARG(1)
#define LINK_PATH .path = ARG(0), .last = LAST_KEPT
#define INTERRUPTIBLE                 \
    .interruptible = &(const Trigger) \
    {                                 \
        .when = STOP_ALWAYS           \
    }
#define INTERRUPTIBLE_IF(test, index, value)                               \
    .interruptible = &(const Trigger)                                      \
    {                                                                      \
        .when = STOP_IF_##test, .operand = ARG(index), .constant = (value) \
    }
