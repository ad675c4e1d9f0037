#include "syscall/predicted_error.h"

#include "base/file.h"
#include "base/pathname.h"
#include "syscall/decode.h"
#include "tracee/memory.h"

#include <grp.h>
#include <linux/capability.h>
#include <stdio.h>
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
    if (proc_status(call->tracee.tid, &theirs) < 0)
        return 0;
    const bool is_other_user = theirs.uids[ID_FILE_SYSTEM] != geteuid();
    const bool can_adopt = is_other_user && geteuid() == 0 && theirs.capabilities == 0;
    if (can_adopt && proc_status(getpid(), &ours) < 0)
        return 0;
    if (can_adopt)
        adopt_identity(&theirs);
    const int result = or_errno(
        faccessat(directory, name, mode, AT_EACCESS | AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW));
    if (can_adopt)
        adopt_identity(&ours);
    if (result == -EROFS)
        return call->supposes_writable_mounts ? 0 : EROFS;
    if (result != -EACCES)
        return 0;
    const bool is_comparable = can_adopt || (!is_other_user && proc_status(getpid(), &ours) == 0 &&
                                             (theirs.capabilities & ~ours.capabilities) == 0);
    return is_comparable ? EACCES : 0;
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

static int permission_to_add(const Call *call, const Place *place)
{
    return place->container ? check_access(call, AT_FDCWD, place->container, W_OK | X_OK)
                            : check_access(call, place->directory, "", W_OK | X_OK);
}

static int permission_to_remove(const Call *call, const Place *place)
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

static int permission_to_link(const Call *call, const Place *source)
{
    if (acts_as_owner(call, &source->info, CAP_FOWNER) ||
        permission_to_access(call, source, W_OK) != EACCES)
        return 0;
    AUTO_BUFFER Buffer setting = {0};
    read_file_at(AT_FDCWD, "/proc/sys/fs/protected_hardlinks", 16, &setting);
    return buffer_text(&setting)[0] == '1' ? EPERM : 0;
}

static bool ends_in_name(const Place *place)
{
    return place->ending == ENDS_IN_NAME || place->ending == ENDS_IN_SLASH;
}

/* A vacant place has the flag of its directory. */
static bool is_mounted_on(const Place *place)
{
    return place->presence == PLACE_OCCUPIED && place->is_mount_root;
}

static bool has_entries(const Place *place)
{
    AUTO_LIST StringList names = {0};
    list_directory_at(place->directory, place->name, &names);
    return names.count > 0;
}

int predict_open(const Call *call)
{
    const Place *const place = &call->effects[0].place;
    const bool creates = call->flags & O_CREAT;
    const bool writes = call->flags & (O_ACCMODE | O_TRUNC);
    if (creates && place->ending == ENDS_IN_SLASH)
        return EISDIR;
    if (place->presence == PLACE_UNREACHABLE || (place->presence == PLACE_VACANT && !creates))
        return place->error;
    if (place->presence == PLACE_VACANT)
        return permission_to_add(call, place);
    if (creates && (call->flags & O_EXCL))
        return EEXIST;
    if (place_is(place, S_IFDIR) && (writes || creates))
        return EISDIR;
    if ((call->flags & O_DIRECTORY) && !place_is(place, S_IFDIR))
        return ENOTDIR;
    if (place_is(place, S_IFLNK))
        return ELOOP;
    const int refusal = permission_to_access(call, place, writes ? W_OK : R_OK);
    return !refusal && place_is(place, S_IFSOCK) ? ENXIO : refusal;
}

int predict_attribute(const Call *call)
{
    const Effect *const effect = &call->effects[0];
    const Place *const place = &effect->place;
    /* A negative length is refused before anything is looked up. */
    if (effect->op == OP_TRUNCATE && (int64_t)call_word(call, call->syscall->subject) < 0)
        return EINVAL;
    if (place->error)
        return place->error;
    long mode = 0;
    if (effect->op == OP_TRUNCATE && !effect->as_written) {
        proc_descriptor_field(call->tracee.tid, call_int(call, call->syscall->at), "flags", &mode);
        return (mode & O_ACCMODE) != O_RDONLY ? 0 : call->syscall->read_only_error;
    }
    if (effect->op == OP_TRUNCATE && !place_is(place, S_IFREG))
        return place_is(place, S_IFDIR) ? EISDIR : EINVAL;
    const int refusal = permission_to_access(call, place, W_OK);
    if (effect->op == OP_TRUNCATE || refusal == EROFS)
        return refusal;
    if (acts_as_owner(call, &place->info, effect->op == OP_CHOWN ? CAP_CHOWN : CAP_FOWNER))
        return 0;
    const bool needs_owner = effect->op == OP_CHMOD || effect->op == OP_CHOWN ||
                             (effect->op == OP_TIMES && chooses_times(call));
    return needs_owner ? EPERM : refusal;
}

