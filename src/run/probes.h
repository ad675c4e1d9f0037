/* Tries what a run needs of the kernel. Each returns 0 if it works, or -1 with the cause. */
#pragma once

#include "base/error.h"

int probe_ptrace(Error *error);
int probe_seccomp(Error *error);

/* `directory` must be empty and ours, here and below. */
int probe_landlock(const char *directory, Error *error);

/* Runs this program's audit on a harmless script, and on one that overwrites a file. */
int probe_audit(const char *directory, Error *error);

/* Runs this program's arm on a one-line script that overwrites a file in `directory`. */
int probe_shadow(const char *kind, const char *directory, Error *error);
