/* Calls that look at files: their answers must not give the private tree away. */
#include "shadow/redirect/redirect.h"

#include "base/pathname.h"
#include "syscall/decode.h"
#include "tracee/memory.h"

#include <dirent.h>
#include <linux/capability.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>
#include <sys/un.h>
#include <unistd.h>

/* The path that the run knows a descriptor of our tree by, or NULL for any other descriptor. */
static char *private_descriptor_path(const Redirect *redirect, const Call *call, int fd)
{
    AUTO_FREE char *held = proc_descriptor_link(call->tracee.tid, fd);
    const char *const apparent = view_apparent_path(&redirect->upper.view, held);
    return apparent == held ? NULL : copy_text(apparent);
}

/* A copy keeps its original's identity, and a new file lies on the device of its directory. */
static void apply_host_identity(const Call *call, HostIdentity *identity)
{
    const Redirect *const redirect = call->amend_context;
    const HostIdentity *const host_identity =
        upper_host_identity(&redirect->upper, identity->inode);
    if (identity->device != redirect->upper.device)
        return;
    if (host_identity && !host_identity->is_foreign) {
        identity->device = host_identity->device;
        identity->inode = host_identity->inode;
    } else if (host_identity) {
        *identity = *host_identity;
    } else {
        const Mount *const mount = redirect_mount_of(redirect, call->amend_path);
        identity->device = mount ? mount->device : identity->device;
    }
}

static void amend_stat(Call *call, long result)
{
    const uint64_t address = call_word(call, call->syscall->subject);
    struct stat info;
    if (result != 0 || memory_read(call->tracee.tid, address, &info, sizeof info) < 0)
        return;
    HostIdentity identity = {
        .device = info.st_dev, .inode = info.st_ino, .owner = info.st_uid, .group = info.st_gid};
    apply_host_identity(call, &identity);
    info.st_dev = identity.device;
    info.st_ino = identity.inode;
    info.st_uid = identity.owner;
    info.st_gid = identity.group;
    memory_write(call->tracee.tid, address, &info, sizeof info);
}

static void amend_statx(Call *call, long result)
{
    const uint64_t address = call_word(call, call->syscall->subject);
    struct statx x;
    if (result != 0 || memory_read(call->tracee.tid, address, &x, sizeof x) < 0)
        return;
    HostIdentity identity = {.device = makedev(x.stx_dev_major, x.stx_dev_minor),
                             .inode = x.stx_ino,
                             .owner = x.stx_uid,
                             .group = x.stx_gid};
    apply_host_identity(call, &identity);
    x.stx_dev_major = major(identity.device);
    x.stx_dev_minor = minor(identity.device);
    x.stx_ino = identity.inode;
    x.stx_uid = identity.owner;
    x.stx_gid = identity.group;
    memory_write(call->tracee.tid, address, &x, sizeof x);
}

static void redirect_stat(Redirect *redirect, Call *call, InspectionKind kind)
{
    const PathUse *const use = call->use_count > 0 ? &call->uses[0] : NULL;
    if (use && use->is_in_view && !upper_shows_host(&redirect->upper, use->path))
        call->amend_path = copy_text(use->path);
    else if (!use && call->syscall->at)
        call->amend_path =
            private_descriptor_path(redirect, call, call_int(call, call->syscall->at));
    /* 32-bit programs have other layouts of struct stat. */
    if (call->amend_path && (kind == INSPECTS_STATX || call->raw.abi == ABI_NATIVE))
        call->settle = kind == INSPECTS_STATX ? amend_statx : amend_stat;
}

static void amend_listing(Call *call, long size)
{
    const Redirect *const redirect = call->amend_context;
    const uint64_t address = call_word(call, call->syscall->subject);
    AUTO_FREE char *bytes = allocate_zeroed((size_t)size + sizeof(struct dirent64), 1);
    if (size == 0 || memory_read(call->tracee.tid, address, bytes, (size_t)size) < 0)
        return;
    for (long at = 0; at < size;) {
        struct dirent64 *const entry = (void *)(bytes + at);
        const HostIdentity *const host_identity =
            upper_host_identity(&redirect->upper, entry->d_ino);
        entry->d_ino = host_identity ? host_identity->inode : entry->d_ino;
        at += MAX(entry->d_reclen, 1);
    }
    memory_write(call->tracee.tid, address, bytes, (size_t)size);
}

static void redirect_listing(Redirect *redirect, Call *call)
{
    const int fd = call_int(call, call->syscall->at);
    AUTO_FREE char *held = fd < 0 ? NULL : proc_descriptor_link(call->tracee.tid, fd);
    if (!held || held[0] != '/')
        return;
    if (view_apparent_path(&redirect->upper.view, held) != held) {
        call->settle = call->syscall->layout == LAYOUT_DIRENT64 ? amend_listing : NULL;
        return;
    }
    /* A listing that has begun may go on with the old names, as it may on a real disk. */
    long position = 0;
    if (upper_shows_host(&redirect->upper, held) ||
        !proc_descriptor_field(call->tracee.tid, fd, "pos", &position) || position != 0)
        return;
    AUTO_FREE char *copy = upper_path(&redirect->upper, held);
    AUTO_FREE char *inside = format_text("%s/.", copy);
    if (faccessat(AT_FDCWD, inside, R_OK, AT_EACCESS) < 0)
        call_answer(call, -ENOENT);
    else
        rewrite_descriptor(call, fd, take_text(&copy));
}

