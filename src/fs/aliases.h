/* The other names of a file with hard links, which no file system can list. */
#pragma once

#include "base/clock.h"
#include "base/list.h"
#include "base/map.h"
#include "fs/view.h"

#include <sys/stat.h>

/*
 * Searches outward from `path`, nearest directories first, within its mount and a bounded number of
 * entries, for the file that `info` describes (st_dev, st_ino and st_nlink). Adds every name but
 * `path` itself, and returns how many it could not find. It changes nothing, so it does not look in
 * what it may not read.
 */
int find_other_names(const View *view, const char *path, const struct stat *info,
                     StringList *paths);

/* The known names of the files with hard links that a run changes. A zeroed Aliases is empty. */
typedef struct {
    Map files;
    size_t last_reach;             /* how many entries the latest search looked at */
    Nanoseconds time_spent;        /* in searches, which stop at a limit */
    bool opens_closed_directories; /* the user's own, for a moment, to search them */
} Aliases;

#define INODE_KEY(info) ((Key){(uint64_t[]){(info)->st_dev, (info)->st_ino}, 2 * sizeof(uint64_t)})

void aliases_note(Aliases *aliases, const char *path, const struct stat *info);

/* Searches for the names that are not known, unless that failed before, and returns how many
 * remain. It also notes the names of other files on its way, so that a tree of them is searched
 * once. */
int aliases_search(Aliases *aliases, const View *view, const char *path, const struct stat *info);

/* Adds the known names, other than `path`, that still lead to the file. */
void aliases_list(const Aliases *aliases, const View *view, const char *path,
                  const struct stat *info, StringList *paths);

void aliases_free(Aliases *aliases);
