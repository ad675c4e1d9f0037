#include "shadow/overlay/stand_in.h"

#include "base/copy.h"
#include "base/file.h"
#include "base/pathname.h"
#include "shadow/owners.h"

#include <unistd.h>

/* Cuts the path back to the deepest file on it, below `top`, that is not wholly ours. */
static bool climb_to_foreign(char *path, const char *top)
{
    for (struct stat info; path_strictly_below(path, top); path_climb(path))
        if (lstat(path, &info) == 0 && (!is_our_file(path, &info) || info.st_gid != getegid()))
            return true;
    return false;
}

/* The parent may stand in for a directory that we may not write to. */
static bool make_in(Overlay *overlay, int parent, const char *name, const char *real)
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

bool stand_in_make(Overlay *overlay, const char *path)
{
    const Layer *const layer = overlay_layer_of(overlay, path);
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
        has_made = make_in(overlay, parent, names.items[i], real) || has_made;
        const int child =
            openat(parent, names.items[i], O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        close_descriptor(&parent);
        parent = child;
    }
    return has_made;
}

void stand_in_make_early(Overlay *overlay, const StringList *vital)
{
    static const char *const shared_temp[] = {"/tmp", "/var/tmp", "/run/lock"};
    for (size_t i = 0; i < vital->count; i++)
        stand_in_make(overlay, vital->items[i]);
    for (size_t i = 0; i < COUNT_OF(shared_temp); i++)
        stand_in_make(overlay, shared_temp[i]);
}
