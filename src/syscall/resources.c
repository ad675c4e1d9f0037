#include "syscall/resources.h"

#include <limits.h>

#include "tracee/proc.h"

#include <unistd.h>

int resources_init(RunResources *resources, bool decodes_reads)
{
    *resources = (RunResources){.decodes_reads = decodes_reads,
                                .pids = allocate_zeroed(HIGHEST_PID / CHAR_BIT + 1, 1)};
    for (Namespace kind = NAMESPACE_USER; kind < NAMESPACE_COUNT; kind++)
        resources->host_namespaces[kind] = namespace_of(getpid(), kind);
    return mounts_read(getpid(), &resources->host_mounts);
}

void resources_free(RunResources *resources)
{
    mounts_free(&resources->host_mounts);
    map_free(&resources->made_namespaces, NULL);
    map_free(&resources->foreign_namespaces, NULL);
    map_free(&resources->sockets, NULL);
    map_free(&resources->socket_files, NULL);
    map_free(&resources->peers, free);
    map_free(&resources->intercepted, NULL);
    map_free(&resources->must_intercept, NULL);
    map_free(&resources->ipc_objects, free);
    map_free(&resources->addresses, NULL);
    map_free(&resources->forwarded_ports, NULL);
    map_free(&resources->unwatched_holders, free);
    free(resources->pids);
}

void resources_claim_pid(RunResources *resources, pid_t pid)
{
    if (pid > 0 && pid <= HIGHEST_PID)
        resources->pids[pid / CHAR_BIT] |= (uint8_t)(1U << pid % CHAR_BIT);
}

bool resources_had_pid(const RunResources *resources, pid_t pid)
{
    return pid > 0 && pid <= HIGHEST_PID && (resources->pids[pid / CHAR_BIT] >> pid % CHAR_BIT & 1);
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

bool resources_confine(const RunResources *resources, pid_t tid, Namespace kind)
{
    /* Joining a namespace is seen, so one that is neither the host's nor joined was made here. */
    const ino_t inode = kind == NAMESPACE_NONE ? 0 : namespace_of(tid, kind);
    return inode != 0 && inode != resources->host_namespaces[kind] &&
           !map_contains(&resources->foreign_namespaces, NUMBER_KEY(inode));
}

void resources_claim_namespaces(RunResources *resources, pid_t tid)
{
    for (Namespace kind = NAMESPACE_USER; kind < NAMESPACE_COUNT; kind++)
        if (resources_confine(resources, tid, kind))
            map_put(&resources->made_namespaces, NUMBER_KEY(namespace_of(tid, kind)), NULL);
}
