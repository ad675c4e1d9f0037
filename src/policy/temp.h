/* Temp space: the run's private directories, and what it makes in the shared ones. */
#pragma once

#include "fs/view.h"
#include "policy/inputs.h"
#include "policy/made_names.h"

typedef struct {
    StringList private_directories;
    StringList shared_directories;
    MadeNames made;
    Map generated; /* by path: what the run made there under a name that no other machine has */
    bool is_strict;
} TempSpace;

void temp_init(TempSpace *temp, const PolicyInputs *inputs);
void temp_make_strict(TempSpace *temp);

bool temp_is_private(const TempSpace *temp, const char *path);

/* Whether `path` is, or is below, an entry of a shared directory that the run made or now makes. */
bool temp_is_own_entry(const TempSpace *temp, const View *view, const char *path,
                       bool is_being_made);

void temp_effect_begins(TempSpace *temp, const Effect *effect);

/* Adds the directories below which temp space is made and removed. */
void temp_list_containers(const TempSpace *temp, StringList *paths);

void temp_free(TempSpace *temp);
