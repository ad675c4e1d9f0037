/* The narrowest pattern that would allow a target, as it is written in unscathed.conf. */
#pragma once

#include "analysis/identity.h"
#include "analysis/run_directories.h"

typedef enum {
    ACCEPT_EXACTLY,     /* a file, or what is no path */
    ACCEPT_UNKNOWN,     /* a path that may be a directory */
    ACCEPT_TREE,        /* a directory and all below it */
    ACCEPT_UNIQUE_FILE, /* these two have a name that is different in each run */
    ACCEPT_UNIQUE_TREE,
} AcceptShape;

AcceptShape accept_shape_of(const EffectRecord *effect);

/* The last long word, less the usual "tmp" in front. */
NameSpan random_part(const char *name);

/* Returns printable text, or NULL where no rule is fit to suggest: for the home, say, or a pid. */
char *accept_pattern(const RunDirectories *directories, const char *target, AcceptShape shape);

/* The same, with a wildcard for a part of the target's last name. */
char *accept_wild_pattern(const RunDirectories *directories, const char *target, AcceptShape shape,
                          NameSpan wild);
