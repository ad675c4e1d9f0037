/* Where a path or a descriptor led, and what was there. */
#pragma once

#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

typedef enum {
    PLACE_UNREACHABLE, /* the lookup fails before its last component, or on it with `error` */
    PLACE_VACANT,      /* the directory is there, and holds no such name */
    PLACE_OCCUPIED,
} Presence;

/* Calls that add or remove a name treat these endings specially. */
typedef enum {
    ENDS_IN_NAME,
    ENDS_IN_SLASH,
    ENDS_IN_DOT,
    ENDS_IN_DOT_DOT,
    ENDS_IN_ROOT,
} Ending;

typedef struct {
    char *path; /* absolute, as the host names it; NULL if the lookup went nowhere at all */
    Presence presence;
    int error; /* the errno of a lookup that needs the file to exist; 0 if it does */
    Ending ending;

    /* For *at calls: an O_PATH descriptor and a name in it, or the file itself and "". */
    int directory;
    char *name;

    struct stat info; /* if occupied */
    uint64_t mount_id;
    bool is_mount_root;
    bool is_pinned;  /* immutable or append-only */
    bool is_private; /* a pipe, a deleted file, or on a file system that only the run can see */

    StringList links; /* the symbolic links that were followed, if the lookup asked for them */

    /* Only when it was looked up through a shadow. */
    bool is_in_view;  /* `path` is its name there */
    bool is_diverted; /* the kernel would not have come to the same file by itself */
    char *last_link;  /* the link in /proc that led to a file with no name in the view */
    char *container;  /* the directory whose permissions count, if that is not `directory` */
} Place;

#define PLACE_NOWHERE ((Place){.directory = -1})

static inline bool place_is(const Place *place, mode_t type)
{
    return place->presence == PLACE_OCCUPIED && (place->info.st_mode & S_IFMT) == type;
}

static inline bool place_is_runnable(const Place *place)
{
    return place_is(place, S_IFREG) && (place->info.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH));
}

void place_copy(const Place *place, Place *ret_copy);
void place_free(Place *place);
#define AUTO_PLACE __attribute__((cleanup(place_free)))
