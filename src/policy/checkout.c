#include "policy/checkout.h"

#include "base/pathname.h"
#include "base/program.h"
#include "base/text.h"

/* A repository's own settings can name a monitor for git to run. */
#define LIST_FILES "git", "-c", "core.fsmonitor=false", "ls-files", "-z"

static void list_files(const char *const *argv, const char *root, StringList *paths)
{
    AUTO_BUFFER Buffer names = {0};
    if (capture_output(argv, root, false, &names) != 0)
        return;
    for (size_t at = 0; at < names.length; at += strlen(names.data + at) + 1)
        list_add_owned(paths, format_text("%s/%s", root[1] ? root : "", names.data + at));
}

void checkout_read_tracked(Checkout *checkout, const char *root)
{
    AUTO_LIST StringList files = {0};
    list_files((const char *[]){LIST_FILES, "--recurse-submodules", NULL}, root, &files);
    for (size_t i = 0; i < files.count; i++) {
        map_put(&checkout->tracked, text_key(files.items[i]), NULL);
        while (path_climb(files.items[i]) &&
               !map_put(&checkout->tracked, text_key(files.items[i]), checkout))
            continue;
    }
}

void checkout_list_untracked(const char *root, StringList *paths)
{
    list_files((const char *[]){LIST_FILES, "--others", "--directory", NULL}, root, paths);
    for (size_t i = 0; i < paths->count; i++)
        if (ends_with(paths->items[i], "/"))
            paths->items[i][strlen(paths->items[i]) - 1] = '\0';
}

bool checkout_tracks_file(const Checkout *checkout, const char *path)
{
    return map_contains(&checkout->tracked, text_key(path)) &&
           !map_get(&checkout->tracked, text_key(path));
}

void checkout_read(Checkout *checkout, const char *root)
{
    checkout_read_tracked(checkout, root);
    AUTO_LIST StringList ignored = {0};
    list_files((const char *[]){LIST_FILES, "--others", "--ignored", "--exclude-standard",
                                "--directory", NULL},
               root, &ignored);
    for (size_t i = 0; i < ignored.count; i++)
        if (ends_with(ignored.items[i], "/"))
            map_put(&checkout->ignored, (Key){ignored.items[i], strlen(ignored.items[i]) - 1},
                    checkout);
    /* git also lists a directory that merely has only ignored things in it, and then those too. */
    for (size_t i = 0; i < ignored.count; i++) {
        char *const path = ignored.items[i];
        if (ends_with(path, "/"))
            path[strlen(path) - 1] = '\0';
        while (path_climb(path))
            map_remove(&checkout->ignored, text_key(path));
    }
}

char *checkout_ignored_top(const Checkout *checkout, const char *path)
{
    AUTO_FREE char *top = copy_text(path);
    while (!map_contains(&checkout->ignored, text_key(top)))
        if (!path_climb(top))
            return NULL;
    return take_text(&top);
}

void checkout_free(Checkout *checkout)
{
    map_free(&checkout->tracked, NULL);
    map_free(&checkout->ignored, NULL);
}
