/* Applies the table of presets to one project and one environment. */
#pragma once

#include "policy/made_names.h"
#include "policy/policy.h"

typedef struct Presets Presets;

typedef struct {
    const View *view;
    const char *path;
    const Actor *actor;
    const MadeNames *made;
    bool makes_directory;
} PresetQuery;

/* Each text describes a row, or is NULL if there is none. */
typedef struct {
    const char *allowance;
    const char *way_to; /* a row that needs this path as a parent */
    bool allows_below;
    bool needs_following; /* the allowance will last only if the ledger sees the path made */
} PresetFinding;

Presets *presets_new(const Surroundings *surroundings);
void presets_free(Presets *presets);

int presets_force(Presets *presets, const char *name, Error *error);
void presets_drop_automatic(Presets *presets);

PresetFinding presets_find(Presets *presets, const PresetQuery *query);

/* Returns the description of the row by which a write to `path` is refused quietly, or NULL. */
const char *presets_find_dispensable(const Presets *presets, const char *path);

/* Adds the directories below which the presets that may come to apply allow anything. */
void presets_list_containers(const Presets *presets, StringList *paths);
