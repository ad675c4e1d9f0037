/* What an inventory says was tried on a path, for a run that has no versions of it. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/map.h"

typedef struct {
    char *target;
    char *op;
    char *syscall;
    char *outcome;
    char *test; /* or NULL */
    int64_t count;
    const StringList *argv; /* empty if the command is unknown */
} Attempt;

/* A zeroed Attempts is an empty one. */
typedef struct {
    char *mode;
    Attempt *items;
    size_t count;
    Map commands;
} Attempts;

/* Takes the escapes at or below `path` from the inventory in `fd`. Errors call that `name`. */
int attempts_load(int fd, const char *name, const char *path, Attempts *attempts, Error *error);

void attempts_free(Attempts *attempts);
