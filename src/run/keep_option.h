/* --keep and --keep-allowed: the one way by which a file leaves the shadow. */
#pragma once

#include "run/session.h"

/* Refuses a bad pattern before COMMAND starts. */
int keep_check_patterns(const RunSettings *settings, Error *error);

/* Copies the matching regular files that the run made or changed to the host. */
int keep_files(Session *session, Error *error);
