#include "fs/aliases.h"

#include "base/file.h"
#include "base/text.h"
#include "fs/links.h"
#include "fs/reach.h"

#include <unistd.h>

#define MOST_SEARCH_TIME (10 * SECOND)

typedef struct {
    StringList names;
    bool search_has_failed;
} File;

void aliases_note(Aliases *aliases, const char *path, const struct stat *info)
{
    File *file = map_get(&aliases->files, INODE_KEY(info));
    if (!file) {
        file = NEW(File);
        map_put(&aliases->files, INODE_KEY(info), file);
    }
    if (!list_contains(&file->names, path))
        list_add(&file->names, path);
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
    aliases_note(aliases, path, info);
    aliases_list(aliases, view, path, info, &names);
    File *const file = map_get(&aliases->files, INODE_KEY(info));
    int missing = (int)info->st_nlink - 1 - (int)names.count;
    if (missing <= 0 || file->search_has_failed || aliases->time_spent > MOST_SEARCH_TIME)
        return missing > 0 ? missing : 0;

    const Nanoseconds began = clock_now();
    list_free(&names);
    missing = find_other_names(view, path, info, &names);
    if (missing > 0 && aliases->opens_closed_directories && geteuid() != 0) {
        AUTO_LIST StringList own = {0};
        find_names_in_own_tree(view, path, info, &own);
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
