/* The run's history: what each path held before and after each effect, and the net changes. */
#pragma once

#include "run/judgement.h"

/*
 * With `is_real`, effects happen on the host, and
 * so nothing may be destroyed without its copy.
 */
int history_start(Session *session, bool is_real, Error *error);

/* Before a call with file effects is let go. False means refuse it; the gap has been recorded. */
bool history_before_call(Session *session, const Subject *subject, const Call *call,
                         Judgement *judgement);
void history_after_call(Session *session, const Call *call, Judgement *judgement, bool succeeded);

/* These two do nothing if it was never started. The first adds the changes to the journal. */
void history_finish(Session *session);
void run_history_free(Session *session);
