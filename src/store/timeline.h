/* A history, read back: for each path, the versions that it went through. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/map.h"
#include "model/effect.h"
#include "model/state.h"

typedef struct {
    int64_t number;
    int64_t command;
    char *syscall;
    char *test; /* or NULL */
    bool has_failed;
} Cause;

typedef struct {
    const Cause *cause; /* NULL for version 0, and then `op` and `other` mean nothing */
    Op op;
    bool is_unknown; /* the history ends before it says what was left behind */
    char *other;
    State state;
} Version;

typedef struct {
    char *path;
    bool is_protected;
    bool follows_damage; /* so its true first state may have been in a line that is lost */
    Version *versions;   /* the state before the run, and at least one more */
    size_t count;
} Timeline;

/* A zeroed History is an empty one. */
typedef struct {
    char *mode;           /* NULL for an audit, which saves nothing */
    int64_t ended;        /* in nanoseconds since 1970, or 0 if it never did */
    char *damage;         /* why it may lack something that the run did, or NULL */
    Timeline **timelines; /* in order of path, so parents come first */
    size_t count;
    Map by_path;
    Map causes;
    Map commands;
} History;

/* Loads the paths that are at, below or above one of `scope`, or all of them if that is NULL.
 * Of a log that is damaged it loads what is intact. */
int history_load(const char *store, const char *id, const StringList *scope, History *ret_history,
                 Error *error);

/* These two return NULL for what is not there. */
const Timeline *history_find(const History *history, const char *path);
const StringList *history_argv(const History *history, const Cause *cause);

void history_free(History *history);
#define AUTO_HISTORY __attribute__((cleanup(history_free)))

static inline const Version *timeline_last(const Timeline *timeline)
{
    return &timeline->versions[timeline->count - 1];
}

/* Whether the run left the path changed, or may have. */
bool timeline_may_differ(const Timeline *timeline);
