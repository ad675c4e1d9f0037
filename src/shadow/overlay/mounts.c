#include "shadow/overlay/mounts.h"

#include "base/copy.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "shadow/owners.h"

#include <linux/magic.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Older C libraries lack these. */
#ifndef OPEN_TREE_CLONE
#define OPEN_TREE_CLONE 1
#define MOVE_MOUNT_F_EMPTY_PATH 4
#endif

enum {
    SKELETON_BUDGET = 64 * 1024 * 1024
};

/* The new tree is put together below `stage`, while the host's stays in view to be its source. */
typedef struct {
    bool is_privileged;
    MountTable host;
    char *stage;
    int layers; /* has each layer under its number, or a link to it */
    char *disk; /* where those go that may grow, if `layers` is in memory; else NULL */
    const StringList *vital;
    unsigned layer_count;
    StringList covered; /* what lay below these in the new tree is hidden now */
} Builder;

static char *staged(const Builder *builder, const char *path)
{
    return path_join(builder->stage, path + 1);
}

static void show_as_is(const Builder *builder, const char *path)
{
    AUTO_FREE char *target = staged(builder, path);
    mount(path, target, NULL, MS_BIND | MS_REC, NULL);
}

static unsigned long flags_of(const Mount *source)
{
    return (list_contains(&source->options, "nosuid") ? MS_NOSUID : 0) |
           (list_contains(&source->options, "nodev") ? MS_NODEV : 0) |
           (list_contains(&source->options, "noexec") ? MS_NOEXEC : 0);
}

static int open_new_directory(int parent, const char *name)
{
    return mkdirat(parent, name, S_IRWXU) < 0
               ? -1
               : openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* Whether a run can have no reason to put much there, or it would be in memory anyway. */
static bool stays_small(const Builder *builder, const Mount *source, const char *path)
{
    for (size_t i = 0; i < builder->vital->count; i++)
        if (path_below(builder->vital->items[i], path))
            return false;
    struct stat info;
    return is_one_of(source->type, "tmpfs devtmpfs") ||
           (!builder->is_privileged && access(path, W_OK) < 0 &&
            (matches_one_of(path, "/bin /boot /etc /lib* /run /sbin /usr") ||
             access(path, X_OK) < 0 || (stat(path, &info) == 0 && info.st_nlink == 2)));
}

static int open_new_layer(Builder *builder, const Mount *source, const char *path)
{
    AUTO_FREE char *number = format_text("%u", builder->layer_count++);
    if (!builder->disk || stays_small(builder, source, path))
        return open_new_directory(builder->layers, number);
    AUTO_FREE char *place = format_text("%s%s", builder->disk, number);
    return symlinkat(place, builder->layers, number) < 0 ? -1 : open_new_directory(AT_FDCWD, place);
}

static bool mount_overlay(Builder *builder, const Mount *source, const char *path, int layer,
                          int lower)
{
    AUTO_CLOSE int upper = open_new_directory(layer, "upper");
    AUTO_CLOSE int work = open_new_directory(layer, "work");
    AUTO_FREE char *target = staged(builder, path);
    struct stat info;
    if (upper < 0 || work < 0 || lower < 0 || stat(path, &info) < 0)
        return false;
    /* An overlay's root is its upper directory. */
    if (builder->is_privileged && fchownat(upper, "", info.st_uid, info.st_gid, AT_EMPTY_PATH) < 0)
        return false;
    if (!builder->is_privileged)
        info.st_mode = mode_for_copy(path, &info);
    copy_attributes(AT_FDCWD, path, &info, layer, "upper");

    /* Descriptors spare us the escaping of paths. "volatile" spares a sync of the whole disk. */
    AUTO_FREE char *options =
        format_text("lowerdir=%s,upperdir=%s,workdir=%s,volatile,%s", descriptor_path(lower).text,
                    descriptor_path(upper).text, descriptor_path(work).text,
                    builder->is_privileged ? "redirect_dir=on,index=on,metacopy=off" : "userxattr");
    if (mount("unscathed", target, "overlay", flags_of(source), options) < 0)
        return false;
    list_add(&builder->covered, path);
    return symlinkat(path, layer, "point") == 0;
}

static bool has_mount_below(const Builder *builder, const char *path)
{
    for (size_t i = 0; i < builder->host.count; i++)
        if (path_strictly_below(builder->host.mounts[i].point, path))
            return true;
    return false;
}

static bool is_mount_point(const Builder *builder, const char *path)
{
    for (size_t i = 0; i < builder->host.count; i++)
        if (same_text(builder->host.mounts[i].point, path))
            return true;
    return false;
}

/* Copies a directory's own entries. What cannot be copied gets a place to be mounted on. */
static void fill_skeleton(const char *path, const StringList *names, int skeleton,
                          StringList *uncopied)
{
    off_t budget = SKELETON_BUDGET;
    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *entry = path_join(path, names->items[i]);
        struct stat info;
        if (lstat(entry, &info) < 0)
            info.st_mode = S_IFDIR; /* somebody else's FUSE mount */
        const bool fits =
            S_ISDIR(info.st_mode) || S_ISLNK(info.st_mode) ||
            (S_ISREG(info.st_mode) && info.st_uid == getuid() && info.st_size <= budget);
        if (fits && copy_entry(AT_FDCWD, entry, &info, skeleton, names->items[i]) == 0)
            budget -= S_ISREG(info.st_mode) ? info.st_size : 0;
        else if (mknodat(skeleton, names->items[i], S_IFREG, 0) == 0)
            list_add(uncopied, entry);
    }
}

