#include "fs/aliases.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/reach.h"

#include <sys/param.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define MOST_SEARCH_TIME (10 * SECOND)

enum {
    MOST_ENTRIES = 50000, /* less those that are noted */
    MOST_NOTED_FILES = 500000,
    MOST_NOTED_NAMES = 100, /* of one file */
};

typedef struct {
    StringList names;
    size_t link_count; /* when a search came by */
    bool search_has_failed;
} File;

typedef struct {
    const View *view;
    const char *path;
    const struct stat *info;
    StringList *found;
    StringList queue; /* directories, in order of their distance from the path */
    size_t entries_left;
    int missing;
    /* The user's own, for a moment. It then goes only as far up as they are the user's own. */
    bool opens_closed_directories;
    Aliases *aliases; /* if set, it is told of every file with several names */
    size_t reach;
    struct {
        File **items;
        size_t count;
    } near; /* those that were met so early that a search of their own adds little */
} LinkSearch;

static File *note_name(Aliases *aliases, const char *path, const struct stat *info)
{
    File *file = map_get(&aliases->files, INODE_KEY(info));
    if (!file) {
        file = NEW(File);
        map_put(&aliases->files, INODE_KEY(info), file);
    }
    if (!list_contains(&file->names, path))
        list_add(&file->names, path);
    return file;
}

static void note_in_passing(LinkSearch *search, const char *path, const struct stat *info)
{
    if (!search->aliases || info->st_nlink < 2 || info->st_nlink > MOST_NOTED_NAMES ||
        map_count(&search->aliases->files) >= MOST_NOTED_FILES)
        return;
    File *const file = note_name(search->aliases, path, info);
    file->link_count = info->st_nlink;
    if (++search->entries_left > MOST_ENTRIES / 2)
        APPEND(search->near.items, search->near.count, file);
}

/* Each search goes twice as far as the last, so that all of them together cost about one. */
static bool is_over(const LinkSearch *search)
{
    const size_t least_reach = search->aliases ? 2 * search->aliases->last_reach : 0;
    return (search->missing <= 0 && search->reach >= least_reach) || search->entries_left == 0;
}

static void consider(LinkSearch *search, int directory, const char *parent, const char *name)
{
    struct statx info;
    search->entries_left--;
    search->reach++;
    if (statx(directory, name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC,
              STATX_TYPE | STATX_INO | STATX_NLINK, &info) < 0 ||
        (info.stx_attributes & STATX_ATTR_MOUNT_ROOT))
        return;
    AUTO_FREE char *path = path_join(parent, name);
    if (S_ISDIR(info.stx_mode)) {
        /* The search came up through the path's own ancestors. */
        if (!path_strictly_below(search->path, path))
            list_add_owned(&search->queue, take_text(&path));
        return;
    }
    const struct stat file = {.st_dev = makedev(info.stx_dev_major, info.stx_dev_minor),
                              .st_ino = info.stx_ino,
                              .st_nlink = info.stx_nlink};
    note_in_passing(search, path, &file);
    if (same_inode(&file, search->info) && !same_text(path, search->path)) {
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
    for (size_t i = 0; search.missing > 0 && i < search.near.count; i++)
        search.near.items[i]->search_has_failed =
            search.near.items[i]->names.count < search.near.items[i]->link_count;
    free(search.near.items);
    if (search.aliases)
        search.aliases->last_reach = MIN(search.reach, MOST_NOTED_FILES);
    return search.missing;
}

int find_other_names(const View *view, const char *path, const struct stat *info, StringList *paths)
{
    return search_outward((LinkSearch){.view = view, .path = path, .info = info, .found = paths});
}

void aliases_note(Aliases *aliases, const char *path, const struct stat *info)
{
    note_name(aliases, path, info);
}

static bool leads_to(const View *view, const char *path, const struct stat *info)
{
    struct stat found;
    return reach_stat(view, path, &found) && same_inode(&found, info);
}

void aliases_list(const Aliases *aliases, const View *view, const char *path,
                  const struct stat *info, StringList *paths)
{
    const File *const file = map_get(&aliases->files, INODE_KEY(info));
    for (size_t i = 0; file && i < file->names.count; i++)
        if (!same_text(file->names.items[i], path) && leads_to(view, file->names.items[i], info))
            list_add(paths, file->names.items[i]);
}

int aliases_search(Aliases *aliases, const View *view, const char *path, const struct stat *info)
{
    AUTO_LIST StringList names = {0};
    File *const file = note_name(aliases, path, info);
    aliases_list(aliases, view, path, info, &names);
    int missing = (int)info->st_nlink - 1 - (int)names.count;
    if (missing <= 0 || file->search_has_failed || aliases->time_spent > MOST_SEARCH_TIME)
        return missing > 0 ? missing : 0;

    const Nanoseconds began = clock_now();
    list_free(&names);
    missing = search_outward((LinkSearch){view, path, info, &names, .aliases = aliases});
    if (missing > 0 && aliases->opens_closed_directories && geteuid() != 0) {
        AUTO_LIST StringList own = {0};
        search_outward((LinkSearch){view, path, info, &own, .opens_closed_directories = true,
                                    .aliases = aliases});
        for (size_t i = 0; i < own.count; i++)
            missing -= !list_contains(&names, own.items[i]);
        list_add_all(&names, &own);
    }
    aliases->time_spent += clock_now() - began;
    file->search_has_failed = missing > 0;
    for (size_t i = 0; i < names.count; i++)
        aliases_note(aliases, names.items[i], info);
    return missing > 0 ? missing : 0;
}

static void free_file(void *file)
{
    list_free(&((File *)file)->names);
    free(file);
}

void aliases_free(Aliases *aliases)
{
    map_free(&aliases->files, free_file);
}
