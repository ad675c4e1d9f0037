/* The run that a restore takes its copies from. */
#pragma once

#include "cli/stored_run.h"

/* Start from a zeroed RestoreSource, and free it whatever the result. */
typedef struct {
    char *id;
    History history;
    StringList paths; /* the operands, as that run called them */
} RestoreSource;

/* With no operands, it is for --all. */
int restore_source_find(const Context *context, const StringList *operands, RestoreSource *source,
                        Error *error);

void restore_source_free(RestoreSource *source);
