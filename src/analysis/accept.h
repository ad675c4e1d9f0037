/* A pattern as it is written in unscathed.conf. */
#pragma once

#include "analysis/run_directories.h"

/*
 * Spells a target, with `name_glob` in place of its last name unless that is NULL. Returns
 * printable text, or NULL where no rule is fit to suggest: for the home, say, or a pid.
 */
char *accept_pattern(const RunDirectories *directories, const char *target, const char *name_glob,
                     bool is_tree);

/* The same for `allow-read`. It covers what is below the path, which a listing goes on to. */
char *accept_read_pattern(const RunDirectories *directories, const char *path);
