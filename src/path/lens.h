/* A view of the file system that exists only in the tracer: some files are really elsewhere. */
#pragma once

#include <stdbool.h>

typedef struct Lens Lens;

/* Paths are absolute and hold no symbolic link before their last component. */
struct Lens {
    /* Files that are elsewhere lie below this directory, each under the path that the run knows. */
    const char *elsewhere;

    /* Where the file that the run knows as `path` really is, or would be. */
    char *(*locate)(const Lens *lens, const char *path);
};

/* A real path as the run knows it. It points into `real`, or at a constant. */
const char *lens_apparent(const Lens *lens, const char *real);

/* Where a walk stands in the view. With no lens, it stays zeroed and nothing here does anything. */
typedef struct {
    const Lens *lens;
    char *here; /* NULL at a file that has no name in the view */
    char *real; /* what the walk's descriptor is open on */
    bool is_diverted;
    bool is_detached; /* at a file of the host's that the run has removed */
} Bearing;

/* After a jump to a descriptor: finds out what it is in the view. */
void bearing_take(Bearing *bearing, int fd);

/*
 * Opens the real directory in which `name` is, or with "" the real file that is here, in place of
 * *fd. Returns 0 or a negative errno.
 */
int bearing_turn_to(Bearing *bearing, const char *name, int *fd);

/* The walk has gone into `name`, which may be "." or "..". */
void bearing_advance(Bearing *bearing, const char *name);

/* Goes down several directories at once, if no symbolic link is among them. */
bool bearing_leap(Bearing *bearing, const char *directories, int *fd);

void bearing_free(Bearing *bearing);
