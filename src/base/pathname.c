#include "base/pathname.h"

#include "base/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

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

char *path_canonical(const char *directory, const char *path, bool follow_last)
{
    AUTO_LIST StringList names = {0};
    list_add_split(&names, path, "/");
    char *result = copy_text(path[0] == '/' ? "/" : directory);
    for (size_t i = 0; i < names.count; i++) {
        if (same_text(names.items[i], "..")) {
            path_climb(result);
        } else if (!same_text(names.items[i], ".")) {
            replace_text(&result, path_join(result, names.items[i]));
            struct stat info;
            const bool follows = follow_last || i + 1 < names.count;
            if (!follows || lstat(result, &info) < 0 || !S_ISLNK(info.st_mode))
                continue;
            char *const real = path_real(result);
            if (real)
                replace_text(&result, real);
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
