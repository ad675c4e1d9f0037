/* Calls that a thread is made to run before its next call of its own. */
#pragma once

#include "trace/tracer.h"

/* At a call's entry and exit, for a thread that has injected calls pending. */
void injected_call_begin(Task *task, Abi abi);
void injected_call_finish(Task *task, long result);

/* The descriptor, or with AT_FDCWD the working directory, is to be pointed at `path`. */
void injected_call_add(Task *task, int fd, const char *path);

void injected_calls_free(Task *task);

/* Injects calls into every thread that holds what used to be at or below `from`. */
void injected_calls_follow_move(Tracer *tracer, const char *from, const char *to, bool is_deleted);
