#include "shadow/overlay/repair.h"

#include "base/copy.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"
#include "fs/aliases.h"
#include "shadow/owners.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* Limits for calls that change only a name, such as the many that remove a package cache. */
enum {
    LARGEST_FILE = 1024 * 1024,
    MOST_FRUITLESS_SEARCHES = 3,
};

typedef struct {
    Overlay *overlay;
    const char *top;
} Tree;

/* The first name is the file; the rest are to be names of it again. */
static int relink(const void *argument)
{
    const StringList *const names = argument;
    for (size_t i = 1; i < names->count; i++)
        if (unlink(names->items[i]) < 0 || link(names->items[0], names->items[i]) < 0)
            return or_errno(-1);
    return 0;
}

/*
 * In a user namespace overlayfs has no index, so copying up one name of a file parts it from its
 * other names, and removing one leaves their count as it was. This links them again beforehand,
 * and returns false if some name is left behind.
 */
static bool rejoin(Overlay *overlay, const char *path, const struct stat *info)
{
    if (!S_ISREG(info->st_mode) || info->st_nlink < 2 ||
        overlay_stat_upper(overlay, path, &(struct stat){0}) ||
        map_contains(&overlay->rejoined, text_key(path)))
        return true;
    AUTO_LIST StringList names = {0};
    list_add(&names, path);
    const int missing = find_other_names(&overlay->shadow.view, path, info, &names);
    overlay->fruitless_searches += missing != 0;
    for (size_t i = 0; i < names.count; i++)
        map_put(&overlay->rejoined, text_key(names.items[i]), NULL);
    if (names.count == 1)
        return false;
    const bool is_linked = overlay_run_inside(overlay, relink, &names) == 0;
    overlay_forget_lookups(overlay, path); /* as after any link */
    return is_linked && missing == 0;
}

static void rejoin_if_cheap(Overlay *overlay, const char *path, const struct stat *info)
{
    if (info->st_size <= LARGEST_FILE && overlay->fruitless_searches < MOST_FRUITLESS_SEARCHES)
        rejoin(overlay, path, info);
}

/* Returns how the shadow will differ from a real disk, or NULL. */
static const char *rejoin_before(Overlay *overlay, const Effect *effect)
{
    const Place *const place = &effect->place;
    if (!place_is(place, S_IFREG) || effect->op == OP_READ)
        return NULL;
    if (effect->op == OP_DELETE || (effect->op == OP_RENAME_TO && !effect->exchanges)) {
        rejoin_if_cheap(overlay, place->path, &place->info);
        return NULL;
    }
    /* A rename changes no content, so a name that is far away is none the worse for it. */
    const bool matters =
        effect->op != OP_RENAME_FROM && effect->op != OP_RENAME_TO && effect->op != OP_LINK_FROM;
    return !rejoin(overlay, place->path, &place->info) && matters ? split_links : NULL;
}

void overlay_prepare_file(Shadow *shadow, const char *path, const struct stat *info)
{
    Overlay *const overlay = (Overlay *)shadow;
    if (overlay->user_namespace < 0)
        return;
    if (overlay_make_stand_ins(overlay, path))
        overlay_forget_lookups(overlay, path);
    rejoin(overlay, path, info);
}

static int rejoin_entry(const TreeEntry *entry, void *context)
{
    const Tree *const tree = context;
    if (is_mount_root(entry->directory, entry->name))
        return WALK_SKIP;
    AUTO_FREE char *path = path_join(tree->top, entry->path);
    rejoin_if_cheap(tree->overlay, path, &entry->info);
    return is_closed_directory(entry) ? WALK_SKIP : WALK_CONTINUE;
}

/* For a directory that is about to be moved file by file. */
static void rejoin_below(Overlay *overlay, const char *directory)
{
    AUTO_CLOSE int top = view_open(&overlay->shadow.view, directory, O_PATH | O_DIRECTORY);
    if (top >= 0 && overlay->user_namespace >= 0)
        walk_tree(top, ".",
                  &(TreeVisitor){.enter = rejoin_entry, .context = &(Tree){overlay, directory}});
}

/*
 * For a file that has just got another name. `source` is as it was before the call.
 * A file that was copied up stays cached under its old inode, and a name that is looked up later
 * gets a second one, with a mode of its own. Looked up afresh, all names share one.
 */
static void rejoin_after_link(const Overlay *overlay, const Place *source)
{
    struct stat upper;
    if (source->path && overlay_stat_upper(overlay, source->path, &upper) &&
        upper.st_ino != source->info.st_ino)
        overlay_forget_lookups(overlay, source->path);
}

static bool needs_contents(const Effect *effect)
{
    const Place *const place = &effect->place;
    if (effect->kind != TARGET_FILE || effect->owner == OWNER_RUN || !place_is(place, S_IFREG) ||
        place->info.st_size == 0)
        return false;
    /* To count one name less, overlayfs copies the file into its index. */
    if (effect->op == OP_DELETE || (effect->op == OP_RENAME_TO && !effect->exchanges))
        return place->info.st_nlink > 1;
    return effect->op != OP_READ && !effect_adds_name(effect) &&
           !(effect->op == OP_WRITE && effect->truncates);
}

static bool may_exceed_limit(const Call *call, off_t size)
{
    struct rlimit limit;
    return prlimit(call->tracee.pid, RLIMIT_FSIZE, NULL, &limit) < 0 ||
           limit.rlim_cur < (rlim_t)size;
}

/* Any change will do, even one to the time that it has already. */
static int copy_up(const Place *place)
{
    const int flags = AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW;
    struct stat info;
    if (fstatat(place->directory, place->name, &info, flags) < 0)
        return or_errno(-1);
    const struct timespec times[] = {info.st_atim, {.tv_nsec = UTIME_OMIT}};
    return or_errno(utimensat(place->directory, place->name, times, flags));
}

