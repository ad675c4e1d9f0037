/* An escape or an input in words. */
#pragma once

#include "base/buffer.h"

/* A text is printable, and NULL if it is unknown or does not apply. */
typedef struct {
    char *target;
    char *happened; /* such as "would have been deleted" or "was read" */
    const char *mutant;
    char *made_by;
    char *test;
    char *source;
    char *command;
    char *remedy; /* a line for unscathed.conf */
} Description;

/* Appends the target and what happened, and then each detail behind a `separator`. */
void description_append(const Description *description, const char *separator, Buffer *out);

void description_free(Description *description);
