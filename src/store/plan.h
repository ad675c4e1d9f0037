/* What a restore has to do, worked out and checked before anything is touched. */
#pragma once

#include "store/capture.h"
#include "store/timeline.h"

typedef struct {
    const History *history;
    const StringList *paths; /* each with all below it; NULL for every protected path */
    size_t version;          /* above 0 only for one path that is no tree */
    const char *destination; /* where the one path is to go instead, or NULL */
    bool follows_restore;    /* another began since the run, and may have stopped halfway */
} Request;

typedef struct {
    char *path;
    const State *wanted;
    State present;
    bool is_later_work; /* what is present is not the run's doing, as far as can be told */
} PlanItem;

typedef struct {
    const View *view;
    ContentSaver saver;
    PlanItem **items; /* in order of path, so parents come first */
    size_t count;
    Map by_path;
    StringList faults;     /* what was asked for and will not be back, in words */
    bool makes_copies;     /* at a destination, and so leaves the originals alone */
    State plain_directory; /* for a missing parent of which nothing is known */
} Plan;

/* Free the plan whatever the result. */
int plan_make(const char *store, const Request *request, Plan *ret_plan, Error *error);

/* Returns the first item whose present state would be lost for good without an undo, or NULL. */
const PlanItem *plan_first_loss(const Plan *plan);

void plan_free(Plan *plan);
#define AUTO_PLAN __attribute__((cleanup(plan_free)))
