/* Copies that keep type, mode, times and extended attributes. Errors are negative errno values. */
#pragma once

#include <sys/stat.h>

/*
 * Makes `to_name` like `from_name`, whose status is `info`. A directory is made empty and
 * writable; `copy_attributes` gives it its mode once it has been filled.
 */
int copy_entry(int from, const char *from_name, const struct stat *info, int to,
               const char *to_name);
int copy_attributes(int from, const char *from_name, const struct stat *info, int to,
                    const char *to_name);

/* Copies what is in one directory into another that exists, less the directory `skipped`. */
int copy_tree(const char *from, const char *to, const char *skipped);
