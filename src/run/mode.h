/* What becomes of effects: one Mode for each command that runs something. */
#pragma once

#include "run/judgement.h"

struct Mode {
    const char *name;
    bool only_records; /* so that the exit status is COMMAND's own, unless --check is given */

    /* Those that take an Error may be NULL. `confine` runs in the child. */
    int (*set_up)(Session *session, Error *error);
    int (*confine)(Session *session, Error *error);
    int (*finish)(Session *session, Error *error);

    /* Each takes the judgement over, and frees it or hands it on as the ticket. */
    Decision (*decide)(Session *session, const Subject *subject, Call *call, Judgement *judgement);
    long (*complete)(Session *session, const Subject *subject, Call *call, Judgement *judgement,
                     long result);
};

/* Fills in the observer's callbacks for calls. Its context is the Session. */
void mode_observe(Observer *observer);

/* The rest are the steps that modes are made of. */

/* The call does not run. */
Decision answer_call(Judgement *judgement, long result);

/* Records it as failed if the kernel would refuse it anyway, and else as blocked with `error`. */
Decision refuse_call(Session *session, const Subject *subject, const Call *call,
                     Judgement *judgement, int error);

/* The error with which a call is blocked: EACCES for files and sockets, else EPERM. */
int blocking_error(const Call *call);

Decision perform_call(Session *session, const Call *call, Judgement *judgement);

bool has_succeeded(long result);

/* Records a call that ran, with `outcome` if it succeeded, and frees the judgement. */
void conclude_call(Session *session, const Subject *subject, const Call *call, Judgement *judgement,
                   long result, Outcome outcome);

/*
 * For a signal to a group that reaches beyond the run. The run's own members always get it; the
 * others get it only if `outside` is OUTCOME_PERFORMED.
 */
Decision deliver_to_group(Session *session, const Subject *subject, const Call *call,
                          Judgement *judgement, Outcome outside);