int predict_remove(const Call *call)
{
    const Place *const place = &call->effects[0].place;
    const bool wants_directory = call->effects[0].op == OP_RMDIR;
    if (place->error)
        return place->error;
    if (!ends_in_name(place) && !wants_directory)
        return EISDIR;
    if (!ends_in_name(place))
        return place->ending == ENDS_IN_DOT    ? EINVAL
               : place->ending == ENDS_IN_ROOT ? EBUSY
                                               : ENOTEMPTY;
    if (place->ending == ENDS_IN_SLASH && !wants_directory)
        return place_is(place, S_IFDIR) ? EISDIR : ENOTDIR;
    const int refusal = permission_to_remove(call, place);
    if (refusal)
        return refusal;
    if (wants_directory != place_is(place, S_IFDIR))
        return wants_directory ? ENOTDIR : EISDIR;
    if (place->is_mount_root)
        return EBUSY;
    return wants_directory && has_entries(place) ? ENOTEMPTY : 0;
}

static int refusal_of_new_name(const Effect *effect)
{
    const Place *const place = &effect->place;
    if (place->presence == PLACE_OCCUPIED)
        return effect->op == OP_BIND ? EADDRINUSE : EEXIST;
    if (place->presence == PLACE_UNREACHABLE)
        return place->error;
    return place->ending == ENDS_IN_SLASH && effect->op != OP_MKDIR ? ENOENT : 0;
}

int predict_make(const Call *call)
{
    const int refusal = refusal_of_new_name(&call->effects[0]);
    return refusal ? refusal : permission_to_add(call, &call->effects[0].place);
}

static int refusal_of_rename_names(const Place *from, const Place *to, uint64_t flags)
{
    if (from->presence == PLACE_UNREACHABLE)
        return from->error;
    if (to->presence == PLACE_UNREACHABLE)
        return to->error;
    if (from->mount_id != to->mount_id && !is_mounted_on(from) && !is_mounted_on(to))
        return EXDEV;
    if (!ends_in_name(from) || !ends_in_name(to))
        return ends_in_name(from) && (flags & RENAME_NOREPLACE) ? EEXIST : EBUSY;
    if (from->presence == PLACE_VACANT ||
        (to->presence == PLACE_VACANT && (flags & RENAME_EXCHANGE)))
        return ENOENT;
    if (to->presence == PLACE_OCCUPIED && (flags & RENAME_NOREPLACE))
        return EEXIST;
    /* A trailing slash demands a directory: of the old file, unless the two are swapped. */
    if ((from->ending == ENDS_IN_SLASH && !place_is(from, S_IFDIR)) ||
        (to->ending == ENDS_IN_SLASH && !place_is(flags & RENAME_EXCHANGE ? to : from, S_IFDIR)))
        return ENOTDIR;
    if (path_strictly_below(to->path, from->path))
        return EINVAL;
    if (path_strictly_below(from->path, to->path))
        return flags & RENAME_EXCHANGE ? EINVAL : ENOTEMPTY;
    return 0;
}

/* A directory that gets another parent has its ".." rewritten. */
static int permission_to_move(const Call *call, const Place *from, const Place *to)
{
    AUTO_FREE char *old_parent = path_parent(from->path);
    AUTO_FREE char *new_parent = path_parent(to->path);
    return place_is(from, S_IFDIR) && !same_text(old_parent, new_parent)
               ? permission_to_access(call, from, W_OK)
               : 0;
}

static bool is_same_file(const Place *left, const Place *right)
{
    return left->presence == PLACE_OCCUPIED && right->presence == PLACE_OCCUPIED &&
           same_inode(&left->info, &right->info);
}

int predict_rename(const Call *call)
{
    const Place *const from = &call->effects[0].place;
    const Place *const to = &call->effects[1].place;
    int refusal = refusal_of_rename_names(from, to, call->flags);
    if (refusal)
        return refusal;
    refusal = permission_to_remove(call, from);
    if (refusal != EROFS && is_same_file(from, to))
        return 0;
    if (!refusal)
        refusal = to->presence == PLACE_VACANT ? permission_to_add(call, to)
                                               : permission_to_remove(call, to);
    const bool exchanges = call->flags & RENAME_EXCHANGE;
    const bool replaces = to->presence == PLACE_OCCUPIED && !exchanges;
    if (!refusal && replaces && place_is(from, S_IFDIR) != place_is(to, S_IFDIR))
        return place_is(from, S_IFDIR) ? ENOTDIR : EISDIR;
    if (!refusal)
        refusal = permission_to_move(call, from, to);
    if (!refusal && exchanges)
        refusal = permission_to_move(call, to, from);
    if (refusal || !replaces)
        return refusal;
    if (from->is_mount_root || to->is_mount_root)
        return EBUSY;
    return place_is(to, S_IFDIR) && has_entries(to) ? ENOTEMPTY : 0;
}

int predict_link(const Call *call)
{
    const Place *const from = &call->effects[0].place;
    const Effect *const to = &call->effects[1];
    int refusal = from->error ? from->error : refusal_of_new_name(to);
    if (!refusal && from->mount_id != to->place.mount_id)
        refusal = EXDEV;
    if (!refusal)
        refusal = permission_to_link(call, from);
    if (!refusal)
        refusal = permission_to_add(call, &to->place);
    return !refusal && place_is(from, S_IFDIR) ? EPERM : refusal;
}
