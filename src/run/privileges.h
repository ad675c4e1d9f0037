/* Under a tracer, a program may start without the privilege that its file gives it. */
#pragma once

#include "run/session.h"
#include "trace/trace.h"

/*
 * After an exec, which failed if `error` is set: records a gap if it would have gone otherwise with
 * no tracer. `path` is the program's name on the host.
 */
void check_privilege(Session *session, const Subject *subject, CommandId command, const char *path,
                     int error);
