/* What tests take from the user's places and from each other: --reads and --hermetic. */
#pragma once

#include "run/judgement.h"

/* Has the reads that can be neither inputs nor hidden pass without an effect. */
void inputs_filter_reads(Session *session);

/* Before a call is judged: a test that asks for a hidden entry by name does not merely look. */
void inputs_mark_hidden_probe(Session *session, const Subject *subject, Call *call);

/* These record the call's inputs, and return whether it is to fail with ENOENT. */
bool inputs_withhold(Session *session, const Subject *subject, const Call *call,
                     const Judgement *judgement);
bool inputs_withhold_program(Session *session, const Subject *subject, const Call *call,
                             const Effect *read);

/* Records what had to wait for the end of the run. */
void inputs_finish(Session *session);
void inputs_free(Session *session);
