/* What COMMAND starts with: its environment, and the files that are open already. */
#pragma once

#include "policy/policy.h"
#include "run/landlock.h"

void prepare_environment(const Policy *policy, const char *temp, StringList *environment);

/* Tells the policy and Landlock which files COMMAND inherits open for writing. */
int admit_inherited_files(Policy *policy, const LandlockRuleset *landlock, Error *error);

/* Adds the names of those that are files or named pipes, and no mounts of their own. */
void list_inherited_outputs(StringList *paths);

/* Before HOME is moved: keeps the tools that live in the real one working. */
void pin_tool_homes(const char *home, StringList *environment);
