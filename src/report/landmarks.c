#include "report/landmarks.h"

#include "base/pathname.h"
#include "base/text.h"
#include "effect/effect.h"
#include "inventory/field.h"

Landmarks landmarks_read(const json_t *head)
{
    return (Landmarks){.root = field_bytes(head, "root"), .home = field_bytes(head, "home")};
}

static void add_sentinel(const json_t *sentinel, void *context)
{
    Landmarks *const landmarks = context;
    AUTO_FREE char *path = field_bytes(sentinel, "path");
    const char *const variable = field_text(sentinel, "variable");
    if (path && variable)
        free(map_put(&landmarks->sentinels, text_key(path), copy_text(variable)));
}

int landmarks_load_sentinels(Landmarks *landmarks, const Inventory *inventory, Error *error)
{
    return inventory_visit(inventory, SECTION_SENTINELS, add_sentinel, landmarks, error);
}

static const char *below(const char *path, const char *landmark)
{
    return landmark && landmark[0] == '/' && landmark[1] ? path_below(path, landmark) : NULL;
}

ShortPath shorten_path(const Landmarks *landmarks, const char *path)
{
    const char *const in_root = below(path, landmarks->root);
    const char *const in_home = below(path, landmarks->home);
    if (in_root && (!in_home || in_root > in_home))
        return (ShortPath){"./", in_root};
    return in_home ? (ShortPath){"~/", in_home} : (ShortPath){"", path};
}

bool holds_landmark(const Landmarks *landmarks, const char *path)
{
    return same_text(path, "/") || (landmarks->root && path_below(landmarks->root, path)) ||
           (landmarks->home && path_below(landmarks->home, path));
}

bool is_common_ground(const Landmarks *landmarks, const char *path)
{
    if (holds_landmark(landmarks, path))
        return true;
    const char *const in_home = below(path, landmarks->home);
    if (in_home)
        return is_one_of(in_home, ".cache .config .local .local/bin .local/share .local/state");
    if (below(path, landmarks->root))
        return false;
    return strrchr(path, '/') == path ||
           is_one_of(path, "/dev/shm /proc/sys /run/user /usr/bin /usr/lib /usr/local /usr/share "
                           "/var/cache /var/lib /var/log /var/tmp");
}

const MapEntry *sentinel_holding(const Landmarks *landmarks, const char *path)
{
    const MapEntry *entry = map_first(&landmarks->sentinels);
    while (entry && !below(path, map_key_text(entry)))
        entry = map_next(entry);
    return entry;
}

static bool has_known_scheme(const char *target)
{
    AUTO_FREE char *scheme = copy_prefix(target, strcspn(target, ":"));
    return is_one_of(scheme, "exec ip pid socket system tcp udp unix");
}

void append_target(Buffer *out, const Landmarks *landmarks, const char *target)
{
    const char *const own_path = target_path(target);
    if (own_path) {
        buffer_append(out, target, (size_t)(own_path - target));
        target = own_path;
    } else if (!has_known_scheme(target)) {
        buffer_append_text(out, "target ");
    }
    const MapEntry *const sentinel = sentinel_holding(landmarks, target);
    if (sentinel) {
        buffer_append_text(out, "sentinel $");
        append_printable(out, map_value(sentinel));
        append_printable(out, target + strlen(map_key_text(sentinel)));
        return;
    }
    const ShortPath path = shorten_path(landmarks, target);
    buffer_append_text(out, path.anchor);
    append_printable(out, path.rest);
}

void landmarks_free(Landmarks *landmarks)
{
    free(landmarks->root);
    free(landmarks->home);
    map_free(&landmarks->sentinels, free);
}
