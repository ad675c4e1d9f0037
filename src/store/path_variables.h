/* Hints at how a test came by a path that is not its own. */
#pragma once

#include "base/list.h"
#include "base/map.h"

/* The inherited variables that hold a path, by that path. A zeroed one is empty. */
typedef struct {
    Map names; /* from a path to a StringList */
} PathVariables;

void path_variables_load(PathVariables *variables, const StringList *environment);

/* The names of the variables whose value is the longest directory prefix of `target`. */
const StringList *path_variables_leading_to(const PathVariables *variables, const char *target);

void path_variables_free(PathVariables *variables);

/* Whether an argument names ~, $HOME, or a path in the home that is outside the root. */
bool mentions_home(const StringList *argv, const char *home, const char *root);
