/* Which paths a call is about to change, handed one by one to the recorder. For keeping.c. */
#pragma once

#include "history/aliases.h"
#include "history/recorder.h"
#include "run/judgement.h"

typedef struct Keeping {
    Recorder recorder;
    Aliases aliases;
    Map logged_commands;
    bool is_real;
} Keeping;

typedef struct KeptCall {
    RecordedCall call;
    char *unsaved; /* the first path whose state could not be taken */
    int failure;
} KeptCall;

/* Takes the state of all that the call's effects act on, and stops at the first failure. */
void keep_effects(Session *session, const Subject *subject, const Call *call,
                  const Judgement *judgement, KeptCall *kept);
