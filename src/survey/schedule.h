/* Which mutants a survey runs, and the control that each is compared with. */
#pragma once

#include "base/clock.h"
#include "survey/capture.h"
#include "survey/catalog.h"
#include "survey/control_comparison.h"

typedef struct {
    StringList only; /* globs for a mutation's name or file; empty for all */
    size_t shard;    /* counts from 1 */
    size_t shard_count;
} Selection;

/* One for each distinct build and command. */
typedef struct {
    const Mutation *first;
    Map touched; /* the SourceFiles that its mutants edit */
    Capture capture;

    /* Once it has run. */
    bool has_result;
    SurveyResult result;
    ControlIdentities control_identities;
    Nanoseconds duration;
    bool is_red;
} Control;

typedef struct {
    const Mutation *mutation;
    size_t index; /* in the catalog, so that it is the same in every shard */
    Control *control;
    bool has_result;
    SurveyResult result;
} Mutant;

typedef struct {
    Control **controls;
    size_t control_count;
    Mutant *mutants;
    size_t mutant_count;
} Schedule;

/* A shard may be empty, but a glob that matches nothing is an error. `schedule` starts zeroed. */
int schedule_make(Schedule *schedule, const Catalog *catalog, const Selection *selection,
                  Error *error);

void schedule_free(Schedule *schedule);
