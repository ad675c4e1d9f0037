/*
 * Every look at a tracee opens something, and a look that fails can be mistaken for "nothing
 * there". So no call is judged unless there are descriptors to spare.
 */
#pragma once

#include "base/error.h"

/* Takes all that the hard limit allows, and fails if that is too few for a run. */
int descriptors_raise_limit(Error *error);

/* For the process that becomes COMMAND. */
void descriptors_restore_limit(void);

/* Kills the run through `fatal` if too few are left. It usually costs one system call. */
void descriptors_require_reserve(void);
