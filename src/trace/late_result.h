/*
 * Saves the second stop of a call that makes or removes a private file: whether the name is there
 * afterwards says how it ended. Only in a long row of such calls, since that gives no errno.
 */
#pragma once

#include "trace/tracer.h"

/* For a call in flight whose observer can wait. Changes what the thread awaits, if it may. */
void late_result_choose(Tracer *tracer, Task *task);

/* For a result that was seen. */
void late_result_count(Task *task, long result);

/* Before any event is handled. `task` is whose it is, or NULL. */
void late_result_look(Tracer *tracer, const Task *task);

/* Before another thread's call is let run, which may change the same name. */
void late_result_await(Tracer *tracer, const Call *other);
