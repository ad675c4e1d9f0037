/* Runs a command and follows its whole process tree. What its calls may do is for others to say. */
#pragma once

#include "trace/observer.h"

/* Returns once every process has exited. On failure COMMAND has not started, or has been killed. */
int trace_command(const TraceSetup *setup, TraceResult *ret_result, Error *error);

/* Kills every process of the run at once, and waits for them. It allocates nothing. */
void trace_abort(void);

/*
 * Files were copied. Whoever holds the old ones is made to take the new: all who hold them if they
 * were deleted, else those who only read them.
 */
void trace_follow_move(const char *from, const char *to, bool is_deleted);
