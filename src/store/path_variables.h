/* Hints at how a test came by a path that is not its own. */
#pragma once

#include "base/list.h"
#include "base/map.h"

/* Fills a map from each path that a variable holds to a StringList of their names. */
void path_variables_load(Map *variables, const StringList *environment);

/* The names of the variables whose value is the longest directory prefix of `target`. */
const StringList *path_variables_leading_to(const Map *variables, const char *target);

/* Whether an argument names ~, $HOME, or a path in the home that is outside the root. */
bool mentions_home(const StringList *argv, const char *home, const char *root);
