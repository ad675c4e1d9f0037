/*
 * Landlock, behind the tracer. Between our look at a path and the kernel's, another process can
 * change where it leads; under Landlock, it can lead only where the policy could allow something.
 */
#pragma once

#include "base/error.h"
#include "syscall/call.h"

typedef struct {
    int ruleset; /* -1 if there is none */
    uint64_t rights;
} LandlockRuleset;

#define NO_LANDLOCK ((LandlockRuleset){.ruleset = -1})

/*
 * Where the kernel has no Landlock to speak of, this succeeds and makes no ruleset. Only a tight
 * one covers truncate(2), since the kernel then checks every open for reading as well.
 */
int landlock_build(const StringList *writable, const MountTable *mounts, bool is_tight,
                   LandlockRuleset *landlock, Error *error);

/* Lets the run reopen a file that it inherits. */
void landlock_grant_descriptor(const LandlockRuleset *landlock, int fd);

/* In the child. */
int landlock_enforce(const LandlockRuleset *landlock, Error *error);

/* Whether an allowed call that failed with `result` was refused by Landlock. */
bool landlock_refused(const LandlockRuleset *landlock, const Call *call, long result);

/* Whether it may have refused an mq_open. A queue's own mode gives the same error. */
bool landlock_refused_queue(const LandlockRuleset *landlock, const Call *call, long result);

void landlock_free(LandlockRuleset *landlock);
