#include "fs/reach.h"

#include "base/file.h"
#include "base/pathname.h"

enum {
    LOOK_ONLY = O_PATH | O_NOFOLLOW | O_CLOEXEC
};

TemporaryMode temporary_mode_add(int file, mode_t permissions)
{
    struct stat info;
    const uid_t user = geteuid();
    if (user == 0 || fstat(file, &info) < 0 || info.st_uid != user || S_ISLNK(info.st_mode) ||
        (info.st_mode & permissions) == permissions)
        return NO_TEMPORARY_MODE;
    const mode_t mode = info.st_mode & ALLPERMS;
    return chmod(descriptor_path(file).text, mode | permissions) < 0 ? NO_TEMPORARY_MODE
                                                                     : (TemporaryMode){file, mode};
}

void temporary_mode_undo(TemporaryMode *temporary)
{
    if (temporary->file >= 0)
        chmod(descriptor_path(temporary->file).text, temporary->mode);
    *temporary = NO_TEMPORARY_MODE;
}

typedef int EntryOpener(int directory, const char *name);

static int open_entry(int directory, const char *name)
{
    if (name[0] == '\0')
        return or_errno(fcntl(directory, F_DUPFD_CLOEXEC, 0));
    const int file = or_errno(openat(directory, name, LOOK_ONLY));
    return file == -ENOTDIR ? -ENOENT : file;
}

int reach_entry(int directory, const char *name)
{
    const int file = open_entry(directory, name);
    if (file != -EACCES)
        return file;
    AUTO_TEMPORARY_MODE TemporaryMode temporary = temporary_mode_add(directory, S_IXUSR);
    return open_entry(directory, name);
}

static int open_step_by_step(const View *view, const char *path, EntryOpener *step)
{
    AUTO_LIST StringList names = {0};
    list_add_split(&names, path, "/");
    int current = step(view_root_of(view, path), "");
    for (size_t i = 0; i < names.count && current >= 0; i++) {
        AUTO_CLOSE int directory = current;
        current = step(directory, names.items[i]);
    }
    return current;
}

static int open_path(const View *view, const char *path, EntryOpener *step)
{
    const int file = view_open(view, path, LOOK_ONLY);
    if (file == -ENOENT || file == -ENOTDIR || file == -ELOOP)
        return -ENOENT;
    return file >= 0 ? file : open_step_by_step(view, path, step);
}

int reach_path(const View *view, const char *path)
{
    /* What a shadow shows of the host must stay untouched. */
    return open_path(view, path, view_root_of(view, path) == view->root ? reach_entry : open_entry);
}

int reach_path_untouched(const View *view, const char *path)
{
    return open_path(view, path, open_entry);
}

bool reach_stat(const View *view, const char *path, struct stat *ret_info)
{
    AUTO_CLOSE int file = reach_path(view, path);
    return file >= 0 && fstat(file, ret_info) == 0;
}

int reach_open(int file, int access)
{
    /* With O_NONBLOCK, somebody's lease on the file cannot hold the tracer up. */
    const int flags = access | O_CLOEXEC | O_NONBLOCK;
    const DescriptorPath path = descriptor_path(file);
    int fd = or_errno(open(path.text, flags | O_NOATIME));
    if (fd == -EPERM)
        fd = or_errno(open(path.text, flags));
    if (fd != -EACCES)
        return fd;
    AUTO_TEMPORARY_MODE TemporaryMode temporary =
        temporary_mode_add(file, access == O_RDONLY ? S_IRUSR : S_IWUSR);
    return or_errno(open(path.text, flags));
}

int reach_list(int directory, StringList *names)
{
    AUTO_TEMPORARY_MODE TemporaryMode temporary = temporary_mode_add(directory, S_IRUSR | S_IXUSR);
    const int result = list_directory_at(directory, ".", names);
    list_sort(names);
    return result;
}

/* `relative` is NULL for the top itself. */
static int add_children(const View *view, const char *top, const char *relative, StringList *paths)
{
    AUTO_FREE char *path = relative ? path_join(top, relative) : copy_text(top);
    AUTO_CLOSE int file = reach_path(view, path);
    struct statx info;
    if (file < 0)
        return file == -ENOENT ? 0 : file;
    if (statx(file, "", AT_EMPTY_PATH, STATX_TYPE, &info) < 0)
        return or_errno(-1);
    if (!S_ISDIR(info.stx_mode) || (info.stx_attributes & STATX_ATTR_MOUNT_ROOT))
        return 0;
    AUTO_LIST StringList names = {0};
    const int result = reach_list(file, &names);
    for (size_t i = 0; i < names.count; i++)
        list_add_owned(paths,
                       relative ? path_join(relative, names.items[i]) : copy_text(names.items[i]));
    return result;
}

int reach_list_tree(const View *view, const char *top, StringList *paths)
{
    size_t next = paths->count;
    int result = add_children(view, top, NULL, paths);
    while (result == 0 && next < paths->count)
        result = add_children(view, top, paths->items[next++], paths);
    return result;
}

static int visit_located(const View *view, const char *top, const char *relative,
                         const TreeVisitor *visitor, StringList *queue)
{
    AUTO_FREE char *path = path_join(top, relative);
    AUTO_CLOSE int file = reach_path_untouched(view, path);
    TreeEntry entry = {.directory = file, .name = ".", .path = relative};
    int result = file < 0 ? file : or_errno(fstat(file, &entry.info));
    if (result == 0 && *relative)
        result = visitor->enter(&entry, visitor->context);
    if (result != WALK_CONTINUE || !S_ISDIR(entry.info.st_mode))
        return result == WALK_SKIP ? WALK_CONTINUE : result;

    AUTO_LIST StringList names = {0};
    result = list_directory_at(file, ".", &names);
    list_sort(&names);
    for (size_t i = 0; i < names.count; i++)
        list_add_owned(queue,
                       *relative ? path_join(relative, names.items[i]) : copy_text(names.items[i]));
    return result;
}

int reach_walk(const View *view, int directory, const char *top, const TreeVisitor *visitor)
{
    if (!view->locate)
        return walk_tree(directory, ".", visitor);
    /* Each name may lie in another tree than its directory does. */
    AUTO_LIST StringList queue = {0};
    int result = visit_located(view, top, "", visitor, &queue);
    for (size_t i = 0; result == WALK_CONTINUE && i < queue.count; i++)
        result = visit_located(view, top, queue.items[i], visitor, &queue);
    return result;
}
