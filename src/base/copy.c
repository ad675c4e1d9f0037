#include "base/copy.h"

#include "base/clone.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/tree.h"

#include <linux/limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static char *path_through(int directory, const char *name)
{
    return directory == AT_FDCWD ? copy_text(name)
                                 : path_join(descriptor_path(directory).text, name);
}

/* Those that we may not set, such as security labels, are left out. */
static void copy_extended_attributes(const char *from, const char *to)
{
    AUTO_FREE char *names = reallocate(NULL, XATTR_LIST_MAX + XATTR_SIZE_MAX, 1);
    char *const value = names + XATTR_LIST_MAX;
    const ssize_t length = llistxattr(from, names, XATTR_LIST_MAX);
    for (const char *name = names; length > 0 && name < names + length; name += strlen(name) + 1) {
        const ssize_t size = lgetxattr(from, name, value, XATTR_SIZE_MAX);
        if (size >= 0)
            lsetxattr(to, name, value, (size_t)size, 0);
    }
}

int copy_attributes(int from, const char *from_name, const struct stat *info, int to,
                    const char *to_name)
{
    AUTO_FREE char *source = path_through(from, from_name);
    AUTO_FREE char *copy = path_through(to, to_name);
    copy_extended_attributes(source, copy);
    if (!S_ISLNK(info->st_mode) && fchmodat(to, to_name, info->st_mode & ALLPERMS, 0) < 0)
        return or_errno(-1);
    return or_errno(utimensat(to, to_name, (struct timespec[]){info->st_atim, info->st_mtim},
                              AT_SYMLINK_NOFOLLOW));
}

static int copy_file(int from, const char *from_name, int to, const char *to_name)
{
    AUTO_CLOSE int source =
        or_errno(openat(from, from_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (source < 0)
        return source;
    AUTO_CLOSE int copy =
        or_errno(openat(to, to_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    const int result = copy < 0 ? copy : clone_contents(source, copy);
    if (result < 0 && copy >= 0)
        unlinkat(to, to_name, 0);
    return result;
}

int copy_entry(int from, const char *from_name, const struct stat *info, int to,
               const char *to_name)
{
    AUTO_FREE char *target = NULL;
    int result = 0;
    if (S_ISDIR(info->st_mode))
        return or_errno(mkdirat(to, to_name, S_IRWXU));
    if (S_ISREG(info->st_mode))
        result = copy_file(from, from_name, to, to_name);
    else if (S_ISLNK(info->st_mode))
        result = read_link_at(from, from_name, &target);
    else
        result = or_errno(mknodat(to, to_name, info->st_mode, info->st_rdev));
    if (target)
        result = or_errno(symlinkat(target, to, to_name));
    return result < 0 ? result : copy_attributes(from, from_name, info, to, to_name);
}

typedef struct {
    int to;
    struct stat skipped;
} TreeCopy;

static int copy_visited(const TreeEntry *entry, void *context)
{
    const TreeCopy *const copy = context;
    if (same_inode(&entry->info, &copy->skipped))
        return WALK_SKIP;
    return copy_entry(entry->directory, entry->name, &entry->info, copy->to, entry->path);
}

static int finish_visited(const TreeEntry *entry, void *context)
{
    return copy_attributes(entry->directory, entry->name, &entry->info,
                           ((const TreeCopy *)context)->to, entry->path);
}

int copy_tree(const char *from, const char *to, const char *skipped)
{
    AUTO_CLOSE int directory = or_errno(open(to, O_PATH | O_DIRECTORY | O_CLOEXEC));
    TreeCopy copy = {.to = directory};
    if (directory < 0 || stat(skipped, &copy.skipped) < 0)
        return directory < 0 ? directory : or_errno(-1);
    return walk_tree(AT_FDCWD, from, &(TreeVisitor){copy_visited, finish_visited, &copy});
}
