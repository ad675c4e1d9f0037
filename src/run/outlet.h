/* Where a run's inventory goes: the store, the file of --output, and the report on the terminal. */
#pragma once

#include "inventory/journal.h"
#include "run/run.h"

typedef struct {
    const RunSettings *settings;
    char *output;
    char *id; /* NULL if the store cannot be written */
    int hold; /* keeps gc from the run, if there is an id */
    bool is_stored;
    int inventory; /* the finished document, or -1 */
} Outlet;

/* Checks that --output can be written, and gives the path for `publish_file`. Free it anyway. */
int resolve_output(const char *name, char **ret_path, Error *error);

/* Checks, before COMMAND starts, that the inventory will have somewhere to go. */
int outlet_open(const RunSettings *settings, struct timespec started, Outlet *ret_outlet,
                Error *error);

int outlet_write(Outlet *outlet, Journal *journal, const RunEnding *ending,
                 const char *spool_directory, Error *error);

/* The same for a document that is written already. It takes `fd` over. */
int outlet_deliver(Outlet *outlet, int fd, Error *error);

/* Prints the report on standard error. */
int outlet_report(const Outlet *outlet, Error *error);

void outlet_close(Outlet *outlet);
