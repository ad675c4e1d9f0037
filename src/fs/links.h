/* The other names of a file with hard links, which no file system can list. */
#pragma once

#include "base/list.h"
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

/*
 * The same, but it opens the user's own closed directories for a moment to look in them, and so
 * goes only as far up as the directories are the user's own.
 */
int find_names_in_own_tree(const View *view, const char *path, const struct stat *info,
                           StringList *paths);
