/* What a run left behind. */
#pragma once

#include "run/session.h"

/* A process outlived COMMAND, and is about to be killed. */
void record_leaked_process(Session *session, pid_t pid, const char *program, CommandId command,
                           const TestName *test);

/* Lists files in shared temp directories, and the IPC objects that the run did not remove. */
void settle_leftovers(Session *session);
