#include "base/tree.h"

#include "base/file.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef struct {
    StringList names;
    size_t next;
    size_t path_length;
    struct stat info;
} Level;

typedef struct {
    const TreeVisitor *visitor;
    Level *levels;
    size_t depth;
    Buffer path;
    int current;
} TreeWalk;

static int descend(TreeWalk *walk, int directory, const char *name)
{
    AUTO_CLOSE int fd =
        or_errno(openat(directory, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (fd < 0)
        return fd;
    Level level = {.path_length = walk->path.length};
    int result = or_errno(fstat(fd, &level.info));
    if (result == 0)
        result = list_directory_at(fd, ".", &level.names);
    list_sort(&level.names);
    APPEND(walk->levels, walk->depth, level);
    close_descriptor(&walk->current);
    walk->current = take_descriptor(&fd);
    return result;
}

static int ascend(TreeWalk *walk)
{
    Level *const done = &walk->levels[--walk->depth];
    list_free(&done->names);
    if (walk->depth == 0)
        return WALK_CONTINUE;

    const Level *const level = done - 1;
    const int parent = or_errno(openat(walk->current, "..", O_PATH | O_DIRECTORY | O_CLOEXEC));
    close_descriptor(&walk->current);
    walk->current = parent;
    if (parent < 0)
        return parent;
    /* If the directory was moved meanwhile, ".." is somewhere that we have no business in. */
    struct stat info;
    if (fstat(parent, &info) < 0 || !same_inode(&info, &level->info))
        return -ESTALE;
    if (!walk->visitor->leave)
        return WALK_CONTINUE;
    buffer_truncate(&walk->path, done->path_length);
    const TreeEntry entry = {parent, level->names.items[level->next - 1], buffer_text(&walk->path),
                             done->info};
    return walk->visitor->leave(&entry, walk->visitor->context);
}

static int visit_next(TreeWalk *walk)
{
    Level *const level = &walk->levels[walk->depth - 1];
    if (level->next == level->names.count)
        return ascend(walk);

    TreeEntry entry = {.directory = walk->current, .name = level->names.items[level->next++]};
    buffer_truncate(&walk->path, level->path_length);
    buffer_printf(&walk->path, "%s%s", level->path_length ? "/" : "", entry.name);
    entry.path = buffer_text(&walk->path);
    if (fstatat(entry.directory, entry.name, &entry.info, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT ? WALK_CONTINUE : or_errno(-1);
    const int step = walk->visitor->enter(&entry, walk->visitor->context);
    if (step == WALK_CONTINUE && S_ISDIR(entry.info.st_mode))
        return descend(walk, entry.directory, entry.name);
    return step == WALK_SKIP ? WALK_CONTINUE : step;
}

int walk_tree(int directory, const char *name, const TreeVisitor *visitor)
{
    TreeWalk walk = {.visitor = visitor, .current = -1};
    int result = descend(&walk, directory, name);
    while (result == WALK_CONTINUE && walk.depth > 0)
        result = visit_next(&walk);
    for (size_t i = 0; i < walk.depth; i++)
        list_free(&walk.levels[i].names);
    free(walk.levels);
    buffer_free(&walk.path);
    close_descriptor(&walk.current);
    return result;
}

bool is_closed_directory(const TreeEntry *entry)
{
    return S_ISDIR(entry->info.st_mode) &&
           faccessat(entry->directory, entry->name, R_OK | X_OK, AT_EACCESS) < 0;
}

/* Root's tests can leave files that not even root may remove until this is undone. */
static void clear_immutable(const TreeEntry *entry)
{
    AUTO_CLOSE int fd =
        openat(entry->directory, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    int flags = 0;
    if (fd >= 0 && ioctl(fd, FS_IOC_GETFLAGS, &flags) == 0) {
        flags &= ~(FS_IMMUTABLE_FL | FS_APPEND_FL);
        ioctl(fd, FS_IOC_SETFLAGS, &flags);
    }
}

static int remove_entry(const TreeEntry *entry, void *context)
{
    (void)context;
    struct statx details = {0};
    const bool is_directory = S_ISDIR(entry->info.st_mode);
    if (!is_directory && unlinkat(entry->directory, entry->name, 0) == 0)
        return WALK_CONTINUE;
    statx(entry->directory, entry->name, AT_SYMLINK_NOFOLLOW, 0, &details);
    if (details.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return -EBUSY;
    if (details.stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND))
        clear_immutable(entry);
    if (!is_directory)
        return or_errno(unlinkat(entry->directory, entry->name, 0));
    /* If this fails the directory may be empty, and else its entries give the error. */
    if ((entry->info.st_mode & S_IRWXU) != S_IRWXU)
        (void)!fchmodat(entry->directory, entry->name, S_IRWXU, 0);
    return WALK_CONTINUE;
}

static int remove_emptied(const TreeEntry *entry, void *context)
{
    (void)context;
    return or_errno(unlinkat(entry->directory, entry->name, AT_REMOVEDIR));
}

int remove_tree(const char *path)
{
    static const TreeVisitor remover = {remove_entry, remove_emptied, NULL};
    TreeEntry top = {.directory = AT_FDCWD, .name = path};
    if (lstat(path, &top.info) < 0)
        return errno == ENOENT ? 0 : or_errno(-1);
    int result = remove_entry(&top, NULL);
    if (result < 0 || !S_ISDIR(top.info.st_mode))
        return result;
    result = walk_tree(AT_FDCWD, path, &remover);
    return result < 0 ? result : remove_emptied(&top, NULL);
}
