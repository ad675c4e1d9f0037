/* What one run had that another did not. */
#pragma once

#include "base/map.h"
#include "store/reader.h"

/* The identities of all that a control run did. A zeroed one is empty. */
typedef struct {
    Map escapes;
    Map commands;
    Map changes;
} ControlIdentities;

/* Learns a control run, and gives `outcome` its "escapes" and "gaps". */
int control_identities_learn(ControlIdentities *control_identities, const Inventory *control,
                             json_t *outcome, Error *error);

/* Gives `outcome` the "escapes", "commands" and "changes" that are new, and all the "gaps". */
int control_identities_compare(const ControlIdentities *control_identities, const Inventory *mutant,
                               json_t *outcome, Error *error);

void control_identities_free(ControlIdentities *control_identities);

/* Whether the run met a port or a socket that may have been another run's. */
bool met_another_run(const Inventory *inventory, const json_t *outcome);
