/*
 * A walk on a thread of its own, made only so that the modules learn what a later one will need.
 * There is one at a time, and while it runs nobody else may touch a module.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Of a stopped thread. It waits a moment, in which most walks end. */
void background_walk_start(pid_t tid);

bool background_walk_is_running(void);

/* Waits for its end, if there is one. */
void background_walk_finish(void);
