/* The config file that `init` proposes for a run in the shadow. */
#pragma once

#include "analysis/advice.h"
#include "model/run.h"

#include <stdbool.h>

/* Set the first three, and zero the rest. */
typedef struct {
    bool is_partial;      /* the suite did not run to a good end */
    StringList generated; /* the patterns for such lines */
    StringList scratch;   /* the variables whose `scratch` lines were tried, and cure escapes */
    Buffer text;
    size_t rule_count;
    size_t escape_count;    /* those that the rules leave */
    size_t directory_count; /* those that would be escapes in an emptier home */
    Advice advice;          /* about what the rules leave, and about a build */
} Proposal;

void proposal_make(Run *run, Proposal *proposal);

void proposal_free(Proposal *proposal);
#define AUTO_PROPOSAL __attribute__((cleanup(proposal_free)))
