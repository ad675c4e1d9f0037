/* The config file that `init` proposes for a run in the shadow. */
#pragma once

#include "base/buffer.h"
#include "model/run.h"

#include <stdbool.h>

typedef struct {
    Buffer text;
    size_t rule_count;
    size_t escape_count; /* those that the rules leave */
} Proposal;

/* `is_partial` says that the suite did not run to a good end. */
void proposal_make(Run *run, bool is_partial, Proposal *proposal);
