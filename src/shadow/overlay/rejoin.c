#include "shadow/overlay/rejoin.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/tree.h"
#include "fs/links.h"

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

/* Returns false if some name is left behind. */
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

const char *rejoin_before(Overlay *overlay, const Effect *effect)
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

void rejoin_file(Shadow *shadow, const char *path, const struct stat *info)
{
    Overlay *const overlay = (Overlay *)shadow;
    if (overlay->user_namespace >= 0)
        rejoin(overlay, path, info);
}

static int visit(const TreeEntry *entry, void *context)
{
    const Tree *const tree = context;
    if (is_mount_root(entry->directory, entry->name))
        return WALK_SKIP;
    AUTO_FREE char *path = path_join(tree->top, entry->path);
    rejoin_if_cheap(tree->overlay, path, &entry->info);
    return is_closed_directory(entry) ? WALK_SKIP : WALK_CONTINUE;
}

void rejoin_below(Overlay *overlay, const char *directory)
{
    AUTO_CLOSE int top = view_open(&overlay->shadow.view, directory, O_PATH | O_DIRECTORY);
    if (top >= 0 && overlay->user_namespace >= 0)
        walk_tree(top, ".", &(TreeVisitor){.enter = visit, .context = &(Tree){overlay, directory}});
}

/*
 * A file that was copied up stays cached under its old inode, and a name that is looked up later
 * gets a second one, with a mode of its own. Looked up afresh, all names share one.
 */
void rejoin_after_link(const Overlay *overlay, const Place *source)
{
    struct stat upper;
    if (source->path && overlay_stat_upper(overlay, source->path, &upper) &&
        upper.st_ino != source->info.st_ino)
        overlay_forget_lookups(overlay, source->path);
}
