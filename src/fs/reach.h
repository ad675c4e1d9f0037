/*
 * Gets at files by absolute path in a view: at any depth, never through a
 * symbolic link, and whatever the modes of the user's own files. Failures are negative errnos.
 */
#pragma once

#include "base/list.h"
#include "base/tree.h"
#include "fs/view.h"

#include <sys/stat.h>
#include <unistd.h>

/* Permissions that an owner has given themselves for a moment. */
typedef struct {
    int file; /* -1 if its mode was left alone */
    mode_t mode;
} TemporaryMode;

#define NO_TEMPORARY_MODE ((TemporaryMode){.file = -1})

/* Adds the owner's `permissions` to an O_PATH descriptor's file, if it lacks them and is ours. */
TemporaryMode temporary_mode_add(int file, mode_t permissions);
void temporary_mode_undo(TemporaryMode *temporary);
#define AUTO_TEMPORARY_MODE __attribute__((cleanup(temporary_mode_undo), unused))

/* These return an O_PATH descriptor, or -ENOENT. The name "" is `directory` itself. */
int reach_entry(int directory, const char *name);
int reach_path(const View *view, const char *path);

/* The same, but with no temporary mode, so that it changes nothing at all. */
int reach_path_untouched(const View *view, const char *path);

bool reach_stat(const View *view, const char *path, struct stat *ret_info);

/* Opens the regular file or directory behind an O_PATH descriptor, O_RDONLY or O_WRONLY. */
int reach_open(int file, int access);

/* Adds the names in a directory, in order. */
int reach_list(int directory, StringList *names);

/* Adds the relative paths of all below `top`, parents first. It never enters another mount. */
int reach_list_tree(const View *view, const char *top, StringList *paths);

/* As `walk_tree`, for the directory that is open on `directory` and that the view calls `top`. */
int reach_walk(const View *view, int directory, const char *top, const TreeVisitor *visitor);
