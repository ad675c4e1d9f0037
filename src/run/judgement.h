/* The policy's verdicts on one call, and their way into the journal. */
#pragma once

#include "run/session.h"

typedef struct {
    Verdict *verdicts;             /* one for each effect */
    ProtectedHardLinks hard_links; /* of the first effect */
    Ruling worst;
    Microseconds at;
    TestName test;
    Frame source;
    LazyStack stack;
    struct SavedCall *saved; /* run_history.c's, between its before and after */
} Judgement;

/* If the call `can_wait`, this returns NULL while a background walk prepares its stack. */
Judgement *judge_call(Session *session, const Subject *subject, const Call *call, bool can_wait);
void judgement_free(Judgement *judgement);

/* The `name_pattern` for a protected path at which the thread finds nothing, or NULL. */
char *absent_name_pattern(Session *session, const Subject *subject, const char *path);

/* Records one effect of the call. `error` is for OUTCOME_FAILED. */
void record_effect(Session *session, const Subject *subject, const Call *call,
                   const Judgement *judgement, size_t index, Outcome outcome, int error);

/* Records them all, with one outcome. */
void record_call(Session *session, const Subject *subject, const Call *call,
                 const Judgement *judgement, Outcome outcome, int error);
