/* Work that is done in another process. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <stdbool.h>

/*
 * Runs a program for what it prints. `argv` ends in NULL. Its standard error is appended too if
 * `takes_errors`, and else dropped. Returns the wait status, or a negative errno.
 */
int capture_output(const char *const *argv, const char *directory, bool takes_errors, Buffer *out);

/* Adds the interpreter and its one optional argument, if the file is a script that may be run. */
void read_interpreter(const char *path, StringList *words);

/* The kernel follows no more #! lines than this. */
enum {
    MOST_INTERPRETERS = 5
};

/*
 * For what cannot be undone, such as joining a namespace. `job` returns 0 or a negative errno, and
 * so does this. A child that is killed, as a sandbox may do, gives -EPERM.
 */
int run_in_child(int (*job)(const void *argument), const void *argument);
