/* A running process's environment as it is now. /proc shows only what it started with. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/*
 * Returns a variable's value, or NULL. `memo` is two words that start as zero and make the next
 * look at the same program image cheap.
 */
char *live_environment_get(pid_t tid, const char *name, uint64_t memo[2]);
