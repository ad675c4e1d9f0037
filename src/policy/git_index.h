/*
 * Commands of git's that only look, such as `git status`, also write the files' new times back to
 * the index. That changes nothing that is staged, and later commands depend on it.
 */
#pragma once

#include "policy/inputs.h"
#include "policy/made_names.h"

typedef struct {
    StringList starts; /* the directories from which git is expected to look for a repository */
    MadeNames locks;
} GitIndexes;

/* One of git's roles, or ROLE_OTHER for another program. */
Role git_role_of(const char *exe, const StringList *argv);

/* `named` are the places outside the root that the command names. */
void git_indexes_init(GitIndexes *indexes, const PolicyInputs *inputs, const StringList *named);
void git_indexes_free(GitIndexes *indexes);

/* Whether the effect is a step in the refresh of an index. */
bool git_is_refresh(GitIndexes *indexes, const View *view, const Effect *effect, Role role);

void git_effect_begins(GitIndexes *indexes, const Effect *effect);
void git_effect_ends(GitIndexes *indexes, const Effect *effect, bool succeeded);

/* Adds git's own directories for the root, and for the places that the command names. */
void git_list_containers(const GitIndexes *indexes, StringList *paths);
