#include "run/privileges.h"

#include "base/file.h"
#include "base/pathname.h"

#include <endian.h>
#include <errno.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

static uint64_t file_capabilities(const char *path)
{
    struct vfs_cap_data data = {0};
    if (getxattr(path, "security.capability", &data, sizeof data) < 0)
        return 0;
    return le32toh(data.data[0].permitted) | (uint64_t)le32toh(data.data[1].permitted) << 32;
}

static bool holds_every_id(void)
{
    AUTO_BUFFER Buffer map = {0};
    return proc_read(getpid(), "uid_map", &map) < 0 || strstr(buffer_text(&map), " 4294967295");
}

static bool is_mapped(const char *path)
{
    struct stat info;
    AUTO_BUFFER Buffer overflow = {0};
    read_file_at(AT_FDCWD, "/proc/sys/kernel/overflowuid", 16, &overflow);
    return stat(path, &info) < 0 || info.st_uid != strtoul(buffer_text(&overflow), NULL, 10) ||
           holds_every_id();
}

static bool would_lack_it_anyway(const Session *session, const Subject *subject, const char *path)
{
    struct statvfs mount;
    /* In a user namespace that was there before the run, an owner from outside has no id to give.
     */
    return subject->gave_up_privileges || !is_mapped(path) ||
           prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ||
           resources_confine(&session->resources, subject->tracee.tid, NAMESPACE_USER) ||
           (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID));
}

/* Returns what the program would have had with no tracer, or NULL. */
static const char *find_lost_privilege(const Session *session, const Subject *subject,
                                       const char *path)
{
    /* The link is closed to us if the program may be run but not read, as sudo often is. */
    const ProcPath link = proc_path(subject->tracee.tid, "exe");
    struct stat info;
    if (stat(link.text, &info) < 0 && stat(path, &info) < 0)
        return NULL;
    const bool sets_user = info.st_mode & S_ISUID;
    const bool sets_group = (info.st_mode & S_ISGID) && (info.st_mode & S_IXGRP);
    const uint64_t capabilities = file_capabilities(path);
    ProcStatus status;
    if ((!sets_user && !sets_group && !capabilities) ||
        would_lack_it_anyway(session, subject, path) ||
        proc_status(subject->tracee.tid, &status) < 0)
        return NULL;

    if (sets_user && status.uids[ID_EFFECTIVE] != info.st_uid)
        return "set-uid";
    if (sets_group && status.gids[ID_EFFECTIVE] != info.st_gid)
        return "set-gid";
    /* Those that it has in the overlay's user namespace count for nothing on the host. */
    const bool is_on_host =
        namespace_of(subject->tracee.tid, NAMESPACE_USER) == namespace_of(getpid(), NAMESPACE_USER);
    const uint64_t held = is_on_host ? status.permitted_capabilities : 0;
    return capabilities & status.bounding_capabilities & ~held ? "file capabilities" : NULL;
}

/* An ordinary user's overlay cannot run what its user may not read. */
static bool is_only_executable(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0 &&
           access(path, R_OK) < 0;
}

void check_privilege(Session *session, const Subject *subject, CommandId command, const char *path,
                     int error)
{
    const char *privilege = error ? NULL : find_lost_privilege(session, subject, path);
    if (error == EACCES && session->shadow && is_only_executable(path))
        privilege = "set-uid, or to be run unread";
    if (!privilege)
        return;
    AUTO_FREE char *detail = format_text("%s lost its privilege (%s), so what it does with that "
                                         "was not seen; --stub %s keeps it from running",
                                         path, privilege, path_base(path));
    journal_add_gap(&session->journal, GAP_LOST_PRIVILEGE, detail, command);
}
