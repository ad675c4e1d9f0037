/* A running process's environment as it is now. /proc shows only what it started with. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Starts as zeros, and makes the next look for one variable in one program image cheap. */
typedef struct {
    uint64_t address;      /* of `environ` */
    size_t index;          /* where the variable was last */
    uint64_t hash_without; /* of the last array that did not have it */
} EnvironmentMemo;

/* Returns the variable's value, or NULL. */
char *live_environment_get(pid_t tid, const char *name, EnvironmentMemo *memo);
