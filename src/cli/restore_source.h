/* The run that a restore takes its copies from. */
#pragma once

#include "cli/recall.h"

/* Start from a zeroed Source, and free it whatever the result. */
typedef struct {
    char *id;
    History history;
    StringList paths; /* the operands, as that run called them */
} Source;

/* With no operands, it is for --all. */
int source_find(const Context *context, const StringList *operands, Source *source, Error *error);

void source_free(Source *source);
