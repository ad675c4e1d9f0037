/* What /proc says about a process. Errors are negative, and -ESRCH if it is gone. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

typedef struct {
    char text[64];
} ProcPath;

ProcPath proc_path(pid_t pid, const char *entry);

/* /proc/PID/fd/FD, or /proc/PID/cwd for AT_FDCWD. */
ProcPath proc_descriptor_path(pid_t pid, int fd);

int proc_open(pid_t pid, const char *entry, int flags);
int proc_read(pid_t pid, const char *entry, Buffer *out);

/* Returns the target of a link such as "cwd" or "exe", or NULL. */
char *proc_link(pid_t pid, const char *entry);
char *proc_descriptor_link(pid_t pid, int fd);

/* Returns a thread's name, or NULL. */
char *proc_thread_name(pid_t tid);

/* A number from /proc/PID/fdinfo/FD, such as "flags" or "Pid"; false if it has none. */
bool proc_descriptor_field(pid_t pid, int fd, const char *name, long *ret_value);

/* Takes a copy of another process's descriptor. Some sandboxes refuse that. */
int proc_copy_descriptor(pid_t pid, int fd);

typedef enum {
    ID_REAL,
    ID_EFFECTIVE,
    ID_SAVED,
    ID_FILE_SYSTEM,
    ID_KINDS
} IdKind;

typedef struct {
    pid_t pid;
    pid_t parent;
    pid_t tracer;
    pid_t innermost_pid; /* these two as its own PID namespace counts */
    pid_t innermost_tid;
    bool is_dead;
    bool is_halted; /* this thread is stopped for its tracer, or has exited */
    uid_t uids[ID_KINDS];
    gid_t gids[ID_KINDS];
    gid_t groups[64];
    size_t group_count;
    uint64_t capabilities; /* effective ones, a bit for each */
    uint64_t permitted_capabilities;
    uint64_t bounding_capabilities;
    uint64_t blocked_signals;
    uint64_t ignored_signals;
    uint64_t caught_signals;
} ProcStatus;

int proc_status(pid_t tid, ProcStatus *ret_status);

/* Whether this process traces it, which is what makes a process one of the run's. */
bool proc_is_traced_by_us(const ProcStatus *status);

typedef struct {
    pid_t *pids;
    size_t count;
} PidList;

/* Every process that /proc shows. The caller frees `pids`. */
int proc_list(PidList *ret_list);
