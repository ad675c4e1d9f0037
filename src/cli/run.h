/* The options of a run as its settings. */
#pragma once

#include "cli/context.h"
#include "run/settings.h"

/* They borrow from `context` and `command`. Free them whatever the result. */
int settings_read(const Mode *mode, const Context *context, const StringList *command,
                  RunSettings *settings, Error *error);

void settings_free(RunSettings *settings);
#define AUTO_SETTINGS __attribute__((cleanup(settings_free)))
