#include "analysis/run_directories.h"

#include "base/pathname.h"
#include "base/text.h"
#include "model/effect.h"
#include "store/field.h"

RunDirectories run_directories_read(const json_t *head)
{
    return (RunDirectories){.root = field_bytes(head, "root"), .home = field_bytes(head, "home")};
}

static void add_sentinel(const json_t *sentinel, void *context)
{
    RunDirectories *const directories = context;
    AUTO_FREE char *path = field_bytes(sentinel, "path");
    const char *const variable = field_text(sentinel, "variable");
    if (path && variable)
        free(map_put(&directories->sentinels, text_key(path), copy_text(variable)));
}

int run_directories_load_sentinels(RunDirectories *directories, const Inventory *inventory,
                                   Error *error)
{
    return inventory_visit(inventory, SECTION_SENTINELS, add_sentinel, directories, error);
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
    return is_one_of(scheme, "exec ip pid socket system tcp udp unix");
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
    free(directories->root);
    free(directories->home);
    map_free(&directories->sentinels, free);
}
