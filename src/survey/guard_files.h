/* Which files are searched for guards. */
#pragma once

#include "base/error.h"
#include "base/list.h"

/* Adds the source files below a directory, less tests and vendored, hidden and ignored files. */
int guard_files_below(const char *directory, StringList *files, Error *error);
