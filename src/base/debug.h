/* The lines of --debug, on standard error. Each names the module that it comes from. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

extern bool is_debugging;

/* Each line passes through the filter, if there is one. It returns a new text. */
typedef char *DebugFilter(const void *context, const char *line);
void debug_set_filter(DebugFilter *filter, const void *context);

void debug_print(const char *module, const char *format, ...) PRINTF_LIKE(2);

/* The arguments are not evaluated without --debug. */
#define DEBUG(...) (is_debugging ? debug_print(__VA_ARGS__) : (void)0)
