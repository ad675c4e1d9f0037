/* Temp space: the run's private directories, and what it makes in the shared ones. */
#pragma once

#include "fs/view.h"
#include "policy/inputs.h"
#include "policy/left_files.h"
#include "policy/made_names.h"

typedef struct {
    StringList private_directories;
    StringList shared_directories;
    MadeNames made;
    LeftFiles *left;       /* NULL without a store */
    StringList never_left; /* the root and the home, which stay protected even if a run made them */
    Map generated; /* by path: what the run made there under a name that no other machine has */
    bool is_strict;
} TempSpace;

void temp_init(TempSpace *temp, const PolicyInputs *inputs);
void temp_make_strict(TempSpace *temp);

bool temp_is_private(const TempSpace *temp, const char *path);

/* Whether `path` is, or is below, an entry of a shared directory that the run made or now makes. */
bool temp_is_own_entry(const TempSpace *temp, const View *view, const char *path,
                       bool is_being_made);

/* The same for what another run made, and nobody else has changed since. */
bool temp_was_left(const TempSpace *temp, const char *path);

void temp_effect_begins(TempSpace *temp, const Effect *effect);

/* See `policy_temp_use_begins`. */
void temp_use_begins(TempSpace *temp, const Effect *effect, const Effect *source, bool is_real);
void temp_use_ends(TempSpace *temp, const Effect *effect, bool succeeded);

/* Adds the directories below which temp space is made and removed. */
void temp_list_containers(const TempSpace *temp, StringList *paths);

void temp_free(TempSpace *temp);
