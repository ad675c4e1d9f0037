#include "syscall/predicted_error.h"

#include "base/pathname.h"
#include "syscall/decode.h"
#include "syscall/permission.h"

#include <linux/capability.h>
#include <stdio.h>
#include <unistd.h>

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
           left->info.st_dev == right->info.st_dev && left->info.st_ino == right->info.st_ino;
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
