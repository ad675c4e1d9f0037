/* What `doctor --store` prints: each log and saved copy that is not whole. */
#pragma once

#include "base/error.h"

#include <stdio.h>

/* Returns 1 if there is any, 0 if not, or -1 with an error. It changes nothing. */
int print_store_check(const char *store, FILE *out, Error *error);
