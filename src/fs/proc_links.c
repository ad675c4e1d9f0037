#include "fs/proc_links.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "tracee/proc.h"

#include <linux/magic.h>
#include <sys/statfs.h>

enum {
    PROC_ROOT_INODE = 1
};

LinkKind link_kind_of(int directory, const char *name)
{
    struct statfs file_system;
    struct stat info;
    if (fstatfs(directory, &file_system) < 0 || file_system.f_type != PROC_SUPER_MAGIC ||
        fstat(directory, &info) < 0)
        return LINK_PLAIN;
    if (info.st_ino != PROC_ROOT_INODE)
        return LINK_MAGIC;
    return is_one_of(name, "self thread-self") ? LINK_SELF : LINK_PLAIN;
}

/* Another /proc may count processes as another PID namespace does. */
static bool is_in_our_proc(int directory)
{
    struct stat here;
    struct stat ours;
    return fstat(directory, &here) == 0 && stat("/proc", &ours) == 0 && here.st_dev == ours.st_dev;
}

char *self_link_target(const Tracee *tracee, int directory, const char *name)
{
    Tracee ids = *tracee;
    ProcStatus status;
    if (!is_in_our_proc(directory) && proc_status(ids.tid, &status) == 0)
        ids = (Tracee){.tid = status.innermost_tid, .pid = status.innermost_pid};
    return same_text(name, "self") ? format_text("%d", ids.pid)
                                   : format_text("%d/task/%d", ids.pid, ids.tid);
}

MagicLink magic_link_describe(const Tracee *tracee, int directory, const char *name)
{
    AUTO_FREE char *parent = NULL;
    if (read_link_at(AT_FDCWD, descriptor_path(directory).text, &parent) < 0)
        return (MagicLink){0};
    MagicLink link = {.path = path_join(parent, name)};
    const char *const number = path_below(parent, "/proc");
    ProcStatus status;
    if (number && is_in_our_proc(directory) &&
        proc_status((pid_t)strtol(number, NULL, 10), &status) == 0) {
        link.owner = status.pid;
        link.is_foreign = status.pid != tracee->pid && !proc_is_traced_by_us(&status);
    }
    return link;
}
