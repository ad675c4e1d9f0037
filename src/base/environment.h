/* An environment as a list of NAME=VALUE strings. */
#pragma once

#include "base/list.h"

/* Adds this process's own variables. */
void environment_inherit(StringList *environment);

/* Returns NULL for a variable that is not set. */
const char *environment_get(const StringList *environment, const char *name);
void environment_set(StringList *environment, const char *name, const char *value);
void environment_set_default(StringList *environment, const char *name, const char *value);

/* Drops the variables whose names match a glob. */
void environment_unset(StringList *environment, const char *glob);

/* Returns the first file of this name on the environment's PATH, or NULL. */
char *environment_find_program(const StringList *environment, const char *name);
bool environment_has_program(const StringList *environment, const char *name);
