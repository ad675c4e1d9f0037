#include "shadow/overlay/outputs.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"

#include <sys/mount.h>
#include <sys/sysmacros.h>

struct Output {
    char *path; /* NULL once it has been withdrawn */
    uint64_t mount_id;
    int held; /* to the end, or a mount that the run makes could get the same id */
};

void outputs_find(Overlay *overlay, const StringList *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_CLOSE int held = view_open(&overlay->shadow.view, paths->items[i], O_PATH);
        struct statx x;
        if (statx(held, "", AT_EMPTY_PATH, STATX_MNT_ID, &x) < 0 ||
            !(x.stx_attributes & STATX_ATTR_MOUNT_ROOT))
            continue;
        const struct Output output = {copy_text(paths->items[i]), x.stx_mnt_id,
                                      take_descriptor(&held)};
        APPEND(overlay->outputs, overlay->output_count, output);
    }
}

static int unmount(const void *path)
{
    return or_errno(umount2(path, MNT_DETACH | UMOUNT_NOFOLLOW));
}

static void look_again(Place *place)
{
    struct statx x;
    if (statx(place->directory, place->name, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_MNT_ID, &x) < 0)
        return;
    place->info.st_dev = makedev(x.stx_dev_major, x.stx_dev_minor);
    place->info.st_ino = x.stx_ino;
    place->mount_id = x.stx_mnt_id;
    place->is_mount_root = x.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

void outputs_withdraw(Shadow *shadow, Effect *effect)
{
    const Overlay *const overlay = (const Overlay *)shadow;
    Place *const place = &effect->place;
    for (size_t i = 0; place->presence == PLACE_OCCUPIED && i < overlay->output_count; i++) {
        struct Output *const output = &overlay->outputs[i];
        /* A descriptor would go on leading to the host's file. */
        const bool is_named = place->mount_id == output->mount_id && *place->name;
        if (output->path &&
            (is_named || (effect_moves_tree(effect) && path_below(output->path, place->path))) &&
            overlay_run_inside(overlay, unmount, output->path) == 0)
            replace_text(&output->path, NULL);
        if (is_named)
            look_again(place);
    }
}

void outputs_free(Overlay *overlay)
{
    for (size_t i = 0; i < overlay->output_count; i++) {
        free(overlay->outputs[i].path);
        close_descriptor(&overlay->outputs[i].held);
    }
    free(overlay->outputs);
}
