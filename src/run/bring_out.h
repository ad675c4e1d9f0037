/* --keep: the one way by which a file leaves the shadow. */
#pragma once

#include "run/session.h"

/* Refuses a bad pattern before COMMAND starts. */
int bring_out_check(const RunSettings *settings, Error *error);

/* Copies the matching regular files that the run made or changed to the host. */
int bring_out(Session *session, Error *error);
