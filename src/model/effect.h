/* One thing that a system call would change, as plain data. */
#pragma once

#include "model/place.h"

#include <sys/types.h>

/* A survey's guard that trips makes a call on this path and its number. It is recorded as a read.
 */
#define TRIP_PATH "/dev/null/unscathed-guard/"
#define TRIP_TARGET "guard:"

typedef enum {
    OP_CREATE,
    OP_WRITE,
    OP_TRUNCATE,
    OP_DELETE,
    OP_RENAME_FROM,
    OP_RENAME_TO,
    OP_LINK_FROM,
    OP_LINK_TO,
    OP_SYMLINK,
    OP_MKDIR,
    OP_RMDIR,
    OP_MKNOD,
    OP_CHMOD,
    OP_CHOWN,
    OP_TIMES,
    OP_ATTRIBUTE,
    OP_READ,
    OP_BIND,
    OP_LISTEN,
    OP_CONNECT,
    OP_SEND,
    OP_SIGNAL,
    OP_SYSTEM,
    OP_EXEC,
    OP_LEAK,
    OP_COUNT,
} Op;

typedef enum {
    TARGET_FILE, /* binding a Unix socket to a path counts: it makes a file */
    TARGET_SOCKET,
    TARGET_PROCESS,
    TARGET_SYSTEM,
    TARGET_PROGRAM,
} TargetKind;

enum {
    UNSEEN_ERROR = 4095 /* in place of an errno, which no kernel has */
};

/* Whose the target is, where that can be told without asking the policy. */
typedef enum {
    OWNER_OUTSIDE,
    OWNER_RUN,
    OWNER_NOBODY, /* a loopback port with no listener, a child that has ended */
} Owner;

typedef enum {
    OUTCOME_BLOCKED,
    OUTCOME_SHADOWED,
    OUTCOME_FAKED,
    OUTCOME_PERFORMED,
    OUTCOME_FAILED,
    OUTCOME_COUNT,
} Outcome;

/* What an OP_READ learns. */
typedef enum {
    ACCESS_READ,
    ACCESS_PROBE, /* whether the file is there, and of what kind */
    ACCESS_LIST,
    ACCESS_COUNT,
} Access;

typedef struct {
    Op op;
    Access access;
    TargetKind kind;
    Owner owner;
    char *target;
    char *as_written; /* the caller's own spelling, or NULL */
    char *detail;     /* for people: a signal and its victim, the name in a DNS query; or NULL */
    Place place;      /* for a file or the path of a Unix socket */
    pid_t pid;        /* for a process */
    bool truncates;
    bool appends;
    bool only_looks;     /* a read of the entry and not of what it holds, as by stat */
    bool has_no_victim;  /* the call fails here, but need not on a machine that has the target */
    bool exchanges;      /* a rename that swaps its two names */
    bool is_unique_name; /* made the way mkstemp and mkdtemp make theirs */
} Effect;

/* OP_COUNT and OUTCOME_COUNT stand for one that a later release added, and are "unknown". */
extern const char *const op_names[OP_COUNT + 1];
extern const char *const access_names[ACCESS_COUNT + 1];
extern const char *const outcome_names[OUTCOME_COUNT + 1];

/* A rename or a link has two effects: the old name's, and then the new one's. */
static inline bool op_starts_pair(Op op)
{
    return op == OP_RENAME_FROM || op == OP_LINK_FROM;
}

static inline bool op_can_add_name(Op op)
{
    return op == OP_CREATE || op == OP_RENAME_TO || op == OP_LINK_TO || op == OP_SYMLINK ||
           op == OP_MKDIR || op == OP_MKNOD || op == OP_BIND;
}

/* Whether it changes the file and not a name, and so shows under each of the file's hard links. */
static inline bool op_changes_file_itself(Op op)
{
    return op == OP_WRITE || op == OP_TRUNCATE || op == OP_CHMOD || op == OP_CHOWN ||
           op == OP_TIMES || op == OP_ATTRIBUTE;
}

/* The path in a target: a file's own, or that of a Unix socket or a program. NULL if it has none.
 */
const char *target_path(const char *target);

/* Whether the effect, if it succeeds, puts a name where there was none. */
bool effect_adds_name(const Effect *effect);

/* Whether it leaves its name vacant. */
bool effect_removes_name(const Effect *effect);

/* Whether it takes a directory, and so all that is in it, to another name. */
bool effect_moves_tree(const Effect *effect);

/* Whether this is a device, such as /dev/null, on which writing changes nothing that lasts. */
bool is_harmless_device(const struct stat *info);

void effect_free(Effect *effect);
