/* A config file as choices. */
#pragma once

#include "cli/choices.h"

typedef struct {
    const char *path;
    const char *name; /* what messages and rules call it */
    bool is_in_checkout;
} ConfigFile;

int config_load(const ConfigFile *file, Choices *choices, Error *error);
