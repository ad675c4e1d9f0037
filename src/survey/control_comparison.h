/* What a mutant's run had that its control's did not. */
#pragma once

#include "base/tally.h"
#include "model/survey.h"

/* The identities of all that a control run did. A zeroed one is empty. */
typedef struct {
    Tally escapes;
    Tally commands;
    Tally changes;
} ControlIdentities;

/* Learns a control run, and gives the result its escapes and gaps. */
void control_identities_learn(ControlIdentities *known, Run *control, SurveyResult *result);

/* Gives the result the escapes, commands and changes that are new, and all the gaps. */
void control_identities_compare(ControlIdentities *known, Run *mutant, SurveyResult *result);

void control_identities_free(ControlIdentities *known);

/* Whether the run met a port or a socket that may have been another run's. */
bool met_another_run(Run *run, const SurveyResult *result);
