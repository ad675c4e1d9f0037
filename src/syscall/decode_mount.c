/* Mounts, which are the run's own business only if nothing of them shows outside. */
#include "syscall/decode.h"

#include <linux/capability.h>
#include <linux/mount.h>

/* Whether a mount or unmount at this place would be repeated in the host's namespace. */
static bool propagates_to_host(const Call *call, const Place *place, bool is_unmount)
{
    const MountTable *const host = &call->resources->host_mounts;
    MountTable table;
    const int result = mounts_read(call->tracee.tid, &table);
    const Mount *mount = mounts_find(&table, place->mount_id);
    if (mount && is_unmount)
        mount = mounts_find(&table, mount->parent_id);
    bool propagates = result < 0;
    for (size_t i = 0; mount && mount->peer_group && i < host->count; i++)
        propagates = propagates || host->mounts[i].peer_group == mount->peer_group;
    mounts_free(&table);
    return propagates;
}

static bool resolve_operand(Call *call, Operand at, Operand path, Place *ret_place)
{
    AUTO_FREE char *text = call_read_path(call, call_word(call, path));
    const Lookup lookup = {.directory = at ? call_int(call, at) : AT_FDCWD,
                           .path = text && *text == '\0' && at ? NULL : text};
    return text && call_resolve(call, &lookup, ret_place);
}

static void add_mount_effect(Call *call, bool reaches_host)
{
    Effect *const effect = call_add_system_effect(call, call->syscall->name, NAMESPACE_MOUNT);
    const bool is_privileged = call_has_capability(call, CAP_SYS_ADMIN);
    if (reaches_host && is_privileged)
        effect->owner = OWNER_OUTSIDE;
    if (effect->owner != OWNER_RUN && !is_privileged)
        call->refusal = EPERM;
}

/* Whatever is written to an overlay lands in these directories. */
static void add_overlay_directory(Call *call, const char *option, const char *path)
{
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (!is_one_of(option, "upperdir workdir") ||
        !call_resolve(call, &(Lookup){.directory = AT_FDCWD, .path = path, .last = LAST_FOLLOWED},
                      &place))
        return;
    call->mounts_overlay = true;
    call_add_file_effect(call, OP_WRITE, &place, path);
}

static void add_overlay_directories(Call *call, uint64_t data)
{
    AUTO_FREE char *text = call_read_path(call, data);
    AUTO_LIST StringList options = {0};
    list_add_split(&options, text ? text : "", ",");
    for (size_t i = 0; i < options.count; i++) {
        char *const equals = strchr(options.items[i], '=');
        if (equals) {
            *equals = '\0';
            add_overlay_directory(call, options.items[i], equals + 1);
        }
    }
}

static bool names_block_device(const Call *call, const char *path)
{
    AUTO_PLACE Place place = PLACE_NOWHERE;
    return resolve_through(NULL, &call->resources->host_mounts, &call->tracee,
                           &(Lookup){.directory = AT_FDCWD, .path = path, .last = LAST_FOLLOWED},
                           &place) < 0 ||
           place_is(&place, S_IFBLK);
}

/* Our lookups in it would wait for its server, which may be waiting for us. */
static void refuse_fuse(Call *call)
{
    call_refuse_as_gap(call, GAP_UNRESOLVED_PATH, EPERM,
                       "a FUSE mount was refused because paths cannot be followed through a file "
                       "system that the run itself serves");
}

void decode_mount(Call *call)
{
    uint32_t flags = (uint32_t)call_int(call, ARG(3));
    if ((flags & MS_MGC_MSK) == MS_MGC_VAL)
        flags &= ~(uint32_t)MS_MGC_MSK;
    AUTO_PLACE Place target = PLACE_NOWHERE;
    if (!resolve_operand(call, 0, ARG(1), &target))
        return;
    call->changes_mounts = true;
    if (flags & MS_REMOUNT) {
        /* Without MS_BIND it changes the file system itself, for everyone who has it mounted. */
        add_mount_effect(call,
                         !(flags & MS_BIND) &&
                             mounts_have_device(&call->resources->host_mounts, target.info.st_dev));
    } else if (flags & (MS_BIND | MS_MOVE)) {
        add_mount_effect(call, propagates_to_host(call, &target, false));
    } else if (flags & (MS_SHARED | MS_PRIVATE | MS_SLAVE | MS_UNBINDABLE)) {
        add_mount_effect(call, false);
    } else {
        AUTO_FREE char *source =
            call_word(call, ARG(0)) ? call_read_path(call, call_word(call, ARG(0))) : NULL;
        AUTO_FREE char *type = call_read_path(call, call_word(call, ARG(2)));
        add_mount_effect(call, propagates_to_host(call, &target, false) ||
                                   (source && names_block_device(call, source)));
        if (type && (is_one_of(type, "fuse fuseblk") || after_prefix(type, "fuse.")))
            refuse_fuse(call);
        if (same_optional(type, "overlay") && call_word(call, ARG(4)))
            add_overlay_directories(call, call_word(call, ARG(4)));
    }
    call->effects[0].detail = copy_text(target.path);
}

/* The row's `at` and `path` are where it happens. */
static void add_mount_change(Call *call, bool is_unmount)
{
    AUTO_PLACE Place target = PLACE_NOWHERE;
    if (!resolve_operand(call, call->syscall->at, call->syscall->path, &target))
        return;
    add_mount_effect(call, call->changes_mounts && propagates_to_host(call, &target, is_unmount));
    call->effects[0].detail = copy_text(target.path);
}

void decode_mount_move(Call *call)
{
    call->changes_mounts = true;
    add_mount_change(call, false);
}

void decode_unmount(Call *call)
{
    call->changes_mounts = true;
    add_mount_change(call, true);
}

void decode_mount_setattr(Call *call)
{
    add_mount_change(call, false);
}

void decode_fsconfig(Call *call)
{
    const int command = call_int(call, ARG(1));
    if (command == FSCONFIG_CMD_RECONFIGURE) {
        add_mount_effect(call, true);
        return;
    }
    if (command != FSCONFIG_SET_STRING && command != FSCONFIG_SET_FD)
        return;
    AUTO_FREE char *key = call_read_path(call, call_word(call, ARG(2)));
    if (same_optional(key, "rootmode")) /* FUSE demands it, and nothing else takes it */
        refuse_fuse(call);
    if (!key || !is_one_of(key, "source upperdir workdir"))
        return;
    AUTO_FREE char *value = command == FSCONFIG_SET_FD
                                ? format_text("/proc/self/fd/%d", call_int(call, ARG(4)))
                                : call_read_path(call, call_word(call, ARG(3)));
    if (value && same_text(key, "source") && names_block_device(call, value))
        add_mount_effect(call, true);
    else if (value)
        add_overlay_directory(call, key, value);
}
