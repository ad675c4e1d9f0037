#include "shadow/overlay/move.h"

#include "base/copy.h"
#include "base/file.h"
#include "base/pathname.h"

#include <stdio.h>
#include <unistd.h>

static int open_directory(int parent, const char *name)
{
    return or_errno(openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the tree that is moved */
static int move_entry(int from, const char *from_name, int to, const char *to_name);

static int move_contents(int from, const char *from_name, int to, const char *to_name)
{
    AUTO_CLOSE int source = open_directory(from, from_name);
    AUTO_CLOSE int destination = open_directory(to, to_name);
    AUTO_LIST StringList names = {0};
    if (source < 0 || destination < 0)
        return source < 0 ? source : destination;
    int result = list_directory_at(source, ".", &names);
    for (size_t i = 0; result == 0 && i < names.count; i++)
        result = move_entry(source, names.items[i], destination, names.items[i]);
    return result;
}

static int move_entry(int from, const char *from_name, int to, const char *to_name)
{
    struct stat info;
    if (renameat(from, from_name, to, to_name) == 0)
        return 0;
    /* EOVERFLOW: it has an owner or group that this namespace cannot copy up. */
    if ((errno != EXDEV && errno != EOVERFLOW) ||
        fstatat(from, from_name, &info, AT_SYMLINK_NOFOLLOW) < 0)
        return or_errno(-1);
    /* Another mount may have no shadow, and then emptying it would empty the host's. */
    if (is_mount_root(from, from_name))
        return -EBUSY;
    const int removal = S_ISDIR(info.st_mode) ? AT_REMOVEDIR : 0;
    if (unlinkat(to, to_name, removal) < 0 && errno != ENOENT)
        return or_errno(-1);
    int result = copy_entry(from, from_name, &info, to, to_name);
    if (result == 0 && S_ISDIR(info.st_mode))
        result = move_contents(from, from_name, to, to_name);
    if (result == 0 && S_ISDIR(info.st_mode))
        result = copy_attributes(from, from_name, &info, to, to_name);
    return result < 0 ? result : or_errno(unlinkat(from, from_name, removal));
}
/* NOLINTEND(misc-no-recursion) */

int move_by_hand(const void *move)
{
    const Move *const job = move;
    if (!job->exchanges)
        return move_entry(AT_FDCWD, job->from, AT_FDCWD, job->to);
    AUTO_FREE char *parent = path_parent(job->to);
    AUTO_FREE char *aside = format_text("%s/.unscathed-exchange-%d", parent, getpid());
    int result = move_entry(AT_FDCWD, job->to, AT_FDCWD, aside);
    if (result == 0)
        result = move_entry(AT_FDCWD, job->from, AT_FDCWD, job->to);
    return result < 0 ? result : move_entry(AT_FDCWD, aside, AT_FDCWD, job->from);
}
