/* What healthy test runners write, applied to one project and one environment. */
#pragma once

#include "base/error.h"
#include "policy/inputs.h"
#include "policy/made_names.h"

#define RANDOM_SUFFIX "??????"

/* A directory outside the project: the first variable that is set, with its suffix, or `usual`. */
typedef struct {
    struct {
        const char *name, *suffix;
    } variables[2];
    const char *usual;    /* a literal path, or NULL if only a variable gives the directory */
    const char *patterns; /* a variable can point anywhere, so they name only the runner's files */
    bool has_writers_pid; /* the first number in the file's name must be the writer's own id */
} PresetCache;

/* Lists are words between blanks, or NULL. Only a pattern that ends in / covers what is below. */
struct Preset {
    const char *name;
    const char *programs; /* the runner's executables */
    struct {
        const char *name, *text; /* a file, and what it must say or NULL */
    } markers[3]; /* any of them shows a project; with none, the preset applies everywhere */

    /* Globs. If there are any, the whole preset holds only for a process that matches. */
    const char *writers; /* its executable */
    const char *scripts; /* what that interpreter runs: a script's name, or a module's */

    /* Patterns that start at any directory of the root that holds a marker. */
    const char *in_project;
    const char *if_made_by_run; /* directories directly beside the marker */
    const char *for_harness;    /* for make's own commands, and not for a test */
    const char *reports; /* those of `in_project` that a CI collects; here * matches a slash too */
    const char *lock_file; /* `programs` may change it even if git tracks it */
    const char *companion; /* a file must lie beside the path that differs only by this extension */
    /* `in_project` also holds in a build tree outside the root that the command names. */
    bool is_for_build_trees;

    PresetCache caches[3];
    const char *file_variables; /* each names a file that exists, which anybody may write */

    /* For reading. The runner may read all of each directory, and a test what the patterns name. */
    PresetCache libraries[4];
    const char *library_paths; /* variables that list directories of libraries */
    const char *found_above;   /* names that it looks for in each directory above a file */
    const char *in_temp;       /* globs for the caches that it keeps in TMPDIR */

    const char *dispensable; /* a glob for a name at and below which the rest is refused quietly */
};

typedef struct Presets Presets;

typedef struct {
    const View *view;
    const char *path;
    const Actor *actor;
    const MadeNames *made;
    bool makes_directory;
} PresetQuery;

/* Each text describes a rule, or is NULL if there is none. */
typedef struct {
    const char *allowance;
    const char *way_to; /* a rule that needs this path as a parent */
    bool allows_below;
    bool needs_following; /* the allowance will last only if `made` sees the path made */
} PresetFinding;

/* Returns NULL if the environment gives it no directory. */
char *preset_cache_directory(const PresetCache *cache, const PolicyInputs *inputs);

Presets *presets_new(const PolicyInputs *inputs);
void presets_free(Presets *presets);

/* The places outside the root that the command names. */
const StringList *presets_named_places(const Presets *presets) NEVER_NULL;

int presets_force(Presets *presets, const char *name, Error *error);
void presets_drop_automatic(Presets *presets);

/* Asks git what it tracks, unless that is known. This is otherwise done when it is first needed. */
void presets_read_checkout(Presets *presets);

PresetFinding presets_find(Presets *presets, const PresetQuery *query);

/* Returns the description of the rule by which a write to `path` is refused quietly, or NULL. */
const char *presets_find_dispensable(const Presets *presets, const char *path, const Actor *actor);

/* Whether the path is in a runner's cache or build tree outside the root, or on the way to one. */
bool presets_is_cache(const Presets *presets, const char *path, bool counts_way);

bool presets_is_report(Presets *presets, const View *view, const char *path);

/* Adds the directories below which the presets that may come to apply allow anything. */
void presets_list_containers(const Presets *presets, const StringList *environment,
                             StringList *paths);
