/* A view of the file system that exists only in the tracer: some files are really elsewhere. */
#pragma once

#include <stdbool.h>

typedef struct View View;

/* Paths are absolute and hold no symbolic link before their last component. */
struct View {
    /* Files that are elsewhere lie below this directory, each under the path that the run knows. */
    const char *elsewhere;

    /* Where the file that the run knows as `path` really is, or would be. */
    char *(*locate)(const View *view, const char *path);
};

/* A real path as the run knows it. It points into `real`, or at a constant. */
const char *view_apparent_path(const View *view, const char *real);

/* Where a walk stands in the view. With no lens, it stays zeroed and nothing here does anything. */
typedef struct {
    const View *view;
    char *here; /* NULL at a file that has no name in the view */
    char *real; /* what the walk's descriptor is open on */
    bool is_diverted;
    bool is_detached; /* at a file of the host's that the run has removed */
} ViewPosition;

/* After a jump to a descriptor: finds out what it is in the view. */
void position_take(ViewPosition *position, int fd);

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
