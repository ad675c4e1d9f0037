/* One guarded run of a command, from set-up to exit status. */
#pragma once

#include "run/settings.h"

/* Runs the command, reports, and returns our exit status. */
int run_command(const RunSettings *settings);
