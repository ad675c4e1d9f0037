/* The symbolic links in /proc, which do not mean to a tracee what their text says to us. */
#pragma once

#include "tracee/tracee.h"

#include <stdbool.h>

typedef enum {
    LINK_PLAIN,
    LINK_SELF,  /* "self" or "thread-self" */
    LINK_MAGIC, /* such as /proc/PID/fd/N: it leads straight to a file */
} LinkKind;

/* Here and below, `directory` is a descriptor of the directory that holds the link. */
LinkKind link_kind_of(int directory, const char *name);

/* What a LINK_SELF reads as to the tracee. */
char *self_link_target(const Tracee *tracee, int directory, const char *name);

typedef struct {
    char *path;      /* of the link itself, or NULL; the caller frees it */
    pid_t owner;     /* the process that it belongs to, or 0 if our own /proc does not say */
    bool is_foreign; /* that process is outside the run */
} MagicLink;

MagicLink magic_link_describe(const Tracee *tracee, int directory, const char *name);
