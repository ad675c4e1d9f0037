/* Carries a plan out. */
#pragma once

#include "history/plan.h"

typedef struct {
    /* Called for each path that could not be put back, with a negative errno. */
    void (*failed)(const char *path, int code, void *context);
    void *context;
} RestoreObserver;

/*
 * First saves all that it will overwrite, as the history of the new run `id`, so that restoring
 * that run undoes this one. If that fails, nothing is touched, and -1 is returned.
 */
int restore_plan(const Plan *plan, const char *store, const char *id, const StringList *argv,
                 const RestoreObserver *observer, Error *error);
