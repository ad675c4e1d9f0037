/* The lines of --debug, on standard error. Each names the module that it comes from. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

extern bool is_debugging;

void debug_print(const char *module, const char *format, ...) PRINTF_LIKE(2);

/* The arguments are not evaluated without --debug. */
#define DEBUG(...) (is_debugging ? debug_print(__VA_ARGS__) : (void)0)
