/* Descriptors and whole files. Functions that can fail return a negative errno. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>

/* Closes *fd if it is open and sets it to -1. Keeps errno. */
void close_descriptor(int *fd);
#define AUTO_CLOSE __attribute__((cleanup(close_descriptor)))

/* Moves a descriptor out of a variable that would otherwise close it. */
static inline int take_descriptor(int *slot)
{
    const int fd = *slot;
    *slot = -1;
    return fd;
}

/* Turns a call's -1 and errno into a negative errno. */
static inline int or_errno(long result)
{
    if (result >= 0)
        return (int)result;
    const int code = errno;
    return code > 0 ? -code : -EIO;
}

static inline bool same_inode(const struct stat *left, const struct stat *right)
{
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

/* A name by which this process can open one of its descriptors again. */
typedef struct {
    char text[32];
} DescriptorPath;

DescriptorPath descriptor_path(int fd);

/* Appends a file's bytes. One longer than `limit` gives -EFBIG, with its start appended. */
int read_file_at(int directory, const char *path, size_t limit, Buffer *out);
int read_link_at(int directory, const char *path, char **ret_target);

/* Adds the names in a directory, less "." and "..". `path` may be "." for an O_PATH descriptor. */
int list_directory_at(int directory, const char *path, StringList *names);

int write_all(int fd, const void *bytes, size_t size);

/* Copies `from`, from its start, to the current position of `to`. */
int copy_contents(int from, int to);

/* The name "" is `directory` itself. */
bool is_mount_root(int directory, const char *name);

/* The mode that a new file gets if it asks for `mode`. */
mode_t less_umask(mode_t mode);

/* Makes a directory and its missing parents. */
int make_directories(const char *path, mode_t mode);

/* Opens a read-write file in `directory` that has no name, and so needs no cleaning up. */
int open_nameless_file(const char *directory);

/*
 * Gives `path` the contents of `from`. A regular file is replaced in one step, so that no reader
 * sees half of it; a pipe or a device is written to.
 */
int publish_file(int from, const char *path, mode_t mode);
