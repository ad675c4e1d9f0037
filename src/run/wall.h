/*
 * Landlock as a second wall. Between our look at a path and the kernel's, another process can
 * change where it leads; with the wall up, it can lead only where the policy could allow something.
 */
#pragma once

#include "base/error.h"
#include "syscall/call.h"

typedef struct {
    int ruleset; /* -1 if there is no wall */
    uint64_t rights;
} Wall;

#define NO_WALL ((Wall){.ruleset = -1})

/*
 * Where the kernel has no Landlock to speak of, this succeeds and leaves no wall. Only a tight wall
 * covers truncate(2), since the kernel then checks every open for reading as well.
 */
int wall_build(const StringList *writable, bool is_tight, Wall *wall, Error *error);

/* Lets the run reopen a file that it inherits. */
void wall_grant_descriptor(const Wall *wall, int fd);

/* In the child. */
int wall_raise(const Wall *wall, Error *error);

/* Whether an allowed call that failed with `result` was stopped by the wall. */
bool wall_stopped(const Wall *wall, const Call *call, long result);

void wall_free(Wall *wall);
