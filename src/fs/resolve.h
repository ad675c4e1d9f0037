/* The one resolver: what a tracee's path or descriptor means to the kernel. */
#pragma once

#include "fs/mounts.h"
#include "fs/view.h"
#include "model/place.h"
#include "tracee/tracee.h"

typedef enum {
    /* A symbolic link in the last component is followed. */
    LAST_FOLLOWED,
    /* It is followed only if a slash comes after it, as in lchown. */
    LAST_KEPT,
    /* The call acts on the directory entry, so it is never followed, as in unlink and mkdir. */
    LAST_ENTRY,
} LastComponent;

typedef struct {
    int directory;    /* the tracee's descriptor, or AT_FDCWD */
    const char *path; /* NULL for the descriptor's own file */
    LastComponent last;
    uint64_t restrictions;  /* the RESOLVE_ flags of openat2 */
    bool lists_links;       /* each with the rest of the path behind it */
    const View *known_root; /* if set, the tracee has this view's root, and /proc is not asked */
} Lookup;

/*
 * Looks a path up as the tracee would: from its root, working directory or descriptor, with
 * /proc/self meaning the tracee. It changes nothing, and opens nothing but O_PATH descriptors.
 *
 * A lookup that the kernel would fail is a result, with the kernel's errno in the place. If a
 * directory on the way is missing, `path` still says where the rest would have led. A negative
 * errno means that we could not find out. `view` may be NULL.
 */
int resolve_through(const View *view, MountTable *host, const Tracee *tracee, const Lookup *lookup,
                    Place *ret_place);

/* Opens with O_PATH what an absolute path leads to in the view. Returns a negative errno on
 * failure. */
int resolve_and_open(const View *view, const char *path);

/*
 * A shortcut for a read by a tracee that has the view's root and mounts. Returns false if a link
 * is on the way, or in any doubt. The place has only its path until `resolve_finish` is called.
 */
bool resolve_without_links(const View *view, const Tracee *tracee, const Lookup *lookup,
                           Place *ret_place);
bool resolve_finish(Place *place);
