#include "analysis/run_directories.h"

#include "base/pathname.h"
#include "base/text.h"
#include "model/effect.h"
#include "store/json_read.h"

RunDirectories run_directories_of(Run *run)
{
    RunDirectories directories = {.root = run->head.root, .home = run->head.home};
    FOR_EACH (SentinelRecord, sentinel, run)
        if (sentinel->path && sentinel->variable)
            free(map_put(&directories.sentinels, text_key(sentinel->path),
                         copy_text(sentinel->variable)));
    return directories;
}

static const char *below(const char *path, const char *directory)
{
    return directory && directory[0] == '/' && directory[1] ? path_below(path, directory) : NULL;
}

ShortPath shorten_path(const RunDirectories *directories, const char *path)
{
    const char *const in_root = below(path, directories->root);
    const char *const in_home = below(path, directories->home);
    if (in_root && (!in_home || in_root > in_home))
        return (ShortPath){"./", in_root};
    return in_home ? (ShortPath){"~/", in_home} : (ShortPath){"", path};
}

bool holds_root_or_home(const RunDirectories *directories, const char *path)
{
    return same_text(path, "/") || (directories->root && path_below(directories->root, path)) ||
           (directories->home && path_below(directories->home, path));
}

bool is_shared_directory(const RunDirectories *directories, const char *path)
{
    if (holds_root_or_home(directories, path))
        return true;
    const char *const in_home = below(path, directories->home);
    if (in_home)
        return is_one_of(in_home, ".cache .config .local .local/bin .local/share .local/state");
    if (below(path, directories->root))
        return false;
    return strrchr(path, '/') == path ||
           is_one_of(path, "/dev/shm /proc/sys /run/user /usr/bin /usr/lib /usr/local /usr/share "
                           "/var/cache /var/lib /var/log /var/tmp");
}

const MapEntry *sentinel_holding(const RunDirectories *directories, const char *path)
{
    const MapEntry *entry = map_first(&directories->sentinels);
    while (entry && !below(path, map_key_text(entry)))
        entry = map_next(entry);
    return entry;
}

static bool has_known_scheme(const char *target)
{
    AUTO_FREE char *scheme = copy_prefix(target, strcspn(target, ":"));
    return is_one_of(scheme, "exec guard ip pid socket system tcp udp unix");
}

void append_target(Buffer *out, const RunDirectories *directories, const char *target)
{
    const char *const own_path = target_path(target);
    if (own_path) {
        buffer_append(out, target, (size_t)(own_path - target));
        target = own_path;
    } else if (!has_known_scheme(target)) {
        buffer_append_text(out, "target ");
    }
    const MapEntry *const sentinel = sentinel_holding(directories, target);
    if (sentinel) {
        buffer_append_text(out, "sentinel $");
        append_printable(out, map_value(sentinel));
        append_printable(out, target + strlen(map_key_text(sentinel)));
        return;
    }
    const ShortPath path = shorten_path(directories, target);
    buffer_append_text(out, path.anchor);
    append_printable(out, path.rest);
}

void run_directories_free(RunDirectories *directories)
{

    map_free(&directories->sentinels, free);
}