/* A directory that we can write to needs an overlay even so: one over a copy of its top level. */
static void cover_with_skeleton(Builder *builder, const Mount *source, const char *path,
                                const StringList *names)
{
    AUTO_CLOSE int layer = open_new_layer(builder, source, path);
    AUTO_CLOSE int skeleton = open_new_directory(layer, "lower");
    AUTO_LIST StringList uncopied = {0};
    fill_skeleton(path, names, skeleton, &uncopied);
    const bool is_mounted = mount_overlay(builder, source, path, layer, skeleton);
    for (size_t i = 0; is_mounted && i < uncopied.count; i++)
        show_as_is(builder, uncopied.items[i]);
}

static bool is_hidden(const Builder *builder, const char *path)
{
    for (size_t i = 0; i < builder->covered.count; i++)
        if (path_below(path, builder->covered.items[i]))
            return true;
    return false;
}

/* They are taken now, while the host is in view, and attached later. */
static void hold_passages(const Builder *builder, const StringList *paths, Passages *passages)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *const path = paths->items[i];
        if (is_hidden(builder, path))
            APPEND(passages->items, passages->count,
                   (Passage){path, (int)syscall(SYS_open_tree, AT_FDCWD, path, OPEN_TREE_CLONE)});
    }
}

void overlay_attach_passages(const Passages *passages)
{
    for (size_t i = 0; i < passages->count; i++)
        syscall(SYS_move_mount, passages->items[i].mount, "", AT_FDCWD, passages->items[i].path,
                MOVE_MOUNT_F_EMPTY_PATH);
}

/* In a user namespace no overlay may have mounts below it, so each subtree without gets its own. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void cover(Builder *builder, const Mount *source, const char *path)
{
    const bool needs_showing = is_hidden(builder, path);
    if (builder->is_privileged || !has_mount_below(builder, path)) {
        AUTO_CLOSE int layer = open_new_layer(builder, source, path);
        AUTO_CLOSE int lower = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (!mount_overlay(builder, source, path, layer, lower) && needs_showing)
            show_as_is(builder, path);
        return;
    }
    AUTO_LIST StringList names = {0};
    if (needs_showing)
        show_as_is(builder, path);
    if (list_directory_at(AT_FDCWD, path, &names) == 0 && access(path, W_OK) == 0)
        cover_with_skeleton(builder, source, path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *entry = path_join(path, names.items[i]);
        struct stat info;
        if (!is_mount_point(builder, entry) && lstat(entry, &info) == 0 && S_ISDIR(info.st_mode))
            cover(builder, source, entry);
    }
}

static void place_mount(Builder *builder, const Mount *source)
{
    const char *const point = source->point;
    struct statx x;
    const bool is_known = statx(AT_FDCWD, point, AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC,
                                STATX_TYPE | STATX_MNT_ID, &x) == 0;
    /* These two are shown whole, with whatever is mounted in them. */
    if ((is_known && x.stx_mnt_id != source->id) || path_strictly_below(point, "/proc") ||
        path_strictly_below(point, "/sys"))
        return;
    /* Devices do not work through an overlay that a user namespace made. */
    const bool loses_devices = !builder->is_privileged && same_text(point, "/dev");
    if (is_known && S_ISDIR(x.stx_mode) && !source->is_read_only && !mount_is_kernel_view(source) &&
        !loses_devices)
        cover(builder, source, point);
    else if (is_hidden(builder, point))
        show_as_is(builder, point);
}

static int compare_points(const void *left, const void *right)
{
    return strcmp(((const Mount *)left)->point, ((const Mount *)right)->point);
}

/*
 * A layer is seven directories, and those take a disk most of the arm's start-up. So only layers
 * that may grow go on disk, beside the temp files, unless that file system cannot hold them.
 */