/*
 * Overlayfs copies a file up in the process that changes it, and so under that one's file size
 * limit. A call that writes nothing would get SIGXFSZ, and fail or be restarted for ever. So we
 * copy up what the call is about to and the caller's limit does not let it.
 */
static Admission copy_up_past_limit(const Overlay *overlay, const Call *call)
{
    for (size_t i = 0; i < call->effect_count; i++) {
        const Place *const place = &call->effects[i].place;
        if (!needs_contents(&call->effects[i]) || !may_exceed_limit(call, place->info.st_size) ||
            overlay_stat_upper(overlay, place->path, &(struct stat){0}) ||
            call_predicted_error(call))
            continue;
        /* Any other error the call meets too, before it copies anything. */
        const int result = copy_up(place);
        if (result == -EFBIG)
            return (Admission){EFBIG, "its copy would exceed unscathed's own file size limit"};
        if (is_full(result))
            return (Admission){-result, full_disk};
    }
    return (Admission){0};
}

Admission overlay_prepare(Shadow *shadow, const Call *call)
{
    Overlay *const overlay = (Overlay *)shadow;
    const char *difference = NULL;
    for (size_t i = 0; overlay->user_namespace >= 0 && !difference && i < call->effect_count; i++)
        if (call->effects[i].kind == TARGET_FILE)
            difference = rejoin_before(overlay, &call->effects[i]);
    const Admission copy = copy_up_past_limit(overlay, call);
    return copy.refusal ? copy : (Admission){.difference = difference};
}

static bool add_stand_ins(Overlay *overlay, Call *call)
{
    bool has_added = false;
    for (size_t i = 0; i < call->effect_count; i++)
        close_descriptor(&call->effects[i].place.directory); /* it pins the old lookups */
    for (size_t i = 0; i < call->effect_count; i++) {
        const char *const path = call->effects[i].place.path;
        if (path && overlay_make_stand_ins(overlay, path))
            has_added = overlay_forget_lookups(overlay, path);
    }
    return has_added;
}

/* A rename done by hand, for where overlayfs says EXDEV and a real disk would not. */
typedef struct {
    const char *from;
    const char *to;
    bool exchanges;
} Move;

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

/* `move` is a Move that the kernel would accept. Returns a negative errno, -EBUSY at a mount. */
static int move_by_hand(const void *move)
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

static const char in_the_way[] = "a mount point of the shadow's is in the way";

/* Whether the host has no reason to say EBUSY. */
static bool is_busy_only_here(const Call *call)
{
    for (size_t i = 0; i < call->effect_count; i++)
        if (call->effects[i].place.presence == PLACE_OCCUPIED &&
            call->effects[i].place.is_mount_root)
            return false;
    return call_predicted_error(call) == 0;
}

static ShadowedResult mend_cross_device(Overlay *overlay, const Call *call)
{
    const Effect *const from = &call->effects[0];
    const int refusal = call_predicted_error(call);
    if (refusal)
        return (ShadowedResult){.result = -refusal};
    if (from->op == OP_LINK_FROM)
        return (ShadowedResult){
            .result = -EXDEV,
            .difference =
                "a hard link between two of its mounts failed, which are one on the host"};
    const Move move = {from->place.path, call->effects[1].place.path, from->exchanges};
    rejoin_below(overlay, move.from);
    if (move.exchanges)
        rejoin_below(overlay, move.to);
    for (size_t i = 0; overlay->user_namespace >= 0 && i <= move.exchanges; i++)
        owners_note_tree(&overlay->owners, &overlay->shadow.view, &call->effects[i].place);
    const int result =
        same_text(move.from, move.to) ? 0 : overlay_run_inside(overlay, move_by_hand, &move);
    if (result == -EBUSY)
        return (ShadowedResult){.result = result, .difference = in_the_way};
    return (ShadowedResult){
        .result = result,
        .has_moved_by_copy = result == 0,
        .difference = result < 0 ? "a rename that had to be done by hand failed midway" : NULL};
}

static ShadowedResult repair(Overlay *overlay, Call *call, long result)
{
    const Op op = call->effects[0].op;
    if (result == -EXDEV && op_starts_pair(op))
        return mend_cross_device(overlay, call);
    if (is_full(result))
        return (ShadowedResult){.result = result, .difference = full_disk};
    if (result == -EINVAL && call->mounts_overlay)
        return (ShadowedResult){.result = result,
                                .difference = "an overlay cannot keep its writes on another"};
    if (overlay->user_namespace < 0)
        return (ShadowedResult){.result = result};
    if (result == -EBUSY && is_busy_only_here(call))
        return (ShadowedResult){.result = result, .difference = in_the_way};
    if (result == 0 && op == OP_LINK_FROM)
        rejoin_after_link(overlay, &call->effects[0].place);
    if (result == -EOVERFLOW && add_stand_ins(overlay, call))
        return (ShadowedResult){.is_to_repeat = true};
    if (result == -EOVERFLOW)
        return (ShadowedResult){
            .result = result,
            .difference = "it, or a directory above it, is in use and has another owner or group"};
    /* Any other id is invalid in the namespace; on the host it is merely not ours to give. */
    return (ShadowedResult){.result = result == -EINVAL && op == OP_CHOWN ? -EPERM : result};
}

ShadowedResult overlay_repair(Shadow *shadow, Call *call, long result)
{
    Overlay *const overlay = (Overlay *)shadow;
    const ShadowedResult shadowed = repair(overlay, call, result);
    if (shadowed.result == 0 && !shadowed.is_to_repeat)
        owners_follow(&overlay->owners, call);
    return shadowed;
}
