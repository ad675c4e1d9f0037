/* A stopped thread, and the system call that it is making. */
#pragma once

#include "tracee/abi.h"

#include <sys/types.h>

enum {
    ARGUMENT_COUNT = 6
};

typedef struct {
    pid_t tid;
    pid_t pid;
} Tracee;

typedef struct {
    Abi abi;
    long number;
    uint64_t arguments[ARGUMENT_COUNT];
} RawCall;

/* A call, and the place from which it was made. */
typedef struct {
    RawCall call;
    uint64_t next_instruction; /* 0 if there is no call */
    uint64_t stack;
} CallSite;
