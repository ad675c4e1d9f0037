/*
 * The redirect shadow's private tree. It mirrors the host's paths, and starts empty.
 *
 * A directory whose names are about to change is first filled with a placeholder for each of the
 * host's entries. From then on the kernel itself lists it, and gives EEXIST and ENOTEMPTY; a delete
 * just removes a placeholder. A placeholder stands for the host's file until that is copied in.
 */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "fs/view.h"

#include <sys/stat.h>

/* What a copy says of itself in place of the truth. */
typedef struct {
    dev_t device;
    ino_t inode;
    uid_t owner;
    gid_t group;
    bool is_foreign; /* we could not give the copy its owner and group */
} HostIdentity;

typedef struct {
    View view;
    char *root;
    char *private_part; /* what the run must not find: the directory that holds `root` */
    dev_t device;
    Map shortcuts;       /* our own symbolic links, by the path that each leads to */
    Map nodes;           /* by path */
    Map host_identities; /* by the copy's inode */
    StringList copied;   /* files that were copied since this was last emptied */
    bool has_split_links;
    bool has_new_directory_modes;
} Upper;

/* Functions that can fail return a negative errno. */
int upper_init(Upper *upper, const char *workspace);
void upper_free(Upper *upper);

/* The path's place in the private tree, whether or not it is there yet. */
char *upper_path(const Upper *upper, const char *path);

/* The same, spelled so that a system call takes it however deep it lies. */
char *upper_usable_path(Upper *upper, const char *path);

/* Returns a path of fewer than `limit` bytes to the same entry, or the path itself if it cannot. */
char *upper_shortcut(Upper *upper, const char *path, size_t limit);

/* Whether the host's file is still the one that the run sees. */
bool upper_shows_host(const Upper *upper, const char *path);

/* Makes a directory ready to gain and lose names. */
int upper_fill(Upper *upper, const char *directory);

/* Makes a file or directory ready to be changed; and a directory with all below it to be moved. */
int upper_copy(Upper *upper, const char *path, bool needs_contents);
int upper_copy_tree(Upper *upper, const char *path);

/* The name is gone, or is another file's now. `last_of` is the inode that went with it, or 0. */
void upper_forget(Upper *upper, const char *path, ino_t last_of);

/* Returns NULL for a file that is no copy. */
HostIdentity *upper_host_identity(const Upper *upper, ino_t inode);
