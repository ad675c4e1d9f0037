/* Carries a plan out. */
#pragma once

#include "store/plan.h"
#include "store/put.h"

typedef struct {
    /* Called for each path that could not be put back, with a negative errno. */
    void (*failed)(const char *path, int code, void *context);
    /* Called instead for one that is back but for some of its metadata. */
    void (*lacks_traits)(const char *path, const MissingTraits *missing, void *context);
    /* Called before anything is touched, if the restore goes on although it cannot be undone. */
    void (*has_no_undo)(const Error *cause, void *context);
    void *context;
} RestoreObserver;

/*
 * First saves all that it will overwrite, as the history of the new run `id`, so that restoring
 * that run undoes this one. If that fails, or `id` is NULL and `error` says why, it goes on only
 * where nothing would be lost. Otherwise nothing is touched, and -1 is returned. The plan is good
 * for one restore.
 */
int restore_plan(Plan *plan, const char *store, const char *id, const StringList *argv,
                 const RestoreObserver *observer, Error *error);
