#include "fs/links.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/reach.h"

#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    MOST_ENTRIES = 50000
};

typedef struct {
    const View *view;
    const char *path;
    const struct stat *info;
    StringList *found;
    StringList queue; /* directories, in order of their distance from the path */
    size_t entries_left;
    int missing;
    bool opens_closed_directories;
} LinkSearch;

static bool is_over(const LinkSearch *search)
{
    return search->missing <= 0 || search->entries_left == 0;
}

static void consider(LinkSearch *search, int directory, const char *parent, const char *name)
{
    struct statx info;
    search->entries_left--;
    if (statx(directory, name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC,
              STATX_TYPE | STATX_INO, &info) < 0 ||
        (info.stx_attributes & STATX_ATTR_MOUNT_ROOT))
        return;
    AUTO_FREE char *path = path_join(parent, name);
    if (S_ISDIR(info.stx_mode)) {
        /* The search came up through the path's own ancestors. */
        if (!path_strictly_below(search->path, path))
            list_add_owned(&search->queue, take_text(&path));
    } else if (info.stx_ino == search->info->st_ino &&
               makedev(info.stx_dev_major, info.stx_dev_minor) == search->info->st_dev &&
               !same_text(path, search->path)) {
        list_add_owned(search->found, take_text(&path));
        search->missing--;
    }
}

static bool is_own(int directory)
{
    struct stat info;
    return fstat(directory, &info) == 0 && info.st_uid == geteuid();
}

static void search_directory(LinkSearch *search, const char *path)
{
    AUTO_CLOSE int directory =
        (search->opens_closed_directories ? reach_path : reach_path_untouched)(search->view, path);
    if (search->opens_closed_directories && !is_own(directory))
        return;
    AUTO_TEMPORARY_MODE TemporaryMode temporary =
        search->opens_closed_directories ? temporary_mode_add(directory, S_IRUSR | S_IXUSR)
                                         : NO_TEMPORARY_MODE;
    AUTO_LIST StringList names = {0};
    if (directory >= 0)
        list_directory_at(directory, ".", &names);
    for (size_t i = 0; i < names.count && !is_over(search); i++)
        consider(search, directory, path, names.items[i]);
    if (path_strictly_below(search->path, path) && !same_text(path, "/") &&
        !is_mount_root(directory, ""))
        list_add_owned(&search->queue, path_parent(path));
}

static int search_outward(LinkSearch search)
{
    if (S_ISDIR(search.info->st_mode) || search.info->st_nlink < 2)
        return 0;
    /* A file's names are all in the tree that really holds it. */
    const View tree = {.root = view_root_of(search.view, search.path)};
    search.opens_closed_directories &= tree.root == search.view->root;
    search.view = &tree;
    search.entries_left = MOST_ENTRIES;
    search.missing = (int)search.info->st_nlink - 1;
    list_add_owned(&search.queue, path_parent(search.path));
    for (size_t i = 0; i < search.queue.count && !is_over(&search); i++)
        search_directory(&search, search.queue.items[i]);
    list_free(&search.queue);
    return search.missing;
}

int find_other_names(const View *view, const char *path, const struct stat *info, StringList *paths)
{
    return search_outward((LinkSearch){.view = view, .path = path, .info = info, .found = paths});
}

int find_names_in_own_tree(const View *view, const char *path, const struct stat *info,
                           StringList *paths)
{
    return search_outward((LinkSearch){.view = view,
                                       .path = path,
                                       .info = info,
                                       .found = paths,
                                       .opens_closed_directories = true});
}
