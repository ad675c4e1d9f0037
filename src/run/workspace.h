/* The directory that a run has to itself, which holds its private TMPDIR. */
#pragma once

#include "base/error.h"
#include "base/list.h"

#include <stdint.h>

typedef struct {
    char *path;
    char *temp;
    int lock; /* held while the run lives */
} Workspace;

int workspace_make(const StringList *environment, Workspace *ret_workspace, Error *error);

/* Does nothing if it was never made. */
int workspace_remove(Workspace *workspace, Error *error);

/* Removes what this user's killed runs left, wherever this environment could have put it. */
int workspace_clear_abandoned(const StringList *environment, uint64_t *ret_count, Error *error);
