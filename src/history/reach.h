/*
 * Gets at files by absolute path below a root directory, the `view`: at any depth, never through a
 * symbolic link, and whatever the modes of the user's own files. Failures are negative errnos.
 */
#pragma once

#include "base/list.h"

#include <sys/stat.h>

/* Permissions that an owner has given themselves for a moment. */
typedef struct {
    int file; /* -1 if nothing was lent */
    mode_t mode;
} Loan;

#define NO_LOAN ((Loan){.file = -1})

/* Adds the owner's `permissions` to an O_PATH descriptor's file, if it lacks them and is ours. */
Loan loan_take(int file, mode_t permissions);
void loan_return(Loan *loan);
#define AUTO_LOAN __attribute__((cleanup(loan_return), unused))

/* These return an O_PATH descriptor, or -ENOENT. The name "" is `directory` itself. */
int reach_entry(int directory, const char *name);
int reach_path(int view, const char *path);

/* The same, but with no loan, so that it changes nothing at all. */
int reach_path_untouched(int view, const char *path);

bool reach_stat(int view, const char *path, struct stat *ret_info);

/* Opens the regular file or directory behind an O_PATH descriptor, O_RDONLY or O_WRONLY. */
int reach_open(int file, int access);

/* Adds the names in a directory, in order. */
int reach_list(int directory, StringList *names);

/* Adds the relative paths of all below `top`, parents first. It never enters another mount. */
int reach_list_tree(int view, const char *top, StringList *paths);