static void answer_with_text(Call *call, const char *text, size_t size)
{
    const int result =
        memory_write(call->tracee.tid, call_word(call, call->syscall->subject), text, size);
    call_answer(call, result < 0 ? result : (long)size);
}

static void redirect_cwd(Call *call)
{
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (!call_resolve(call, &(Lookup){.directory = AT_FDCWD}, &place) || !place.is_diverted)
        return;

    if (!place.is_in_view)
        call_answer(call, -ENOENT);
    else if (strlen(place.path) >= call_word(call, ARG(1)))
        call_answer(call, -ERANGE);
    else
        answer_with_text(call, place.path, strlen(place.path) + 1);
}

/* Links such as /proc/self/exe hold real paths. Returns whether the call was answered. */
static bool answer_proc_link(const Redirect *redirect, Call *call)
{
    const PathUse *const use = call->use_count > 0 ? &call->uses[0] : NULL;
    const int room = call_int(call, (Operand)(call->syscall->subject + 1));
    AUTO_FREE char *target = NULL;
    if (!use || use->error || room <= 0 || !path_below(use->path, "/proc") ||
        read_link_at(AT_FDCWD, use->path, &target) < 0)
        return false;
    const char *const apparent = view_apparent_path(&redirect->upper.view, target);
    if (apparent != target)
        answer_with_text(call, apparent, MIN(strlen(apparent), (size_t)room));
    return apparent != target;
}

/* `flags` holds the room that the caller offered. */
static void amend_socket_name(Call *call, long result)
{
    (void)result;
    const Redirect *const redirect = call->amend_context;
    const pid_t tid = call->tracee.tid;
    struct sockaddr_un address = {0};
    socklen_t size = 0;
    if (memory_read(tid, call_word(call, ARG(2)), &size, sizeof size) < 0 ||
        size > MIN(call->flags, sizeof address) ||
        memory_read(tid, call_word(call, ARG(1)), &address, size) < 0 ||
        address.sun_family != AF_UNIX)
        return;
    const char *const given =
        map_get(&redirect->socket_names,
                (Key){address.sun_path, strnlen(address.sun_path, sizeof address.sun_path)});
    if (!given)
        return;
    memset(address.sun_path, 0, sizeof address.sun_path);
    memcpy(address.sun_path, given, strlen(given));
    size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(given) + 1);
    memory_write(tid, call_word(call, ARG(1)), &address, MIN(call->flags, sizeof address));
    memory_write(tid, call_word(call, ARG(2)), &size, sizeof size);
}

static void redirect_socket_name(const Redirect *redirect, Call *call)
{
    socklen_t room = 0;
    if (map_count(&redirect->socket_names) > 0 &&
        memory_read(call->tracee.tid, call_word(call, ARG(2)), &room, sizeof room) == 0) {
        call->flags = room;
        call->settle = amend_socket_name;
    }
}

/* Later changes happen in our tree, so that is what must be watched. */
static void prepare_inotify(Redirect *redirect, const Call *call)
{
    const PathUse *const use = call->use_count > 0 ? &call->uses[0] : NULL;
    if (use && !use->error && use->is_in_view && redirect_covers(redirect, use->path) &&
        faccessat(AT_FDCWD, use->path, W_OK, AT_EACCESS) == 0)
        upper_copy(&redirect->upper, use->path, true);
}

void redirect_inspection(Redirect *redirect, Call *call)
{
    const InspectionKind kind = call->syscall->inspects;
    call->amend_context = redirect;
    if (kind == INSPECTS_CWD) {
        redirect_cwd(call);
    } else if (kind == INSPECTS_LISTING) {
        redirect_listing(redirect, call);
    } else if (kind == INSPECTS_SOCKET_NAME) {
        redirect_socket_name(redirect, call);
    } else if (kind == INSPECTS_ROOT) {
        ProcStatus status;
        if (proc_status(call->tracee.tid, &status) < 0 || status.capabilities >> CAP_SYS_CHROOT & 1)
            refuse_to_imitate(call, "the private tree would be out of reach");
    } else if (kind != INSPECTS_LINK || !answer_proc_link(redirect, call)) {
        if (kind == INSPECTS_INOTIFY)
            prepare_inotify(redirect, call);
        if (kind == INSPECTS_STAT || kind == INSPECTS_STATX)
            redirect_stat(redirect, call, kind);
        redirect_paths(redirect, call);
    }
}
