#include "syscall/resources.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <linux/major.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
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
    map_free(&resources->ipc_underway, free);
    map_free(&resources->addresses, NULL);
    map_free(&resources->forwarded_ports, NULL);
    map_free(&resources->shared_sockets, free);
    free(resources->pids);
}

int resources_resolve(RunResources *resources, const Tracee *tracee, Lookup lookup,
                      Place *ret_place)
{
    lookup.known_root = resources->common_view;
    return resolve_through(resources->redirection, &resources->host_mounts, tracee, &lookup,
                           ret_place);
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

Owner process_owner(pid_t pid, ProcStatus *ret_status)
{
    *ret_status = (ProcStatus){0};
    const int result = proc_status(pid, ret_status);
    if (result < 0)
        return result == -ESRCH ? OWNER_NOBODY : OWNER_OUTSIDE;
    if (proc_is_traced_by_us(ret_status))
        return OWNER_RUN;
    return ret_status->is_dead ? OWNER_NOBODY : OWNER_OUTSIDE;
}

static bool holds_master(pid_t pid, long index)
{
    AUTO_LIST StringList names = {0};
    list_directory_at(AT_FDCWD, proc_path(pid, "fd").text, &names);
    for (size_t i = 0; i < names.count; i++) {
        long held = 0;
        if (proc_descriptor_field(pid, (int)strtol(names.items[i], NULL, 10), "tty-index", &held) &&
            held == index)
            return true;
    }
    return false;
}

bool is_own_terminal(const Tracee *caller, const struct stat *info)
{
    if (!S_ISCHR(info->st_mode) || major(info->st_rdev) != UNIX98_PTY_SLAVE_MAJOR)
        return false;
    const long index = minor(info->st_rdev);
    bool is_own = holds_master(caller->tid, index);
    PidList all = {0};
    if (!is_own)
        proc_list(&all);
    for (size_t i = all.count; !is_own && i-- > 0;) {
        ProcStatus status;
        is_own =
            process_owner(all.pids[i], &status) == OWNER_RUN && holds_master(all.pids[i], index);
    }
    free(all.pids);
    return is_own;
}

/* `rest` is a path below /proc. */
static bool is_own_knob(const RunResources *resources, const Tracee *caller, const Place *place,
                        const char *rest)
{
    static const struct {
        const char *prefix;
        Namespace confined_by;
    } settings[] = {
        {"sys/net/", NAMESPACE_NET},
        {"sys/user/", NAMESPACE_USER},
        {"sys/kernel/hostname", NAMESPACE_UTS},
        {"sys/kernel/domainname", NAMESPACE_UTS},
        {"sys/kernel/shm", NAMESPACE_IPC},
        {"sys/kernel/msg", NAMESPACE_IPC},
        {"sys/kernel/sem", NAMESPACE_IPC},
        {"sys/fs/mqueue/", NAMESPACE_IPC},
        {"sys/kernel/ns_last_pid", NAMESPACE_PID},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (after_prefix(rest, settings[i].prefix))
            return resources_confine(resources, caller->tid, settings[i].confined_by);
    if (!isdigit((unsigned char)*rest))
        return false;
    if (strstr(rest, "/net/"))
        return resources_confine(resources, caller->tid, NAMESPACE_NET);
    if (!mounts_have_device(&resources->host_mounts, place->info.st_dev) &&
        resources_confine(resources, caller->tid, NAMESPACE_PID))
        return true;
    ProcStatus status;
    return process_owner((pid_t)strtol(rest, NULL, 10), &status) == OWNER_RUN;
}

Owner file_owner(const RunResources *resources, const Tracee *caller, const Place *place)
{
    const char *const in_proc = path_strictly_below(place->path, "/proc");
    const bool is_own = place->is_private ||
                        (in_proc && is_own_knob(resources, caller, place, in_proc)) ||
                        (place_is(place, S_IFCHR) && is_own_terminal(caller, &place->info));
    return is_own ? OWNER_RUN : OWNER_OUTSIDE;
}

int ipc_inspect(IpcFamily family, int id)
{
    struct shmid_ds memory;
    struct msqid_ds queue;
    if (family == FAMILY_SHM)
        return or_errno(shmctl(id, IPC_STAT, &memory));
    return or_errno(family == FAMILY_SEM ? semctl(id, 0, GETVAL) : msgctl(id, IPC_STAT, &queue));
}

int queue_inspect(const char *name, ino_t *ret_inode)
{
    AUTO_CLOSE int queue =
        or_errno(syscall(SYS_mq_open, name + strlen(QUEUE_PREFIX), O_RDONLY | O_CLOEXEC, 0, NULL));
    struct stat info;
    if (queue < 0)
        return queue;
    if (fstat(queue, &info) < 0)
        return or_errno(-1);
    *ret_inode = info.st_ino;
    return 0;
}

bool ipc_exists(const IpcObject *object, const char *name)
{
    ino_t inode = object->inode;
    const int result = object->kind == FAMILY_QUEUE ? queue_inspect(name, &inode)
                                                    : ipc_inspect(object->kind, object->id);
    return (result >= 0 || result == -EACCES) && inode == object->inode;
}

int ipc_remove(const IpcObject *object, const char *name)
{
    if (object->kind == FAMILY_QUEUE)
        return or_errno(syscall(SYS_mq_unlink, name + strlen(QUEUE_PREFIX)));
    if (object->kind == FAMILY_SHM)
        return or_errno(shmctl(object->id, IPC_RMID, NULL));
    return or_errno(object->kind == FAMILY_SEM ? semctl(object->id, 0, IPC_RMID)
                                               : msgctl(object->id, IPC_RMID, NULL));
}
