/* The commands in a CMake script, with their arguments. Nothing is evaluated. */
#pragma once

#include "base/list.h"

typedef struct {
    char *name; /* in lower case */
    StringList arguments;
    size_t literal_count; /* of the arguments before the first that refers to a variable */
} CmakeCommand;

/* Reads the command at *text, and moves past it. Returns false, with nothing to free, at the end.
 */
bool cmake_next_command(const char **text, CmakeCommand *ret_command);
void cmake_command_free(CmakeCommand *command);
