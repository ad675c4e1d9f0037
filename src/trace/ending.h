/* Bringing a run to its end: the timeout, and processes that outlive COMMAND. */
#pragma once

#include "trace/tracer.h"

void ending_note_root_exit(Tracer *tracer, int wait_status);

/* Moves on to the next phase if its time has come. */
void ending_advance(Tracer *tracer);

void ending_signal_all(const Tracer *tracer, int signal);
