/* What one run had that another did not. */
#pragma once

#include "base/map.h"
#include "inventory/reader.h"

/* The identities of all that a control run did. A zeroed one is empty. */
typedef struct {
    Map escapes;
    Map commands;
    Map changes;
} Familiar;

/* Learns a control run, and gives `outcome` its "escapes" and "gaps". */
int familiar_learn(Familiar *familiar, const Inventory *control, json_t *outcome, Error *error);

/* Gives `outcome` the "escapes", "commands" and "changes" that are new, and all the "gaps". */
int familiar_compare(const Familiar *familiar, const Inventory *mutant, json_t *outcome,
                     Error *error);

void familiar_free(Familiar *familiar);

/* Whether the run met a port or a socket that may have been another run's. */
bool met_a_neighbour(const Inventory *inventory, const json_t *outcome);
