/* The rules that keep a program from running: `deny exec:`, and a `hide` of its file. */
#pragma once

#include "run/session.h"
#include "trace/trace.h"

/* Records the escape if there is one. The interpreters of a script are judged too. */
ExecTreatment exec_judge(Session *session, const Subject *subject, Call *call);

/* A process found no such program. If that is denied, another machine would have run it. */
void exec_judge_missing(Session *session, CommandId command, const TestName *test,
                        const char *program);
