/* Saying why the command could not be run. */
#pragma once

#include "base/list.h"

/* Prints a line on standard error. `code` is the errno of its exec. */
void explain_failed_exec(const char *program, const StringList *environment, int code);
