#include "fs/view.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/name.h"

#include <limits.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

const View *host_view(void)
{
    static View host = {.root = -1};
    if (host.root < 0)
        host.root = open("/", O_PATH | O_CLOEXEC);
    if (host.root < 0)
        fatal("cannot open the root directory");
    return &host;
}

int view_root_of(const View *view, const char *path)
{
    AUTO_FREE char *real = view->locate ? view->locate(view, path) : NULL;
    return same_optional(real, path) ? host_view()->root : view->root;
}

static int open_in_view(const View *view, const char *path, int flags, uint64_t restrictions)
{
    const struct open_how how = {.flags = (unsigned)(flags | O_CLOEXEC),
                                 .resolve = RESOLVE_IN_ROOT | restrictions};
    return or_errno(syscall(SYS_openat2, view_root_of(view, path), path, &how, sizeof how));
}

int view_open(const View *view, const char *path, int flags)
{
    return open_in_view(view, path, flags, RESOLVE_NO_SYMLINKS);
}

int view_open_following(const View *view, const char *path, int flags)
{
    return open_in_view(view, path, flags, 0);
}

const char *view_apparent_path(const View *view, const char *real)
{
    const char *const rest = view && real ? path_below(real, view->elsewhere) : NULL;
    if (!rest)
        return real;
    return *rest ? rest - 1 : "/";
}

static char *locate(ViewPosition *position, const char *path)
{
    char *const real = position->view->locate(position->view, path);
    position->is_diverted = position->is_diverted || !same_text(real, path);
    return real;
}

/* Follows no link, and takes a path of any length. */
static int open_exactly(const char *path, int flags)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    AUTO_CLOSE int directory = -1;
    while (strlen(path) >= PATH_MAX) {
        const char *const cut = memrchr(path, '/', PATH_MAX - 1);
        AUTO_FREE char *stretch = copy_prefix(path, cut ? (size_t)(cut - path) : 0);
        const int next = or_errno(syscall(SYS_openat2, directory, stretch, &how, sizeof how));
        if (next < 0 || !cut)
            return next < 0 ? next : -ENAMETOOLONG;
        close_descriptor(&directory);
        directory = next;
        path = cut + 1;
    }
    how.flags |= (unsigned)flags;
    return or_errno(syscall(SYS_openat2, directory, path, &how, sizeof how));
}

static int open_real(ViewPosition *position, const char *real, int *fd)
{
    if (same_optional(real, position->real))
        return 0;
    const int opened = open_exactly(real, O_NOFOLLOW);
    if (opened < 0)
        return opened;
    close_descriptor(fd);
    *fd = opened;
    replace_text(&position->real, copy_text(real));
    return 0;
}

void position_take(ViewPosition *position, int fd, const char *real)
{
    if (!position->view)
        return;
    struct stat info;
    replace_text(&position->here, NULL);
    replace_text(&position->real, copy_optional(real));
    position->is_detached = false;
    if ((!real && descriptor_name(fd, &position->real) < 0) || position->real[0] != '/')
        return;
    if (ends_with(position->real, " (deleted)") && lstat(position->real, &info) < 0)
        return;
    const char *const apparent = view_apparent_path(position->view, position->real);
    position->is_diverted = position->is_diverted || apparent != position->real;
    AUTO_FREE char *present = locate(position, apparent);
    AUTO_CLOSE int found =
        same_text(present, position->real) ? -EEXIST : open_exactly(present, O_NOFOLLOW);
    position->is_detached = found == -ENOENT || found == -ENOTDIR || found == -ELOOP;
    if (!position->is_detached)
        position->here = copy_text(apparent);
}

int position_turn_to(ViewPosition *position, const char *name, int *fd)
{
    if (!position->here)
        return position->is_detached && *name ? -ENOENT : 0;
    AUTO_FREE char *path = path_join(position->here, name);
    AUTO_FREE char *real = locate(position, path);
    if (*name)
        path_climb(real);
    return open_real(position, real, fd);
}

void position_advance(ViewPosition *position, const char *name)
{
    if (!position->here || same_text(name, "."))
        return;
    if (same_text(name, "..")) {
        path_climb(position->here);
        path_climb(position->real);
    } else {
        replace_text(&position->here, path_join(position->here, name));
        replace_text(&position->real, path_join(position->real, name));
    }
}

bool position_leap(ViewPosition *position, const char *directories, int *fd)
{
    if (!position->here)
        return false;
    AUTO_LIST StringList names = {0};
    AUTO_FREE char *path = copy_text(position->here);
    list_add_split(&names, directories, "/");
    for (size_t i = 0; i < names.count; i++)
        if (!same_text(names.items[i], "."))
            replace_text(&path, path_join(path, names.items[i]));
    AUTO_FREE char *real = locate(position, path);
    const int opened = open_exactly(real, O_DIRECTORY);
    if (opened < 0)
        return false;
    close_descriptor(fd);
    *fd = opened;
    replace_text(&position->here, take_text(&path));
    replace_text(&position->real, take_text(&real));
    return true;
}

void position_free(ViewPosition *position)
{
    free(position->here);
    free(position->real);
}
