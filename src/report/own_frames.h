/* The part of a native stack that the user wrote. */
#pragma once

#include "analysis/run_directories.h"
#include "base/list.h"
#include "model/origin.h"

/* Adds a printable line for each of the first few. `program` is the test's own, or NULL. */
void describe_own_frames(const Stack *stack, const RunDirectories *directories, const char *program,
                         StringList *lines);
