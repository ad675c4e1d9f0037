/* Path names as text, and as this process sees them. A tracee's paths are resolved in fs/. */
#pragma once

#include "base/list.h"
#include "base/memory.h"

#include <stdbool.h>

/*
 * If `path` is `directory` or lies below it, returns the rest without a leading slash; else NULL.
 * Both must be absolute and normal.
 */
const char *path_below(const char *path, const char *directory);

/* The same, but NULL for the directory itself. */
const char *path_strictly_below(const char *path, const char *directory);

bool path_is_below_any(const char *path, const StringList *directories);
bool path_is_in_proc_or_sys(const char *path);

char *path_join(const char *directory, const char *name) NEVER_NULL;
const char *path_base(const char *path) NEVER_NULL;
char *path_parent(const char *path) NEVER_NULL;

/* Cuts an absolute path to its parent in place. Returns false, and leaves it, if it is "/". */
bool path_climb(char *path);

/*
 * Makes `path` absolute against `directory`, and follows the symbolic links in as much of it as
 * exists, even to what does not. With `follow_last` false, a link in the last component stays.
 */
char *path_canonical(const char *directory, const char *path, bool follow_last) NEVER_NULL;

/* Returns the path itself if it exists, else its deepest ancestor that does. */
char *path_nearest_existing(const char *path) NEVER_NULL;

bool path_exists_in(const char *directory, const char *name);

/* As realpath, but NULL never stands for a lack of memory. */
char *path_real(const char *path);
