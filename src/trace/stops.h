/* What to do at the stops of a thread that is making a call, or getting a signal. */
#pragma once

#include "trace/tracer.h"

void task_resume(Tracer *tracer, Task *task, int signal);

/* Each of these lets the thread go on, at once or when it may. */
void on_filter_stop(Tracer *tracer, Task *task);
void on_call_boundary(Tracer *tracer, Task *task);
void on_exec(Tracer *tracer, Task *task);
void on_signal_delivery(Tracer *tracer, Task *task, int signal);
void on_group_stop(Tracer *tracer, Task *task, int signal);

/* For a thread that has ended. */
void abandon_waiting_call(Tracer *tracer, Task *task);
