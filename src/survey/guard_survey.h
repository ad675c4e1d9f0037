/* The mutants of a survey of guards: each forces one guard, or several in a row. */
#pragma once

#include "analysis/command_tree.h"
#include "survey/guards.h"
#include "survey/schedule.h"
#include "survey/trial.h"
#include "survey/trips.h"

enum {
    LONGEST_CHAIN = 4
};

/* What a mutant forces, and the tests that trip the last of those. */
typedef struct {
    size_t guards[LONGEST_CHAIN];
    size_t length;
    TestSet tests;
    Trips before;      /* in a chain: of those tests, with one guard fewer forced */
    Mutation mutation; /* in a chain */
} Forcing;

/* Start from a zeroed one. */
typedef struct {
    Guards guards;
    uint8_t *uses; /* GUARD_TELLS, less where that broke the build or the file is not opened */
    Map tests;     /* KnownTests */
    Trips trips;   /* of the instrumented run, like the commands */
    CommandTree commands;
    Map forcings; /* from a set of guards to its Forcing */
    size_t tripped_count;
    size_t chain_count;
    size_t unfollowed; /* chains that were cut off */
} GuardSurvey;

/* Adds a mutation for each guard, in the guards' order. */
int guard_survey_find(GuardSurvey *survey, const StringList *paths, Catalog *catalog, Error *error);

/* Gives a trial the rewritten files. `forcing` is NULL for the instrumented run. */
void guard_survey_rewrite(const GuardSurvey *survey, const Forcing *forcing, Trial *trial);

/* After an instrumented run that failed: silences the guards on lines that it named. False if none.
 */
bool guard_survey_silence_blamed(GuardSurvey *survey, const Trial *trial);

/* Takes in the instrumented run. Returns whether it opened any file that has a guard. */
bool guard_survey_learn(GuardSurvey *survey, Run *run);

/* For the mutant of one guard. Its tests are none if nothing trips it. */
Forcing *guard_survey_force(GuardSurvey *survey, size_t guard);

/* Whether a run would tell that the guard trips. */
static inline bool guard_tells(const GuardSurvey *survey, size_t guard)
{
    return survey->uses[guard] & GUARD_TELLS;
}

typedef ARRAY_OF(Forcing *) Forcings;

/*
 * Adds the new chains that go on from a run of `forcing`, for each of `tests`. They can gain tests
 * until all runs of the shorter ones are over. Returns whether it leads to any guard.
 */
bool guard_survey_follow(GuardSurvey *survey, const Forcing *forcing, const Trips *trips,
                         const TestSet *tests, Forcings *chains);

void guard_survey_free(GuardSurvey *survey);
