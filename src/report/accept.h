/* The narrowest pattern that would allow a target, as it is written in unscathed.conf. */
#pragma once

#include "report/landmarks.h"

typedef enum {
    ACCEPT_EXACTLY,     /* a file, or what is no path */
    ACCEPT_UNKNOWN,     /* a path that may be a directory */
    ACCEPT_TREE,        /* a directory and all below it */
    ACCEPT_UNIQUE_FILE, /* these two have a name that is different in each run */
    ACCEPT_UNIQUE_TREE,
} AcceptShape;

/* Returns printable text, or NULL where no rule is fit to suggest: for the home, say, or a pid. */
char *accept_pattern(const Landmarks *landmarks, const char *target, AcceptShape shape);
