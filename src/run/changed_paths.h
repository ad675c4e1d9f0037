/* Which paths a call is about to change, handed one by one to the recorder. */
#pragma once

#include "fs/aliases.h"
#include "run/judgement.h"
#include "store/recorder.h"

typedef struct RunHistory {
    Recorder recorder;
    Aliases aliases;
    bool is_real;
} RunHistory;

typedef struct SavedCall {
    RecordedCall call;
    char *unsaved; /* the first path whose state could not be taken */
    int failure;
} SavedCall;

/* Takes the state of all that the call's effects act on, and stops at the first failure. */
void save_changed_paths(Session *session, const Subject *subject, const Call *call,
                        const Judgement *judgement, SavedCall *saved);
