/*
 * Makes the file system hold a saved state. No symbolic link is followed on the way to `path`, and
 * no mode of the user's own directories stands in the way. Failures are negative errnos.
 */
#pragma once

#include "fs/view.h"
#include "model/state.h"
#include "store/objects.h"

typedef struct {
    const View *view;
    Objects *objects;
} FileRestorer;

typedef enum {
    TRAIT_OWNER,
    TRAIT_GROUP,
    TRAIT_MODE,
    TRAIT_ATTRIBUTES,
    TRAIT_TIME,
    TRAIT_COUNT,
} Trait;

/* What could not be set on a file that is otherwise back. Zeroed, it has none. */
typedef struct {
    bool lacks[TRAIT_COUNT];
    int code; /* the first failure */
} MissingTraits;

/* Removes a file, or a directory that is empty. */
int put_nothing(const FileRestorer *restorer, const char *path, bool is_directory);

/* It is private until `put_metadata` has been called. */
int put_directory(const FileRestorer *restorer, const char *path);

/* These two replace whatever is there, but a directory, in one step. */
int put_file(const FileRestorer *restorer, const char *path, const State *state,
             MissingTraits *missing);
int put_link(const FileRestorer *restorer, const char *path, const char *existing);

/* Renames `existing` to `path`, which must be vacant. */
int put_moved(const FileRestorer *restorer, const char *path, const char *existing);

/* Whether the file can be written, while `put_file` would be refused or lose its owner or group. */
bool put_needs_same_file(const FileRestorer *restorer, const char *path, const State *state);

/* These two change the file that is there, and so under all its names. */
int put_content(const FileRestorer *restorer, const char *path, const State *state);
int put_metadata(const FileRestorer *restorer, const char *path, const State *state,
                 MissingTraits *missing);
