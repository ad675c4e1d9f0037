#include "fs/name.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "tracee/proc.h"

#include <unistd.h>

static const char deleted_suffix[] = " (deleted)";

/* Puts the name that `parent` has for `child` in front of *tail. */
static int prepend_entry_name(int parent, int child, char **tail)
{
    AUTO_LIST StringList names = {0};
    struct stat wanted;
    struct stat info;
    int result = or_errno(fstat(child, &wanted));
    if (result == 0)
        result = list_directory_at(parent, ".", &names);
    for (size_t i = 0; result == 0 && i < names.count; i++) {
        if (fstatat(parent, names.items[i], &info, AT_SYMLINK_NOFOLLOW) == 0 &&
            same_inode(&info, &wanted)) {
            replace_text(tail, path_join(names.items[i], *tail));
            return 0;
        }
    }
    return result < 0 ? result : -ENOENT;
}

/* The kernel names nothing longer than PATH_MAX, so climb until it does. */
static int name_deep_directory(int fd, char **ret_path)
{
    AUTO_FREE char *tail = copy_text("");
    AUTO_FREE char *head = NULL;
    AUTO_CLOSE int current = -1;
    int result = -ENAMETOOLONG;
    while (result == -ENAMETOOLONG) {
        const int child = current < 0 ? fd : current;
        const int parent = or_errno(openat(child, "..", O_PATH | O_DIRECTORY | O_CLOEXEC));
        result = parent < 0 ? parent : prepend_entry_name(parent, child, &tail);
        close_descriptor(&current);
        current = parent;
        if (result == 0)
            result = read_link_at(AT_FDCWD, descriptor_path(current).text, &head);
    }
    if (result == 0)
        *ret_path = path_join(head, tail);
    return result;
}

int descriptor_name(int fd, char **ret_path)
{
    const int result = read_link_at(AT_FDCWD, descriptor_path(fd).text, ret_path);
    return result == -ENAMETOOLONG ? name_deep_directory(fd, ret_path) : result;
}

/* The suffix is the kernel's remark, unless the file really is called that. */
static void drop_deleted_suffix(Place *place)
{
    struct stat own;
    struct stat named;
    if (!ends_with(place->path, deleted_suffix) || fstat(place->directory, &own) < 0)
        return;
    if (lstat(place->path, &named) == 0 && same_inode(&own, &named))
        return;
    place->path[strlen(place->path) - strlen(deleted_suffix)] = '\0';
    /* O_TMPFILE calls a file "#INODE". Any name that it has since was judged when it got it. */
    AUTO_FREE char *nameless = format_text("#%ju", (uintmax_t)own.st_ino);
    place->is_private = own.st_nlink == 0 || same_text(path_base(place->path), nameless);
}

/* Mount points are listed from the viewer's root, and our names start from its namespace's. */
static int translate_from(const MountTable *host, pid_t viewer, const Mount *mount, Place *place)
{
    AUTO_FREE char *root = proc_link(viewer, "root");
    if (!root)
        return -ESRCH;
    AUTO_FREE char *point = path_join(root, mount->point + 1);
    Mount rooted = *mount;
    rooted.point = point;
    char *path = NULL;
    const int result = mounts_translate(host, &rooted, place->path, &path);
    if (path)
        replace_text(&place->path, path);
    place->is_private = result == 0 && !path;
    return result;
}

/* A chroot hides the mount that holds it from the viewer's table, though not from its elders'. */
static int translate(const MountTable *host, pid_t viewer, Place *place)
{
    for (ProcStatus status; viewer > 0 && viewer != getpid(); viewer = status.parent) {
        MountTable table;
        int result = mounts_read(viewer, &table);
        const Mount *const mount = mounts_find(&table, place->mount_id);
        if (mount)
            result = translate_from(host, viewer, mount, place);
        mounts_free(&table);
        if (mount || result < 0)
            return result;
        if (proc_status(viewer, &status) < 0)
            break;
    }
    return -ENOENT;
}

/* The host may have gained the mount since we last looked. */
static bool is_new_host_mount(MountTable *host, uint64_t id)
{
    MountTable fresh;
    if (host->has_view || mounts_read(getpid(), &fresh) < 0)
        return false;
    mounts_free(host);
    *host = fresh;
    return mounts_find(host, id) != NULL;
}

/* The last resort for a mount that no table lists: the host has the same file by the same name. */
static bool host_agrees(const MountTable *host, const Place *place)
{
    AUTO_FREE char *path = *place->name ? path_parent(place->path) : copy_text(place->path);
    struct stat ours;
    struct stat theirs;
    const int result = host->has_view ? fstatat(host->view_root, path + 1, &ours,
                                                AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)
                                      : lstat(path, &ours);
    return result == 0 && fstat(place->directory, &theirs) == 0 && same_inode(&ours, &theirs);
}

int name_place(MountTable *host, pid_t viewer, Place *place)
{
    int result = descriptor_name(place->directory, &place->path);
    if (result < 0)
        return result;
    place->is_private = place->path[0] != '/';
    drop_deleted_suffix(place);
    if (*place->name)
        replace_text(&place->path, path_join(place->path, place->name));
    if (place->is_private || mounts_find(host, place->mount_id) ||
        is_new_host_mount(host, place->mount_id))
        return 0;
    result = translate(host, viewer, place);
    return result == -ENOENT && host_agrees(host, place) ? 0 : result;
}
