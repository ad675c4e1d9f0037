/*
 * Plain writes are too many to stop. On a datagram socket that is connected to the outside they are
 * effects, though, so such a process is made to add a filter that stops writes to that descriptor.
 */
#pragma once

#include "trace/tracer.h"

/* At a call's entry. Returns true if the call does not run now: it will be made again, or fail. */
bool udp_writes_begin(Task *task, const Call *call);
void udp_writes_finish(Tracer *tracer, Task *task, long result);
