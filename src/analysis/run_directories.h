/* The root and the home of a run, by which a reader finds their way. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "model/run.h"

#include <stdbool.h>

typedef struct {
    const char *root; /* these two are borrowed, and may be NULL */
    const char *home;
    Map sentinels; /* from a path to its variable */
} RunDirectories;

RunDirectories run_directories_of(Run *run);

/* A path as "./" or "~/" or "", and the rest. */
typedef struct {
    const char *anchor;
    const char *rest;
} ShortPath;

ShortPath shorten_path(const RunDirectories *directories, const char *path);

/* Whether the path is the root or the home, or has one of them below it. */
bool holds_root_or_home(const RunDirectories *directories, const char *path);

/* Whether a directory is one that many unrelated things share, such as the home or ~/.config. */
bool is_shared_directory(const RunDirectories *directories, const char *path);

/* Returns the entry of the sentinel that is or holds the path, or NULL. */
const MapEntry *sentinel_holding(const RunDirectories *directories, const char *path);

/* Appends a target for people. It always begins with text of ours, whatever the target says. */
void append_target(Buffer *out, const RunDirectories *directories, const char *target);

void run_directories_free(RunDirectories *directories);
#define AUTO_RUN_DIRECTORIES __attribute__((cleanup(run_directories_free)))
