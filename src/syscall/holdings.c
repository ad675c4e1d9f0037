#include "syscall/holdings.h"

#include <limits.h>

#include "tracee/proc.h"

#include <unistd.h>

int holdings_init(Holdings *holdings, bool decodes_reads)
{
    *holdings = (Holdings){.decodes_reads = decodes_reads,
                           .pids = allocate_zeroed(HIGHEST_PID / CHAR_BIT + 1, 1)};
    for (Namespace kind = NAMESPACE_USER; kind < NAMESPACE_COUNT; kind++)
        holdings->host_namespaces[kind] = namespace_of(getpid(), kind);
    return mounts_read(getpid(), &holdings->host_mounts);
}

void holdings_free(Holdings *holdings)
{
    mounts_free(&holdings->host_mounts);
    map_free(&holdings->made_namespaces, NULL);
    map_free(&holdings->foreign_namespaces, NULL);
    map_free(&holdings->sockets, NULL);
    map_free(&holdings->socket_files, NULL);
    map_free(&holdings->peers, free);
    map_free(&holdings->watched, NULL);
    map_free(&holdings->ipc_objects, free);
    map_free(&holdings->addresses, NULL);
    map_free(&holdings->forwarded_ports, NULL);
    map_free(&holdings->unwatched_holders, free);
    free(holdings->pids);
}

void holdings_claim_pid(Holdings *holdings, pid_t pid)
{
    if (pid > 0 && pid <= HIGHEST_PID)
        holdings->pids[pid / CHAR_BIT] |= (uint8_t)(1U << pid % CHAR_BIT);
}

bool holdings_had_pid(const Holdings *holdings, pid_t pid)
{
    return pid > 0 && pid <= HIGHEST_PID && (holdings->pids[pid / CHAR_BIT] >> pid % CHAR_BIT & 1);
}

const char *namespace_entry(Namespace kind)
{
    static const char *const entries[NAMESPACE_COUNT] = {
        [NAMESPACE_NONE] = "ns/none", [NAMESPACE_USER] = "ns/user",
        [NAMESPACE_MOUNT] = "ns/mnt", [NAMESPACE_PID] = "ns/pid",
        [NAMESPACE_NET] = "ns/net",   [NAMESPACE_IPC] = "ns/ipc",
        [NAMESPACE_UTS] = "ns/uts",   [NAMESPACE_CGROUP] = "ns/cgroup",
    };
    return entries[kind];
}

ino_t namespace_of(pid_t tid, Namespace kind)
{
    struct stat info;
    return stat(proc_path(tid, namespace_entry(kind)).text, &info) < 0 ? 0 : info.st_ino;
}

bool holdings_confine(const Holdings *holdings, pid_t tid, Namespace kind)
{
    /* Joining a namespace is seen, so one that is neither the host's nor joined was made here. */
    const ino_t inode = kind == NAMESPACE_NONE ? 0 : namespace_of(tid, kind);
    return inode != 0 && inode != holdings->host_namespaces[kind] &&
           !map_contains(&holdings->foreign_namespaces, NUMBER_KEY(inode));
}

void holdings_claim_namespaces(Holdings *holdings, pid_t tid)
{
    for (Namespace kind = NAMESPACE_USER; kind < NAMESPACE_COUNT; kind++)
        if (holdings_confine(holdings, tid, kind))
            map_put(&holdings->made_namespaces, NUMBER_KEY(namespace_of(tid, kind)), NULL);
}
