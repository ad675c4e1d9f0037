/* The namespaces in which the overlay is mounted. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

/*
 * Moves this process into a mount namespace from which nothing propagates. Anyone but the machine's
 * real root also gets a user namespace, and keeps their own ids in it.
 */
int namespaces_make(bool *ret_is_privileged, Error *error);
