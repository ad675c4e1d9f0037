/* The config file that `init` proposes for a run in the shadow. */
#pragma once

#include "base/buffer.h"
#include "store/reader.h"

#include <stdbool.h>

typedef struct {
    Buffer text;
    size_t rule_count;
    size_t escape_count; /* those that the rules leave, folded as in a report */
} Proposal;

/* `is_partial` says that the suite did not run to a good end. */
int proposal_make(const Inventory *inventory, bool is_partial, Proposal *proposal, Error *error);
