/* What a path holds at one moment, as plain data. */
#pragma once

#include "model/digest.h"

#include <sys/stat.h>

/* File systems give a freed inode number out again at once, so the time of birth is part of it. */
typedef struct {
    uint64_t device;
    uint64_t inode;
    int64_t born;
} InodeIdentity;

/* A zeroed State is that of a vacant name. */
typedef struct {
    mode_t mode;
    uid_t owner;
    gid_t group;
    uint32_t link_count;
    off_t size;
    dev_t device_number;
    struct timespec modified;
    struct timespec accessed;
    InodeIdentity identity;
    Digest content;    /* of a regular file, unless it could not be read */
    Digest attributes; /* of its extended attributes, if it has any */
    char *target;      /* of a symbolic link */
    bool is_saved;     /* the store has the objects of both digests */
} State;

typedef enum {
    CHANGE_NONE,
    CHANGE_CREATED,
    CHANGE_MODIFIED,
    CHANGE_DELETED,
    CHANGE_METADATA,
    CHANGE_COUNT,
} Change;

typedef enum {
    TYPE_NONE,
    TYPE_FILE,
    TYPE_DIRECTORY,
    TYPE_SYMLINK,
    TYPE_FIFO,
    TYPE_SOCKET,
    TYPE_DEVICE,
    TYPE_COUNT,
} FileType;

extern const char *const change_names[CHANGE_COUNT + 1];
extern const char *const file_type_names[TYPE_COUNT + 1];

static inline bool state_exists(const State *state)
{
    return state->mode != 0;
}

static inline bool same_identity(const State *left, const State *right)
{
    return memcmp(&left->identity, &right->identity, sizeof(InodeIdentity)) == 0;
}

Change state_compare(const State *before, const State *after);

FileType file_type_of(mode_t mode);

State state_copy(const State *state);
void state_free(State *state);
#define AUTO_STATE __attribute__((cleanup(state_free)))
