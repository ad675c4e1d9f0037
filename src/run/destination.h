/* Where a run's inventory goes: the store, the file of --output, and the report on the terminal. */
#pragma once

#include "run/settings.h"
#include "store/journal.h"

typedef struct {
    const RunSettings *settings;
    char *output;
    char *id; /* NULL if the store cannot be written */
    int hold; /* keeps gc from the run, if there is an id */
    bool is_stored;
    int inventory; /* the finished document, or -1 */
} Destination;

/* Checks that --output can be written, and gives the path for `publish_file`. Free it anyway. */
int resolve_output(const char *name, char **ret_path, Error *error);

/* Checks, before COMMAND starts, that the inventory will have somewhere to go. */
int destination_open(const RunSettings *settings, struct timespec started,
                     Destination *ret_destination, Error *error);

/* The inventory is drafted in `directory`. */
int destination_write(Destination *destination, Run *run, const char *directory, Error *error);

/* The same for a document that is written already. It takes `fd` over. */
int destination_deliver(Destination *destination, int fd, Error *error);

/* Prints the report on standard error. */
void destination_report(const Destination *destination, Run *run);

void destination_close(Destination *destination);
