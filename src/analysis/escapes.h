/* The distinct escapes of a run. Every number of escapes that a user sees is counted here. */
#pragma once

#include "analysis/harm.h"
#include "analysis/identity.h"

/* An escape's place in a report: the new ones by their Harm, and then the known ones. */
typedef uint8_t Rank;
enum {
    FIRST_KNOWN_RANK = HARM_COUNT,
    RANK_COUNT = 2 * HARM_COUNT,
};

/* Each is told by the first effect that has its identity. */
typedef struct {
    Run *run;
    Identities identities;
    size_t new_count;
    size_t known_count;
    Rank *ranks; /* for each effect; RANK_COUNT for one that tells of none */
    Map details;
    bool is_any_known_blocked;
} RunEscapes;

/* If the function is set, it picks escapes that are to be left out. */
typedef struct {
    bool (*excuses)(const EffectRecord *effect, const void *context);
    const void *context;
} Excuse;

void run_escapes_load(Run *run, Excuse excuse, RunEscapes *ret_escapes);

/* For a cursor in the run's effects. Returns NULL past the last. */
const EffectRecord *next_of_rank(Cursor *cursor, const RunEscapes *escapes, Rank rank);

/* Those of all the effects that have this one's identity and target. */
const Details *escape_details(const RunEscapes *escapes, const EffectRecord *effect) NEVER_NULL;

void run_escapes_free(RunEscapes *escapes);
#define AUTO_RUN_ESCAPES __attribute__((cleanup(run_escapes_free)))

/* Sets the head's `escape_count`, and makes its verdict as bad as the escapes and gaps call for. */
void run_settle_verdict(Run *run);
