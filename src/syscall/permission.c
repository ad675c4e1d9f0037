#include "syscall/permission.h"

#include "base/file.h"
#include "syscall/decode.h"
#include "tracee/memory.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/fsuid.h>
#include <unistd.h>

static void adopt_identity(const ProcStatus *status)
{
    setgroups(status->group_count, status->groups);
    setfsgid(status->gids[ID_FILE_SYSTEM]);
    setfsuid(status->uids[ID_FILE_SYSTEM]);
}

/* Asks the kernel, so that ACLs and read-only mounts count too. */
static int check_access(const Call *call, int directory, const char *name, int mode)
{
    ProcStatus theirs;
    ProcStatus ours;
    if (proc_status(call->tracee.tid, &theirs) < 0 || proc_status(getpid(), &ours) < 0)
        return 0;
    const bool is_other_user = theirs.uids[ID_FILE_SYSTEM] != ours.uids[ID_FILE_SYSTEM];
    const bool can_adopt = is_other_user && geteuid() == 0 && theirs.capabilities == 0;
    const bool is_comparable =
        can_adopt || (!is_other_user && (theirs.capabilities & ~ours.capabilities) == 0);
    if (can_adopt)
        adopt_identity(&theirs);
    const int result = or_errno(
        faccessat(directory, name, mode, AT_EACCESS | AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW));
    if (can_adopt)
        adopt_identity(&ours);
    if (result == -EROFS)
        return call->supposes_writable_mounts ? 0 : EROFS;
    return result == -EACCES && is_comparable ? EACCES : 0;
}

bool acts_as_owner(const Call *call, const struct stat *info, int capability)
{
    ProcStatus status;
    return proc_status(call->tracee.tid, &status) < 0 ||
           status.uids[ID_FILE_SYSTEM] == info->st_uid || (status.capabilities >> capability & 1);
}

bool chooses_times(const Call *call)
{
    const Layout layout = call->syscall->layout;
    const uint64_t address = call_word(call, call->syscall->subject);
    if (!address || layout == LAYOUT_NONE)
        return address != 0;
    uint64_t words[4];
    const bool is_read =
        layout == LAYOUT_TIMESPEC
            ? memory_read_words(call->tracee.tid, call->raw.abi, address, words, 4) == 0
            : memory_read(call->tracee.tid, address, words, sizeof words) == 0;
    if (!is_read)
        return false;
    const uint32_t first = (uint32_t)words[1];
    return first != (uint32_t)words[3] || (first != UTIME_NOW && first != UTIME_OMIT);
}

int permission_to_access(const Call *call, const Place *place, int mode)
{
    return check_access(call, place->directory, place->name, mode);
}

int permission_to_add(const Call *call, const Place *place)
{
    return place->container ? check_access(call, AT_FDCWD, place->container, W_OK | X_OK)
                            : check_access(call, place->directory, "", W_OK | X_OK);
}

int permission_to_remove(const Call *call, const Place *place)
{
    const int refusal = permission_to_add(call, place);
    struct stat parent;
    if (refusal || fstat(place->directory, &parent) < 0)
        return refusal;
    const bool is_kept_by_sticky_bit = (parent.st_mode & S_ISVTX) &&
                                       !acts_as_owner(call, &parent, CAP_FOWNER) &&
                                       !acts_as_owner(call, &place->info, CAP_FOWNER);
    return is_kept_by_sticky_bit || place->is_pinned ? EPERM : 0;
}

int permission_to_link(const Call *call, const Place *source)
{
    if (acts_as_owner(call, &source->info, CAP_FOWNER) ||
        permission_to_access(call, source, W_OK) != EACCES)
        return 0;
    AUTO_BUFFER Buffer setting = {0};
    read_file_at(AT_FDCWD, "/proc/sys/fs/protected_hardlinks", 16, &setting);
    return buffer_text(&setting)[0] == '1' ? EPERM : 0;
}
