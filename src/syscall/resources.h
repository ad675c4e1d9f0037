/* What is the run's own: what it has made for itself, and its processes and terminals. */
#pragma once

#include "base/map.h"
#include "fs/mounts.h"
#include "fs/resolve.h"
#include "model/effect.h"
#include "tracee/proc.h"
#include "tracee/tracee.h"

typedef enum {
    NAMESPACE_NONE,
    NAMESPACE_USER,
    NAMESPACE_MOUNT,
    NAMESPACE_PID,
    NAMESPACE_NET,
    NAMESPACE_IPC,
    NAMESPACE_UTS,
    NAMESPACE_CGROUP,
    NAMESPACE_COUNT,
} Namespace;

typedef struct {
    int fd;
    ino_t inode;
    char target[];
} SharedSocket;

typedef enum {
    FAMILY_NONE,
    FAMILY_SHM,
    FAMILY_SEM,
    FAMILY_MSG,
    FAMILY_QUEUE, /* a POSIX message queue; the others are System V's */
} IpcFamily;

/* An object that the run made. Nothing but a call removes it, so it can outlive the run. */
typedef struct {
    IpcFamily kind;
    const char *made_by; /* the system call */
    int id;              /* of a System V object */
    ino_t inode;         /* of a queue, whose name someone else may take later */
    uint32_t maker;      /* see `Call.maker` */
    bool is_private;     /* made with IPC_PRIVATE, so that no later program can ask for it */
} IpcObject;

/* A `name` below is a key of `ipc_objects`. A queue's starts with this. */
#define QUEUE_PREFIX "queue /"

/* These two return a negative errno if there is no such object, or none that we may see. */
int ipc_inspect(IpcFamily family, int id);
int queue_inspect(const char *name, ino_t *ret_inode);

bool ipc_exists(const IpcObject *object, const char *name);

/* Returns a negative errno on failure. */
int ipc_remove(const IpcObject *object, const char *name);

/* With none, each read that is decoded has an effect. */
typedef struct {
    /* Whether a read of this path, with no link on the way, is to have one. */
    bool (*wants)(void *context, const char *path);
    void *context;
} ReadFilter;

typedef struct {
    MountTable host_mounts;
    bool decodes_reads;
    ReadFilter read_filter;
    const View *common_view; /* NULL once a process may have a root or mounts of its own */
    const View *redirection; /* if set, every call with a path stops and is looked up through it */

    ino_t host_namespaces[NAMESPACE_COUNT];
    Map made_namespaces;    /* by inode */
    Map foreign_namespaces; /* by inode: those that a process asked to join */

    Map sockets;         /* by inode: those that the run bound, connected or sent from */
    Map addresses;       /* by target text or by port: those at which the run itself has listened */
    Map forwarded_ports; /* by target text: local ones with no listener where somebody answered */
    Map shared_sockets;  /* by pid: the SharedSocket that it held when another connected it */
    Map socket_files;    /* by identity: those that the run's binds made */
    Map peers;           /* by inode: the Endpoint that a datagram socket was connected to */
    Map intercepted;     /* by inode: sockets on which a plain write is an effect */
    Map must_intercept;  /* those of them that lead outside, and not just to a vacant port */

    Map ipc_objects;  /* by name, such as "shm 5" or "queue /jobs" */
    Map ipc_underway; /* by Call: the key or the queue that it is making, as text */
    uint8_t *pids;    /* a bit for each id that a process or a thread of the run has had */
} RunResources;

/* Returns a negative errno on failure. */
int resources_init(RunResources *resources, bool decodes_reads);
void resources_free(RunResources *resources);

/* As `resolve_through`, in the run's view. */
int resources_resolve(RunResources *resources, const Tracee *tracee, Lookup lookup,
                      Place *ret_place);

/* No kernel gives out a higher id. */
enum {
    HIGHEST_PID = 4 * 1024 * 1024
};

void resources_claim_pid(RunResources *resources, pid_t pid);
bool resources_had_pid(const RunResources *resources, pid_t pid);

/* The file in /proc/PID that stands for the namespace, such as "ns/mnt". */
const char *namespace_entry(Namespace kind);

/* The namespace's inode number, or 0. */
ino_t namespace_of(pid_t tid, Namespace kind);

/* Whether a thread is in a namespace of this kind that the run made. */
bool resources_confine(const RunResources *resources, pid_t tid, Namespace kind);

/* Notes each namespace of the thread that is not the host's. */
void resources_claim_namespaces(RunResources *resources, pid_t tid);

/* `pid` is as we count, and may be a thread. One that has exited is nobody's. */
Owner process_owner(pid_t pid, ProcStatus *ret_status);

/* Whether this is a pseudo-terminal whose master side a process of the run holds. */
bool is_own_terminal(const Tracee *caller, const struct stat *info);

Owner file_owner(const RunResources *resources, const Tracee *caller, const Place *place);
