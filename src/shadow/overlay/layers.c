#include "shadow/overlay/layers.h"

#include "base/copy.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/program.h"
#include "shadow/owners.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The layer that shows a path, or NULL. */
static const Layer *layer_of(const Overlay *overlay, const char *path)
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
    const Layer *const layer = layer_of(overlay, path);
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
    const Layer *const layer = layer_of(overlay, path);
    return layer && overlay_run_inside(overlay, remount, layer->point) == 0;
}

/* Cuts the path back to the deepest file on it, below `top`, that is not wholly ours. */
static bool climb_to_foreign(char *path, const char *top)
{
    for (struct stat info; path_strictly_below(path, top); path_climb(path))
        if (lstat(path, &info) == 0 && (!is_our_file(path, &info) || info.st_gid != getegid()))
            return true;
    return false;
}

/* The parent may stand in for a directory that we may not write to. */
static bool make_stand_in(Overlay *overlay, int parent, const char *name, const char *real)
{
    struct stat info;
    struct stat container;
    if (fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW) == 0 || lstat(real, &info) < 0 ||
        fstat(parent, &container) < 0)
        return false;
    info.st_mode = mode_for_copy(real, &info);
    chmod(descriptor_path(parent).text, S_IRWXU);
    const bool is_made = copy_entry(AT_FDCWD, real, &info, parent, name) == 0 &&
                         copy_attributes(AT_FDCWD, real, &info, parent, name) == 0;
    utimensat(parent, ".", (struct timespec[]){container.st_atim, container.st_mtim}, 0);
    chmod(descriptor_path(parent).text, container.st_mode & ALLPERMS);
    if (is_made && info.st_uid != geteuid())
        owners_note(&overlay->owners, real, info.st_uid);
    return is_made;
}

bool overlay_make_stand_ins(Overlay *overlay, const char *path)
{
    const Layer *const layer = layer_of(overlay, path);
    AUTO_FREE char *foreign = copy_text(path);
    if (!layer || !climb_to_foreign(foreign, layer->point))
        return false;
    AUTO_LIST StringList names = {0};
    list_add_split(&names, path_below(foreign, layer->point), "/");
    AUTO_FREE char *real = copy_text(layer->point);
    AUTO_FREE char *upper = path_join(layer->number, "upper");
    AUTO_CLOSE int parent = openat(overlay->layers, upper, O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool has_made = false;
    for (size_t i = 0; parent >= 0 && i < names.count; i++) {
        replace_text(&real, path_join(real, names.items[i]));
        has_made = make_stand_in(overlay, parent, names.items[i], real) || has_made;
        const int child =
            openat(parent, names.items[i], O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        close_descriptor(&parent);
        parent = child;
    }
    return has_made;
}
