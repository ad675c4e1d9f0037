/* From an open file back to its name. */
#pragma once

#include "fs/mounts.h"
#include "model/place.h"

/* The path that one of our descriptors is open on, however long. Returns a negative errno. */
int descriptor_name(int fd, char **ret_path);

/*
 * Fills in `path` and `is_private` of a place whose `directory`, `name` and `mount_id` are set.
 * `viewer` is a process whose mount table has that mount. Returns a negative errno if the name
 * cannot be told.
 */
int name_place(MountTable *host, pid_t viewer, Place *place);
