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
    StringList rules;       /* the patterns of its `allow` lines */
    size_t escape_count;    /* those that the rules leave */
    size_t directory_count; /* those that would be escapes in an emptier home */
    Advice advice;          /* about what the rules leave, and about a build */
} Proposal;

void proposal_make(Run *run, Proposal *proposal);

/* Adds the rules for caches that a proposal from an empty home has. Returns whether there were any.
 */
bool proposal_add_caches(Proposal *proposal, const Proposal *in_empty_home);

void proposal_free(Proposal *proposal);
#define AUTO_PROPOSAL __attribute__((cleanup(proposal_free)))
