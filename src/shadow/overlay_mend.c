#include "shadow/overlay_mend.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "history/links.h"
#include "shadow/move.h"
#include "shadow/stand_in.h"

#include <sys/mount.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The first name is the file; the rest are to be names of it again. */
static int rejoin(const void *argument)
{
    const StringList *const names = argument;
    for (size_t i = 1; i < names->count; i++)
        if (unlink(names->items[i]) < 0 || link(names->items[0], names->items[i]) < 0)
            return or_errno(-1);
    return 0;
}

static bool is_copied_up(const Overlay *overlay, const char *path)
{
    const Layer *const layer = overlay_layer_of(overlay, path);
    if (!layer)
        return true;
    AUTO_FREE char *upper =
        format_text("%s/upper/%s", layer->number, path_below(path, layer->point));
    struct stat info;
    return fstatat(overlay->layers, upper, &info, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Without an index, copying up one name of a file parts it from its other names. */
static const char *keep_links_joined(Overlay *overlay, const Effect *effect)
{
    const Place *const place = &effect->place;
    const bool copies_up = effect->op != OP_DELETE && effect->op != OP_READ &&
                           (effect->op != OP_RENAME_TO || effect->exchanges);
    if (!copies_up || !place_is(place, S_IFREG) || place->info.st_nlink < 2 ||
        is_copied_up(overlay, place->path) ||
        map_put(&overlay->rejoined, text_key(place->path), overlay))
        return NULL;
    AUTO_LIST StringList names = {0};
    list_add(&names, place->path);
    const int missing = find_other_names(overlay->shadow.view, place->path, &place->info, &names);
    const bool is_joined = overlay_run_inside(overlay, rejoin, &names) == 0;
    /* A rename changes no content, so a name that is far away is none the worse for it. */
    const bool matters = effect->op != OP_RENAME_FROM && effect->op != OP_LINK_FROM;
    return matters && (missing != 0 || !is_joined)
               ? "it has other hard links, which do not see the change"
               : NULL;
}

const char *overlay_prepare(Shadow *shadow, const Call *call)
{
    Overlay *const overlay = (Overlay *)shadow;
    const char *difference = NULL;
    for (size_t i = 0; overlay->user_namespace >= 0 && !difference && i < call->effect_count; i++)
        if (call->effects[i].kind == TARGET_FILE)
            difference = keep_links_joined(overlay, &call->effects[i]);
    return difference;
}

/* A remount drops the cached lookups that do not know of a new stand-in. */
static int forget_lookups(const void *point)
{
    struct statvfs info;
    if (statvfs(point, &info) < 0)
        return or_errno(-1);
    return or_errno(mount(NULL, point, NULL,
                          MS_REMOUNT | (info.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC)), NULL));
}

static bool add_stand_ins(const Overlay *overlay, Call *call)
{
    bool has_added = false;
    for (size_t i = 0; i < call->effect_count; i++)
        close_descriptor(&call->effects[i].place.directory); /* it pins the old lookups */
    for (size_t i = 0; i < call->effect_count; i++) {
        const char *const path = call->effects[i].place.path;
        if (path && stand_in_make(overlay, path))
            has_added = overlay_run_inside(overlay, forget_lookups,
                                           overlay_layer_of(overlay, path)->point) == 0;
    }
    return has_added;
}

static Aftermath mend_cross_device(const Overlay *overlay, const Call *call)
{
    const Effect *const from = &call->effects[0];
    const int refusal = call_forecast(call);
    if (refusal)
        return (Aftermath){.result = -refusal};
    if (from->op == OP_LINK_FROM)
        return (Aftermath){
            .result = -EXDEV,
            .difference =
                "a hard link between two of its mounts failed, which are one on the host"};
    const Move move = {from->place.path, call->effects[1].place.path, from->exchanges};
    const int result =
        same_text(move.from, move.to) ? 0 : overlay_run_inside(overlay, move_by_hand, &move);
    return (Aftermath){
        .result = result,
        .has_moved_by_copy = result == 0,
        .difference = result < 0 ? "a rename that had to be done by hand failed midway" : NULL};
}

Aftermath overlay_mend(Shadow *shadow, Call *call, long result)
{
    const Overlay *const overlay = (const Overlay *)shadow;
    const Op op = call->effects[0].op;
    if (result == -EXDEV && (op == OP_RENAME_FROM || op == OP_LINK_FROM))
        return mend_cross_device(overlay, call);
    if (result == -ENOSPC || result == -EDQUOT)
        return (Aftermath){.result = result,
                           .difference = "the disk that holds the shadow is full"};
    if (overlay->user_namespace < 0)
        return (Aftermath){.result = result};
    if (result == -EOVERFLOW && add_stand_ins(overlay, call))
        return (Aftermath){.is_to_repeat = true};
    if (result == -EOVERFLOW)
        return (Aftermath){
            .result = result,
            .difference = "it, or a directory above it, is in use and has another owner or group"};
    /* Every other id is invalid in the namespace, where on the host it is merely not ours to give.
     */
    return (Aftermath){.result = result == -EINVAL && op == OP_CHOWN ? -EPERM : result};
}
