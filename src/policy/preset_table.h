/* What healthy test runners write, as data. doc/runners.md describes it for users. */
#pragma once

#include <stddef.h>

typedef enum {
    PRESET_PYTHON,
    PRESET_UV,
    PRESET_TOX,
    PRESET_NODE,
    PRESET_YARN,
    PRESET_CARGO,
    PRESET_GO,
    PRESET_AUTOMAKE,
    PRESET_CTEST,
    PRESET_JVM,
    PRESET_COUNT,
} PresetId;

/* A file that shows a project of some kind. */
typedef struct {
    const char *name;
    const char *text; /* what it must say, or NULL */
} ProjectMarker;

typedef struct {
    const char *name;
    const char *programs;     /* the runner's executables, separated by spaces */
    ProjectMarker markers[3]; /* any of them will do; with none, the preset holds everywhere */
} Preset;

typedef enum {
    HOLDS_ALWAYS,
    HOLDS_IF_MADE_BY_RUN, /* for a directory directly beside the marker */
    HOLDS_FOR_HARNESS,    /* for make's machinery, and not for a test */
} Condition;

/* A pattern that starts at any directory of the root that holds the preset's marker. */
typedef struct {
    PresetId preset;
    Condition condition;
    const char *pattern;
} ProjectRow;

/* A directory outside the project: the first variable that is set, with its suffix, or `usual`. */
typedef struct {
    struct {
        const char *name;
        const char *suffix;
    } variables[2];
    const char *usual; /* a literal pattern, or NULL if only a variable gives the directory */
} Location;

/* As a variable can point anywhere, the pattern must name nothing but the runner's own files. */
typedef struct {
    PresetId preset;
    const Location *location;
    const char *pattern;
} CacheRow;

extern const Preset preset_table[PRESET_COUNT];
extern const ProjectRow project_rows[];
extern const size_t project_row_count;
extern const CacheRow cache_rows[];
extern const size_t cache_row_count;

/* What the C library and the kernel talk to on any program's behalf. The list ends in NULL. */
extern const char *const system_sockets[];
