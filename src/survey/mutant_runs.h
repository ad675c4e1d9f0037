/* The runs that one mutant takes until no test of the suite can hide behind another. */
#pragma once

#include "survey/jobs.h"

/* Adds its first jobs, or gives it a verdict that needs none. `forcing` may be NULL. */
void mutant_begin(Jobs *jobs, Mutant *mutant, const Forcing *forcing);

/* For a job of a mutant, and for a selection's control. */
int mutant_conclude(Jobs *jobs, Trial *trial, Error *error);
int selection_control_conclude(Jobs *jobs, Trial *trial, Error *error);
