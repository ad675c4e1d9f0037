/* The rules that keep a program from running: `deny exec:`, and a `hide` of its file. */
#pragma once

#include "run/session.h"
#include "trace/trace.h"

/* Records the escape if there is one. The interpreters of a script are judged too. */
ExecTreatment exec_judge(Session *session, const Subject *subject, Call *call);
