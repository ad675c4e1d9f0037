/* The options of a run as its settings. */
#pragma once

#include "cli/context.h"
#include "run/settings.h"

/* Returns the exit status, or -1 with an error. */
typedef int RunAction(const RunSettings *settings, void *argument, Error *error);

/* Calls `action` with settings that last as long as the call, and returns its result. */
int with_run_settings(const Mode *mode, const Context *context, const StringList *command,
                      RunAction *action, void *argument, Error *error);
