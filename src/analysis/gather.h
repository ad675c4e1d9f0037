/* A run's escapes, less those that the baseline has, as folded findings. */
#pragma once

#include "analysis/finding.h"
#include "store/reader.h"

/* Start from a zeroed one, and free it whatever the result. */
typedef struct {
    Finding **items; /* the most destructive, in that order */
    size_t count;

    /* These tell of all, also of those beyond `most`. */
    size_t total;
    size_t target_count;
    uint32_t outcomes; /* a bit for each Outcome */
} Findings;

typedef struct {
    const RunDirectories *directories;
    size_t most;
    /* If set, it picks escapes that are to be left out. */
    bool (*excuses)(const json_t *effect, const void *context);
    const void *context;
} FindingsQuery;

int findings_gather(const Inventory *inventory, const FindingsQuery *query, Findings *findings,
                    Error *error);

/* All of them, for effects that are at hand. */
void findings_gather_array(const json_t *effects, const RunDirectories *directories,
                           Findings *findings);

void findings_free(Findings *findings);
#define AUTO_FINDINGS __attribute__((cleanup(findings_free)))
