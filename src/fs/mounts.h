/* Mount tables, and the host's name for a file that a tracee reached through mounts of its own. */
#pragma once

#include "base/list.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    uint64_t id;
    uint64_t parent_id;
    dev_t device;
    char *root; /* the directory of its file system that it shows */
    char *point;
    char *type;
    StringList options;
    unsigned peer_group; /* 0 unless mounts made here propagate to others */
    bool is_read_only;
} Mount;

typedef struct {
    Mount *mounts;
    size_t count;
    bool has_view; /* it also lists a shadow's mounts, and so cannot be read afresh */
    int view_root; /* then the shadow's root directory, which is not ours to close */
} MountTable;

/* Adds the mounts in the text of a mountinfo file, and passes over any line that is not one. */
void mounts_parse(const char *text, MountTable *table);

/* Reads the mounts that a process sees. Returns a negative errno on failure. */
int mounts_read(pid_t pid, MountTable *ret_table);

/* Puts the mounts that another process sees below its `root` in front of those in the table. */
int mounts_add_view(MountTable *table, pid_t pid, int root);

const Mount *mounts_find(const MountTable *table, uint64_t id);
void mounts_free(MountTable *table);

/* Whether it shows the kernel's state, as /proc does, and holds no files. */
bool mount_is_kernel_view(const Mount *mount);

/* Whether any mount in the table shows this file system. */
bool mounts_have_device(const MountTable *table, dev_t device);

/*
 * `path` lies on `mount`, which is not one of the host's. Stores the host's name for the same
 * file, or NULL if it is on a file system that the host does not have and nothing there outlives
 * the run. Returns -ENOENT if neither can be shown.
 */
int mounts_translate(const MountTable *host, const Mount *mount, const char *path, char **ret_path);
