#include "shadow/owners.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"
#include "syscall/decode.h"
#include "syscall/predicted_error.h"
#include "tracee/memory.h"

#include <linux/capability.h>
#include <unistd.h>

typedef struct {
    Map *owners;
    const char *top;
} Tree;

/* Inside a user namespace every stranger shows as nobody, and we may be nobody too. */
bool is_our_file(const char *path, const struct stat *info)
{
    const bool seems_writable = S_ISDIR(info->st_mode) && (info->st_mode & S_IWUSR);
    return info->st_uid == geteuid() &&
           !(seems_writable && access(path, W_OK) < 0 && errno == EACCES);
}

mode_t mode_for_copy(const char *path, const struct stat *info)
{
    if (is_our_file(path, info))
        return info->st_mode;
    return (info->st_mode & ~(mode_t)S_IRWXU) | (access(path, R_OK) == 0 ? S_IRUSR : 0) |
           (access(path, W_OK) == 0 ? S_IWUSR : 0) | (access(path, X_OK) == 0 ? S_IXUSR : 0);
}

bool is_kept_by_real_directory(const Place *place)
{
    if (place->presence != PLACE_OCCUPIED || place->info.st_uid == geteuid() || !place->path)
        return false;
    AUTO_FREE char *parent = path_parent(place->path);
    struct stat info;
    return lstat(parent, &info) == 0 && (info.st_mode & S_ISVTX) && info.st_uid != geteuid();
}

/* The argument that follows the path or the descriptor by `distance`. */
static uint64_t word_after_file(const Call *call, int distance)
{
    const Syscall *const row = call->syscall;
    return call_word(call, (Operand)((row->path ? row->path : row->at) + distance));
}

/* -1 leaves an id as it is, and has 16 bits in the oldest calls. */
static bool chooses_ids(const Call *call)
{
    return (uint16_t)word_after_file(call, 1) != UINT16_MAX ||
           (uint16_t)word_after_file(call, 2) != UINT16_MAX;
}

/* Flags and ACLs are the owner's; other extended attributes go by the mode. */
static bool sets_owners_attribute(const Call *call)
{
    if (!call->syscall->subject)
        return true;
    AUTO_FREE char *name = NULL;
    const uint64_t address = call_word(call, call->syscall->subject);
    return memory_read_string(call->tracee.tid, address, 256, &name) == 0 &&
           after_prefix(name, "system.posix_acl_");
}

static bool needs_owner(const Call *call, const Effect *effect)
{
    switch (effect->op) {
    case OP_CHMOD:
        return true;
    case OP_CHOWN:
        return chooses_ids(call);
    case OP_TIMES:
        return chooses_times(call);
    case OP_ATTRIBUTE:
        return sets_owners_attribute(call);
    case OP_DELETE:
    case OP_RMDIR:
    case OP_RENAME_FROM:
    case OP_RENAME_TO:
        return effect->place.is_pinned;
    default:
        return false;
    }
}

int owners_refusal(const Call *call)
{
    for (size_t i = 0; i < call->effect_count; i++) {
        const Effect *const effect = &call->effects[i];
        const Place *const place = &effect->place;
        if (place->presence != PLACE_OCCUPIED || place->info.st_uid == geteuid() ||
            !needs_owner(call, effect) ||
            acts_as_owner(call, &place->info, effect->op == OP_CHOWN ? CAP_CHOWN : CAP_FOWNER))
            continue;
        const int predicted = call_predicted_error(call);
        return predicted ? predicted : EPERM;
    }
    return 0;
}

void owners_note(Map *owners, const char *path, uid_t owner)
{
    map_put(owners, text_key(path), (void *)(uintptr_t)owner);
}

static int visit(const TreeEntry *entry, void *context)
{
    const Tree *const tree = context;
    if (is_mount_root(entry->directory, entry->name))
        return WALK_SKIP;
    if (entry->info.st_uid != geteuid()) {
        AUTO_FREE char *path = path_join(tree->top, entry->path);
        owners_note(tree->owners, path, entry->info.st_uid);
    }
    return is_closed_directory(entry) ? WALK_SKIP : WALK_CONTINUE;
}

void owners_note_tree(Map *owners, const View *view, const Place *top)
{
    if (top->info.st_uid != geteuid())
        owners_note(owners, top->path, top->info.st_uid);
    AUTO_CLOSE int directory = view_open(view, top->path, O_PATH | O_DIRECTORY);
    if (directory >= 0)
        walk_tree(directory, ".",
                  &(TreeVisitor){.enter = visit, .context = &(Tree){owners, top->path}});
}

void owners_correct(const Map *owners, Place *place)
{
    if (place->presence == PLACE_OCCUPIED && place->path &&
        map_contains(owners, text_key(place->path)))
        place->info.st_uid = (uid_t)(uintptr_t)map_get(owners, text_key(place->path));
}

/* Adds to `arrivals` what is at or below `from`, under the names that it gets at `to`. */
static void carry(Map *owners, const Effect *from, const char *to, Map *arrivals)
{
    AUTO_LIST StringList paths = {0};
    if (map_contains(owners, text_key(from->place.path)))
        list_add(&paths, from->place.path);
    for (const MapEntry *entry = effect_moves_tree(from) ? map_first(owners) : NULL; entry;
         entry = map_next(entry))
        if (path_strictly_below(map_key_text(entry), from->place.path))
            list_add(&paths, map_key_text(entry));
    for (size_t i = 0; i < paths.count; i++) {
        const Key old = text_key(paths.items[i]);
        AUTO_FREE char *path = path_join(to, path_below(paths.items[i], from->place.path));
        map_put(arrivals, text_key(path),
                from->op == OP_LINK_FROM ? map_get(owners, old) : map_remove(owners, old));
    }
}

void owners_follow(Map *owners, const Call *call)
{
    const Effect *const effects = call->effects;
    if (!effects[0].place.path || !effects[call->effect_count - 1].place.path)
        return;
    if (effects[0].op == OP_DELETE || effects[0].op == OP_RMDIR)
        map_remove(owners, text_key(effects[0].place.path));
    if (!op_starts_pair(effects[0].op))
        return;
    Map arrivals = {0};
    for (size_t i = 0; i <= effects[0].exchanges; i++)
        carry(owners, &effects[i], effects[1 - i].place.path, &arrivals);
    map_remove(owners, text_key(effects[1].place.path));
    for (const MapEntry *entry = map_first(&arrivals); entry; entry = map_next(entry))
        map_put(owners, text_key(map_key_text(entry)), map_value(entry));
    map_free(&arrivals, NULL);
}
