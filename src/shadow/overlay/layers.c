#include "shadow/overlay/layers.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/program.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

const Layer *overlay_layer_of(const Overlay *overlay, const char *path)
{
    const Layer *deepest = NULL;
    for (size_t i = 0; i < overlay->layer_count; i++) {
        const Layer *const layer = &overlay->layer_list[i];
        if (path_below(path, layer->point) &&
            (!deepest || path_below(layer->point, deepest->point)))
            deepest = layer;
    }
    return deepest;
}

bool overlay_stat_upper(const Overlay *overlay, const char *path, struct stat *ret_info)
{
    const Layer *const layer = overlay_layer_of(overlay, path);
    if (!layer)
        return false;
    AUTO_FREE char *upper =
        format_text("%s/upper/%s", layer->number, path_below(path, layer->point));
    return fstatat(overlay->layers, upper, ret_info, AT_SYMLINK_NOFOLLOW) == 0;
}

int overlay_join(const Overlay *overlay)
{
    if (overlay->user_namespace >= 0 && setns(overlay->user_namespace, CLONE_NEWUSER) < 0)
        return or_errno(-1);
    return or_errno(setns(overlay->mount_namespace, CLONE_NEWNS));
}

typedef struct {
    const Overlay *overlay;
    int (*job)(const void *argument);
    const void *argument;
} InsideJob;

static int join_and_work(const void *argument)
{
    const InsideJob *const inside = argument;
    const int result = overlay_join(inside->overlay);
    return result < 0 ? result : inside->job(inside->argument);
}

int overlay_run_inside(const Overlay *overlay, int (*job)(const void *argument),
                       const void *argument)
{
    return run_in_child(join_and_work, &(InsideJob){overlay, job, argument});
}

static int remount(const void *point)
{
    struct statvfs info;
    if (statvfs(point, &info) < 0)
        return or_errno(-1);
    return or_errno(mount(NULL, point, NULL,
                          MS_REMOUNT | (info.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC)), NULL));
}

bool overlay_forget_lookups(const Overlay *overlay, const char *path)
{
    const Layer *const layer = overlay_layer_of(overlay, path);
    return layer && overlay_run_inside(overlay, remount, layer->point) == 0;
}
