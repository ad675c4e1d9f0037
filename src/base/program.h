/* Runs another program for what it prints. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/*
 * `argv` ends in NULL. Its standard error is appended too if `takes_errors`, and else dropped.
 * Returns the wait status, or a negative errno.
 */
int capture_output(const char *const *argv, const char *directory, bool takes_errors, Buffer *out);
