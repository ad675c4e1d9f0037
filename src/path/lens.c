#include "path/lens.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "inventory/journal.h"
#include "path/name.h"

#include <limits.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *lens_apparent(const Lens *lens, const char *real)
{
    const char *const rest = lens && real ? path_below(real, lens->elsewhere) : NULL;
    if (!rest)
        return real;
    return *rest ? rest - 1 : "/";
}

static char *locate(Bearing *bearing, const char *path)
{
    char *const real = bearing->lens->locate(bearing->lens, path);
    bearing->is_diverted = bearing->is_diverted || !same_text(real, path);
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

static int open_real(Bearing *bearing, const char *real, int *fd)
{
    if (same_optional(real, bearing->real))
        return 0;
    const int opened = open_exactly(real, O_NOFOLLOW);
    if (opened < 0)
        return opened;
    close_descriptor(fd);
    *fd = opened;
    replace_text(&bearing->real, copy_text(real));
    return 0;
}

void bearing_take(Bearing *bearing, int fd)
{
    if (!bearing->lens)
        return;
    struct stat info;
    replace_text(&bearing->here, NULL);
    replace_text(&bearing->real, NULL);
    bearing->is_detached = false;
    if (descriptor_name(fd, &bearing->real) < 0 || bearing->real[0] != '/')
        return;
    if (ends_with(bearing->real, " (deleted)") && lstat(bearing->real, &info) < 0)
        return;
    const char *const apparent = lens_apparent(bearing->lens, bearing->real);
    bearing->is_diverted = bearing->is_diverted || apparent != bearing->real;
    AUTO_FREE char *present = locate(bearing, apparent);
    AUTO_CLOSE int found =
        same_text(present, bearing->real) ? -EEXIST : open_exactly(present, O_NOFOLLOW);
    bearing->is_detached = found == -ENOENT || found == -ENOTDIR || found == -ELOOP;
    if (!bearing->is_detached)
        bearing->here = copy_text(apparent);
}

int bearing_turn_to(Bearing *bearing, const char *name, int *fd)
{
    if (!bearing->here)
        return bearing->is_detached && *name ? -ENOENT : 0;
    AUTO_FREE char *path = path_join(bearing->here, name);
    AUTO_FREE char *real = locate(bearing, path);
    if (*name)
        path_climb(real);
    return open_real(bearing, real, fd);
}

void bearing_advance(Bearing *bearing, const char *name)
{
    if (!bearing->here || same_text(name, "."))
        return;
    if (same_text(name, "..")) {
        path_climb(bearing->here);
        path_climb(bearing->real);
    } else {
        replace_text(&bearing->here, path_join(bearing->here, name));
        replace_text(&bearing->real, path_join(bearing->real, name));
    }
}

bool bearing_leap(Bearing *bearing, const char *directories, int *fd)
{
    if (!bearing->here)
        return false;
    AUTO_LIST StringList names = {0};
    AUTO_FREE char *path = copy_text(bearing->here);
    list_add_split(&names, directories, "/");
    for (size_t i = 0; i < names.count; i++)
        if (!same_text(names.items[i], "."))
            replace_text(&path, path_join(path, names.items[i]));
    AUTO_FREE char *real = locate(bearing, path);
    const int opened = open_exactly(real, O_DIRECTORY);
    if (opened < 0)
        return false;
    close_descriptor(fd);
    *fd = opened;
    replace_text(&bearing->here, take_text(&path));
    replace_text(&bearing->real, take_text(&real));
    return true;
}

void bearing_free(Bearing *bearing)
{
    free(bearing->here);
    free(bearing->real);
}
