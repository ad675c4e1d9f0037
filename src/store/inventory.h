/* A run as JSON, in and out, one record at a time. */
#pragma once

#include "model/run.h"

#include <stdio.h>

enum {
    INVENTORY_VERSION = 1
};

/* Checks the file's outline, format and version. `fd` must be seekable. Errors call it `name`. */
int inventory_open(int fd, const char *name, Run *ret_run, Error *error);

/* With `takes_baseline`, a baseline will do: its entries are the escapes of a run with no mode. */
int inventory_open_any(int fd, const char *name, bool takes_baseline, Run *ret_run, Error *error);

/* After a failure, `out` holds the start of a document. */
int inventory_write(Run *run, FILE *out, Error *error);

/* The same into an empty file. */
int inventory_write_file(Run *run, int fd, Error *error);

/* Writes the file that a project commits. */
void baseline_write(const Escapes *escapes, const StringList *directories,
                    const Survivors *survivors, IdentityRules rules, FILE *out);
