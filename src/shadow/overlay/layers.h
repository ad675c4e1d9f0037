/* The overlay shadow's state: its layers, and the namespaces in which they are mounted. */
#pragma once

#include "shadow/kind.h"

/* One overlay mount. Its directories are NUMBER/upper and NUMBER/work below `Overlay.layers`. */
typedef struct {
    char *number;
    char *point;
    uint64_t mount_id;
    uint64_t host_mount_id;
    dev_t device;
} Layer;

/*
 * A file that COMMAND inherits open for writing. The host's own is mounted on its name, so that a
 * write by that name and one through the descriptor meet in the same file.
 */
typedef struct {
    char *path; /* NULL once it has been withdrawn */
    uint64_t mount_id;
    int held; /* to the end, or a mount that the run makes could get the same id */
} Output;

typedef struct {
    Shadow shadow;
    pid_t builder;      /* killed, but its end is not waited for; the tracer may reap it */
    int user_namespace; /* -1 for the machine's real root, who needs none */
    int mount_namespace;
    int layers;
    Layer *layer_list;
    size_t layer_count;
    char *working_directory;
    const MountTable *known_mounts;
    Output *outputs;
    size_t output_count;
    Map owners;                  /* of the files that have stand-ins */
    Map rejoined;                /* the paths of files whose hard links have been seen to */
    unsigned fruitless_searches; /* for such links */
} Overlay;

/* Whether the path's file is in the upper layer already. */
bool overlay_stat_upper(const Overlay *overlay, const char *path, struct stat *ret_info);

/* Moves this process into the shadow's namespaces. Returns a negative errno. */
int overlay_join(const Overlay *overlay);

/* As `run_in_child`, with the child inside the shadow. */
int overlay_run_inside(const Overlay *overlay, int (*job)(const void *argument),
                       const void *argument);

/* Drops the cached lookups that are not in use, in the layer that shows a path. */
bool overlay_forget_lookups(const Overlay *overlay, const char *path);

/*
 * In a user namespace, overlayfs cannot copy up what has another owner or group than ours, nor
 * anything below it. Such files get a stand-in of our own in the upper layer. This makes those that
 * are needed for `path` to be changed, and returns whether it made any.
 */
bool overlay_make_stand_ins(Overlay *overlay, const char *path);
