/*
 * LeakSanitizer starts a helper that ptraces the program's threads to read their registers. A
 * thread can have one tracer only, so we hold the threads ourselves and answer the helper's few
 * calls.
 */
#pragma once

#include "trace/tracer.h"

/* At the entry of a ptrace call. Any other caller gets the kernel's EPERM, and the user a note. */
void leak_check_ptrace(Tracer *tracer, Task *task, const Call *call);

/* At the entry of a wait. Returns false if the caller stays stopped until its thread is held. */
bool leak_check_wait(Tracer *tracer, Task *task, const Call *call);

/* In place of restarting a thread that is held. */
void leak_check_park(Tracer *tracer, Task *task, int request, int signal);

/* A thread has exited, so nobody may be left waiting for it. */
void leak_check_forget(Tracer *tracer, Task *task);
