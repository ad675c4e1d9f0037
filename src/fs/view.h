/* The file system as a run sees it. The host, the overlay and the redirect shadow each give one. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

typedef struct View View;

/* Paths are absolute and hold no symbolic link before their last component. */
struct View {
    int root;
    /* The rest is NULL unless `root` holds only some of the files, and the rest are the host's. */
    /* The path of `root`, below which each file lies under the path that the run knows. */
    const char *elsewhere;

    /* Where the file that the run knows as `path` really is, or would be. */
    char *(*locate)(const View *view, const char *path);
    const void *context;
};

const View *host_view(void) NEVER_NULL;

/* The directory below which the file really lies: the view's root, or the host's. */
int view_root_of(const View *view, const char *path);

/*
 * These return a negative errno on failure. The first follows no symbolic link. The second is only
 * for a view with no `locate`; `resolve_and_open` serves any.
 */
int view_open(const View *view, const char *path, int flags);
int view_open_following(const View *view, const char *path, int flags);

/* A real path as the run knows it. It points into `real`, or at a constant. */
const char *view_apparent_path(const View *view, const char *real);

/* Where a walk stands in the view. With no view, it stays zeroed and nothing here does anything. */
typedef struct {
    const View *view;
    char *here; /* NULL at a file that has no name in the view */
    char *real; /* what the walk's descriptor is open on */
    bool is_diverted;
    bool is_detached; /* at a file of the host's that the run has removed */
} ViewPosition;

/* After a jump to a descriptor: finds out what it is in the view. `real` is its path, or NULL. */
void position_take(ViewPosition *position, int fd, const char *real);

/*
 * Opens the real directory in which `name` is, or with "" the real file that is here, in place of
 * *fd. Returns 0 or a negative errno.
 */
int position_turn_to(ViewPosition *position, const char *name, int *fd);

/* The walk has gone into `name`, which may be "." or "..". */
void position_advance(ViewPosition *position, const char *name);

/* Goes down several directories at once, if no symbolic link is among them. */
bool position_leap(ViewPosition *position, const char *directories, int *fd);

void position_free(ViewPosition *position);
