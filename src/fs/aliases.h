/* The known names of the files with hard links that a run changes. A zeroed Aliases is empty. */
#pragma once

#include "base/clock.h"
#include "base/list.h"
#include "base/map.h"
#include "fs/view.h"

#include <sys/stat.h>

typedef struct {
    Map files;
    Nanoseconds time_spent;        /* in searches, which stop at a limit */
    bool opens_closed_directories; /* a search may open up the user's closed directories for a
                                      moment */
} Aliases;

#define INODE_KEY(info) ((Key){(uint64_t[]){(info)->st_dev, (info)->st_ino}, 2 * sizeof(uint64_t)})

void aliases_note(Aliases *aliases, const char *path, const struct stat *info);

/* Searches for the names that are not known, unless that failed before. Returns how many remain. */
int aliases_search(Aliases *aliases, const View *view, const char *path, const struct stat *info);

/* Adds the known names, other than `path`, that still lead to the file. */
void aliases_list(const Aliases *aliases, const View *view, const char *path,
                  const struct stat *info, StringList *paths);

void aliases_free(Aliases *aliases);
