#include "shadow/overlay/copy_up.h"

#include "base/file.h"

#include <sys/resource.h>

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

Admission copy_up_past_limit(const Overlay *overlay, const Call *call)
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
