#include "base/pathname.h"

#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in the kernel */
};

const char *path_below(const char *path, const char *directory)
{
    const char *const rest = after_prefix(path, directory);
    if (!rest || *rest == '\0' || same_text(directory, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

const char *path_strictly_below(const char *path, const char *directory)
{
    const char *const rest = path_below(path, directory);
    return rest && *rest ? rest : NULL;
}

bool path_is_below_any(const char *path, const StringList *directories)
{
    for (size_t i = 0; i < directories->count; i++)
        if (path_below(path, directories->items[i]))
            return true;
    return false;
}

bool path_is_in_proc_or_sys(const char *path)
{
    return path_below(path, "/proc") || path_below(path, "/sys");
}

char *path_join(const char *directory, const char *name)
{
    Buffer path = {0};
    buffer_append_text(&path, directory);
    if (*name && !ends_with(directory, "/"))
        buffer_append_byte(&path, '/');
    buffer_append_text(&path, name);
    return buffer_take(&path);
}

const char *path_base(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_climb(char *path)
{
    char *const slash = strrchr(path, '/');
    if (!slash || same_text(path, "/"))
        return false;
    slash[slash == path] = '\0';
    return true;
}

char *path_parent(const char *path)
{
    char *const parent = copy_text(path);
    path_climb(parent);
    return parent;
}

char *path_real(const char *path)
{
    char *const real = realpath(path, NULL);
    return real || errno == ENOMEM ? allocated(real) : NULL;
}

static bool is_link(const char *path, bool *ret_is_missing)
{
    struct stat info;
    if (lstat(path, &info) == 0)
        return S_ISLNK(info.st_mode);
    *ret_is_missing = errno == ENOENT;
    return false;
}

/* Adds the names in `path` to a stack, so that the first is on top. */
static void push_names(StringList *pending, const char *path)
{
    AUTO_LIST StringList names = {0};
    list_add_split(&names, path, "/");
    for (size_t i = names.count; i > 0; i--)
        list_add(pending, names.items[i - 1]);
}

/* realpath gives up on a link that leads to nothing, so its target is walked name by name. */
static void follow_link(char **path, StringList *pending)
{
    char target[PATH_MAX + 1] = "";
    char *const real = path_real(*path);
    if (real) {
        replace_text(path, real);
    } else if (access(*path, F_OK) < 0 && errno == ENOENT &&
               readlink(*path, target, PATH_MAX) > 0) {
        replace_text(path, target[0] == '/' ? copy_text("/") : path_parent(*path));
        push_names(pending, target);
    }
}

char *path_canonical(const char *directory, const char *path, bool follow_last)
{
    AUTO_LIST StringList pending = {0};
    push_names(&pending, path);
    char *result = copy_text(path[0] == '/' ? "/" : directory);
    bool is_missing = false; /* and so is all below it */
    for (int links = 0; pending.count > 0;) {
        AUTO_FREE char *name = copy_text(pending.items[pending.count - 1]);
        list_remove(&pending, pending.count - 1);
        if (same_text(name, "..")) {
            path_climb(result);
            is_missing = false;
        } else if (!same_text(name, ".")) {
            replace_text(&result, path_join(result, name));
            if ((follow_last || pending.count > 0) && !is_missing && is_link(result, &is_missing) &&
                links++ < MOST_LINKS)
                follow_link(&result, &pending);
        }
    }
    return result;
}

char *path_nearest_existing(const char *path)
{
    char *const existing = copy_text(path);
    while (access(existing, F_OK) < 0 && path_climb(existing))
        continue;
    return existing;
}

bool path_exists_in(const char *directory, const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);
    return access(path, F_OK) == 0;
}
