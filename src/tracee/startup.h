/* The arguments and the environment that a program finds on its stack when it starts. */
#pragma once

#include "base/list.h"

#include <sys/types.h>

/* A zeroed Additions adds nothing. */
typedef struct {
    StringList arguments;
    size_t position;      /* in argv, at which they go in */
    StringList variables; /* each NAME=VALUE replaces any other value, and a bare NAME unsets */
} Additions;

/* Reads the arguments as they are after any #! line. Errors are negative, here and below. */
int startup_read_arguments(pid_t pid, StringList *argv);

/* For a thread that is stopped at the end of an exec. /proc goes on showing the old ones. */
int startup_add(pid_t tid, const Additions *additions);

void additions_free(Additions *additions);