static int open_layers(Builder *builder, const char *path)
{
    struct statfs info;
    if (mkdir(path, S_IRWXU) < 0 || statfs(path, &info) < 0)
        return or_errno(-1);
    const bool is_unfit = info.f_type == OVERLAYFS_SUPER_MAGIC || info.f_type == NFS_SUPER_MAGIC ||
                          info.f_type == FUSE_SUPER_MAGIC || info.f_type == V9FS_MAGIC;
    const bool is_mounted = mount("unscathed", path, "tmpfs", 0, "mode=700") == 0;
    if (is_unfit && !is_mounted)
        return or_errno(-1);
    /* tmpfs has had the user's attributes since Linux 6.6. */
    if (is_mounted && !is_unfit && setxattr(path, "user.unscathed", "", 0, 0) < 0)
        umount2(path, MNT_DETACH);
    else if (is_mounted && !is_unfit)
        builder->disk = format_text("%s.", path);
    /* statfs tells of the upper layer, and a program may take a disk with nothing on it for broken.
     */
    AUTO_FREE char *filler = path_join(path, "filler");
    AUTO_CLOSE int fd = is_mounted ? open(filler, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR) : -1;
    if (fd >= 0)
        write_all(fd, "", 1);
    return or_errno(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

static int switch_root(const char *stage)
{
    if (chdir(stage) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0)
        return or_errno(-1);
    return or_errno(chdir("/"));
}

static bool is_in_first_user_namespace(void)
{
    AUTO_BUFFER Buffer map = {0};
    return read_file_at(AT_FDCWD, "/proc/self/uid_map", 4096, &map) < 0 ||
           strstr(buffer_text(&map), " 4294967295\n");
}

static int write_setting(const char *path, const char *text)
{
    AUTO_CLOSE int fd = or_errno(open(path, O_WRONLY | O_CLOEXEC));
    return fd < 0 ? fd : write_all(fd, text, strlen(text));
}

static int enter_user_namespace(void)
{
    AUTO_FREE char *users = format_text("%u %u 1", geteuid(), geteuid());
    AUTO_FREE char *groups = format_text("%u %u 1", getegid(), getegid());
    int result = or_errno(unshare(CLONE_NEWUSER | CLONE_NEWNS));
    if (result == 0)
        result = write_setting("/proc/self/setgroups", "deny");
    if (result == 0)
        result = write_setting("/proc/self/uid_map", users);
    return result < 0 ? result : write_setting("/proc/self/gid_map", groups);
}

/*
 * Moves this process into a mount namespace from which nothing propagates. Anyone but the machine's
 * real root also gets a user namespace, and keeps their own ids in it.
 */
static int make_namespaces(bool *ret_is_privileged, Error *error)
{
    *ret_is_privileged =
        geteuid() == 0 && is_in_first_user_namespace() && unshare(CLONE_NEWNS) == 0;
    int result = *ret_is_privileged ? 0 : enter_user_namespace();
    if (result == 0)
        result = or_errno(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
    if (result < 0)
        return FAIL(
            error, STAGE_SET_UP,
            "the overlay shadow needs a mount namespace, and that is refused: %s; in Docker add "
            "--cap-add SYS_ADMIN --security-opt apparmor=unconfined, on Ubuntu set "
            "kernel.apparmor_restrict_unprivileged_userns to 0, or use 'unscathed audit'",
            strerror(-result));
    return 0;
}

int overlay_build_mounts(const ShadowSetup *setup, Passages *passages, Error *error)
{
    static Builder builder; /* static, since this process never frees it */
    if (make_namespaces(&builder.is_privileged, error) < 0)
        return -1;
    AUTO_FREE char *layers = path_join(setup->workspace, "layers");
    builder.stage = path_join(layers, "stage");
    builder.vital = setup->vital;
    int result = mounts_read(getpid(), &builder.host);
    if (result == 0)
        result = builder.layers = open_layers(&builder, layers);
    if (result >= 0 && (mkdir(builder.stage, S_IRWXU) < 0 ||
                        mount("/", builder.stage, NULL, MS_BIND | MS_REC, NULL) < 0))
        result = or_errno(-1);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot prepare the shadow in %s",
                          setup->workspace);

    qsort(builder.host.mounts, builder.host.count, sizeof(Mount), compare_points);
    for (size_t i = 0; i < builder.host.count; i++)
        place_mount(&builder, &builder.host.mounts[i]);
    if (builder.covered.count == 0)
        return FAIL(error, STAGE_SET_UP,
                    "overlayfs cannot be mounted in the new namespace; it needs the overlay "
                    "module, and for an ordinary user Linux 5.11 or later");
    hold_passages(&builder, setup->sockets, passages);
    hold_passages(&builder, setup->outputs, passages);
    result = switch_root(builder.stage);
    return result < 0 ? FAIL_ERRNO(error, STAGE_SET_UP, result,
                                   "cannot make the shadow the root of its namespace")
                      : builder.layers;
}
