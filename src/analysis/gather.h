/* A run's escapes, less those that the baseline has, as folded findings. */
#pragma once

#include "analysis/escapes.h"
#include "analysis/finding.h"

typedef struct {
    Finding **items; /* the most destructive, in that order */
    size_t count;

    /* These tell of all, also of those beyond `most`. */
    size_t total;

    uint32_t outcomes; /* a bit for each Outcome */
} Findings;

typedef struct {
    const RunDirectories *directories;
    size_t most;
    Excuse excuse;
} FindingsQuery;

void findings_gather(Run *run, const FindingsQuery *query, Findings *ret_findings);

void findings_free(Findings *findings);
#define AUTO_FINDINGS __attribute__((cleanup(findings_free)))
