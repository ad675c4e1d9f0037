/* The protected paths that a run made or tried to make, and which of their names vary. */
#pragma once

#include "base/error.h"
#include "base/tally.h"
#include "model/records.h"
#include "policy/pattern.h"
#include "run/generated_name.h"
#include "run/settings.h"

typedef struct {
    Pattern pattern;
    const char *name_glob; /* borrowed */
} DeclaredName;

typedef struct {
    char *name;
    char *masked;
} GeneratedName;

enum {
    RECENT_NAMES = 8
};

/* A zeroed MadePaths is an empty one. */
typedef struct {
    Tally paths;
    uint8_t *states; /* a PathState for each */
    ARRAY_OF(DeclaredName) declared;
    GeneratedName recent[RECENT_NAMES]; /* for the names that are derived from them */
    size_t generated_count;
} MadePaths;

/* Reads the `generated` lines. */
int made_paths_declare(MadePaths *made, const RunSettings *settings, Error *error);

/* Returns the pattern for the name of a path that is being made, or NULL. */
char *made_paths_name_pattern(MadePaths *made, const char *path, NameMaking making);

/* The same for one that is looked for in vain. Only a pid or a `generated` line counts there. */
char *made_paths_absent_pattern(MadePaths *made, const char *path, NameClues clues,
                                const StringList *run_argv);

/* Takes in a protected effect. `brings_old_file` is for a rename from a protected path. */
void made_paths_note(MadePaths *made, const EffectRecord *record, bool brings_old_file);

/* Whether the run made what is at the path now. */
bool made_paths_has(const MadePaths *made, const char *path);

/* Whether the run was not let make it. */
bool made_paths_was_refused(const MadePaths *made, const char *path);

void made_paths_free(MadePaths *made);
