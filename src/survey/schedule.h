/* Which mutants a survey runs, and the control that each is compared with. */
#pragma once

#include "base/clock.h"
#include "base/tally.h"
#include "survey/capture.h"
#include "survey/catalog.h"

typedef struct {
    StringList only; /* globs for a mutation's name or file; empty for all */
    size_t shard;    /* counts from 1 */
    size_t shard_count;
} Selection;

/* The identities of all that a control run did. A zeroed one is empty. */
typedef struct {
    Tally escapes;
    Tally commands;
    Tally changes;
} ControlIdentities;

/* One for each distinct build and command. */
typedef struct {
    const Mutation *first;
    Map touched; /* the SourceFiles that its mutants edit */
    Capture capture;

    /* Once it has run. */
    bool has_result;
    SurveyResult result;
    ControlIdentities identities;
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

/*
 * Gives the result all the gaps. A control's run is learnt, and gives its escapes too; a mutant's
 * gives the escapes, commands and changes that are new.
 */
void control_identities_compare(ControlIdentities *known, Run *run, bool is_control,
                                SurveyResult *result);

void control_identities_free(ControlIdentities *known);

/* Whether the run met a port or a socket that may have been another run's. */
bool met_another_run(Run *run, const SurveyResult *result);
