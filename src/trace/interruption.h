/*
 * A tracee is woken even by signals that it ignores, and some calls then end early. This starts
 * them again, so that the program sees no EINTR or short write that it would not see untraced.
 */
#pragma once

#include "trace/tracer.h"

/* At the stop for `signal`, or with 0 at one that only the tracer caused. */
void interruption_undo(Task *task, int signal);

/* At the exit of one of the pieces in which a write or read that was cut short is finished. */
void interruption_advance_transfer(Task *task, long result);

/* The thread is really being stopped, which ends such calls without a tracer too. */
void interruption_keep(Task *task);

/* At the entry of a timed wait: notes the time, or cuts a restarted one to what is left. */
void interruption_time_wait(Task *task, const Call *call);
