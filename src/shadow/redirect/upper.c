#include "shadow/redirect/upper.h"

#include "base/clone.h"
#include "base/copy.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/aliases.h"
#include "fs/reach.h"
#include "shadow/owners.h"

#include <limits.h>
#include <unistd.h>

typedef enum {
    NODE_NONE,        /* its parent decides */
    NODE_PLACEHOLDER, /* the host's file */
    NODE_PASSAGE,     /* the host's directory, which we have only to hold something further down */
    NODE_OURS,        /* a copy or a filled directory; below it, what has no node is ours too */
} NodeKind;

static NodeKind node_at(const Upper *upper, Key path)
{
    return (NodeKind)(uintptr_t)map_get(&upper->nodes, path);
}

static void set_node(Upper *upper, const char *path, NodeKind node)
{
    map_put(&upper->nodes, text_key(path), (void *)(uintptr_t)node);
}

bool upper_shows_host(const Upper *upper, const char *path)
{
    /* "/" always has a node. */
    for (size_t length = strlen(path);;) {
        const NodeKind node = node_at(upper, (Key){path, length ? length : 1});
        if (node != NODE_NONE)
            return node != NODE_OURS;
        length = (size_t)((const char *)memrchr(path, '/', length) - path);
    }
}

char *upper_path(const Upper *upper, const char *path)
{
    return path_join(upper->root, path + 1);
}

static char *locate(const View *view, const char *path)
{
    const Upper *const upper = view->context;
    AUTO_FREE char *copy = upper_path(upper, path);
    if (!upper_shows_host(upper, path) || path_below(path, upper->private_part))
        return take_text(&copy);
    /* The host's file is out of reach too, behind a directory that the run has closed. */
    struct stat info;
    return upper->has_new_directory_modes && lstat(copy, &info) < 0 && errno == EACCES
               ? take_text(&copy)
               : copy_text(path);
}

/* A link's target is limited too, so a longer one goes through the link before it. */
enum {
    LONGEST_STRETCH = PATH_MAX - 2 * NAME_MAX
};

char *upper_shortcut(Upper *upper, const char *path, size_t limit)
{
    char *result = copy_text(path);
    while (strlen(result) >= limit) {
        /* Never as far as the last name, which may be a link that is not to be followed. */
        size_t end = strlen(result);
        while (end > 0 && strchr("/.", result[end - 1]))
            end--;
        const char *const cut = memrchr(result, '/', end < LONGEST_STRETCH ? end : LONGEST_STRETCH);
        const Key stretch = {result, cut ? (size_t)(cut - result) : 0};
        const char *link = map_get(&upper->shortcuts, stretch);
        if (!link) {
            AUTO_FREE char *target = copy_prefix(result, stretch.size);
            AUTO_FREE char *made =
                format_text("%s/%zu", upper->private_part, map_count(&upper->shortcuts));
            if (strlen(made) >= stretch.size || symlink(target, made) < 0)
                break;
            link = made;
            map_put(&upper->shortcuts, stretch, take_text(&made));
        }
        replace_text(&result, format_text("%s%s", link, result + stretch.size));
    }
    return result;
}

char *upper_usable_path(Upper *upper, const char *path)
{
    AUTO_FREE char *real = upper_path(upper, path);
    return upper_shortcut(upper, real, PATH_MAX);
}

int upper_init(Upper *upper, const char *workspace)
{
    *upper = (Upper){.private_part = path_join(workspace, "s")};
    upper->root = path_join(upper->private_part, "u");
    upper->view = (View){.root = -1, .elsewhere = upper->root, .locate = locate, .context = upper};
    set_node(upper, "/", NODE_PASSAGE);
    struct stat info;
    /* Others may pass through, since root's tests can become another user. */
    if (make_directories(upper->root, S_IRWXU) < 0 || chmod(upper->private_part, 0711) < 0 ||
        chmod(upper->root, 0711) < 0 || stat(upper->root, &info) < 0)
        return or_errno(-1);
    upper->device = info.st_dev;
    return 0;
}

void upper_free(Upper *upper)
{
    map_free(&upper->shortcuts, free);
    free(upper->root);
    free(upper->private_part);
    map_free(&upper->nodes, NULL);
    map_free(&upper->host_identities, free);
    list_free(&upper->copied);
}

HostIdentity *upper_host_identity(const Upper *upper, ino_t inode)
{
    return map_get(&upper->host_identities, NUMBER_KEY(inode));
}

static void note_host_identity(Upper *upper, const char *copy, const struct stat *original)
{
    struct stat info;
    if (lstat(copy, &info) < 0)
        return;
    HostIdentity *const host_identity = NEW(HostIdentity);
    *host_identity = (HostIdentity){
        .device = original->st_dev,
        .inode = original->st_ino,
        .owner = original->st_uid,
        .group = original->st_gid,
        .is_foreign = info.st_uid != original->st_uid || info.st_gid != original->st_gid,
    };
    free(map_put(&upper->host_identities, NUMBER_KEY(info.st_ino), host_identity));
}

static int take_attributes(Upper *upper, const char *path, const char *copy, struct stat info)
{
    AUTO_FREE char *host = upper_shortcut(upper, path, PATH_MAX);
    if (lchown(copy, info.st_uid, info.st_gid) < 0)
        info.st_mode = mode_for_copy(host, &info);
    note_host_identity(upper, copy, &info);
    set_node(upper, path, NODE_OURS);
    return copy_attributes(AT_FDCWD, host, &info, AT_FDCWD, copy);
}

static int make_passage(Upper *upper, const char *path)
{
    AUTO_FREE char *copy = upper_usable_path(upper, path);
    if (mkdir(copy, S_IRWXU) < 0 || chmod(copy, 0711) < 0)
        return or_errno(-1);
    set_node(upper, path, NODE_PASSAGE);
    return 0;
}

/* Makes the directories above a path that shows the host's. */
static int make_way(Upper *upper, const char *path)
{
    AUTO_FREE char *partial = copy_text(path);
    int result = 0;
    for (char *slash = strchr(partial + 1, '/'); result == 0 && slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (node_at(upper, text_key(partial)) == NODE_NONE && upper_shows_host(upper, partial))
            result = make_passage(upper, partial);
        *slash = '/';
    }
    return result;
}

static int make_placeholder(Upper *upper, const char *path)
{
    struct stat info;
    if (node_at(upper, text_key(path)) != NODE_NONE || same_text(path, upper->private_part))
        return 0;
    AUTO_FREE char *host = upper_shortcut(upper, path, PATH_MAX);
    if (lstat(host, &info) < 0)
        return errno == ENOENT ? 0 : make_passage(upper, path);
    AUTO_FREE char *copy = upper_usable_path(upper, path);
    if (S_ISLNK(info.st_mode) || S_ISFIFO(info.st_mode)) {
        const int result = copy_entry(AT_FDCWD, host, &info, AT_FDCWD, copy);
        return result < 0 ? result : take_attributes(upper, path, copy, info);
    }
    const int result =
        S_ISDIR(info.st_mode)
            ? make_passage(upper, path)
            : or_errno(mknod(copy,
                             (S_ISSOCK(info.st_mode) ? S_IFSOCK : S_IFREG) | S_IRUSR | S_IWUSR, 0));
    if (result == 0 && !S_ISDIR(info.st_mode))
        set_node(upper, path, NODE_PLACEHOLDER);
    if (result == 0)
        note_host_identity(upper, copy, &info);
    return result;
}

static int bring_name(Upper *upper, const char *path)
{
    const int result = make_way(upper, path);
    return result < 0 ? result : make_placeholder(upper, path);
}

int upper_fill(Upper *upper, const char *directory)
{
    if (!upper_shows_host(upper, directory))
        return 0;
    AUTO_LIST StringList names = {0};
    struct stat info;
    AUTO_FREE char *host = upper_shortcut(upper, directory, PATH_MAX);
    int result = or_errno(lstat(host, &info));
    if (result == 0)
        result = bring_name(upper, directory);
    if (result == 0)
        result = list_directory_at(AT_FDCWD, host, &names);
    for (size_t i = 0; result == 0 && i < names.count; i++) {
        AUTO_FREE char *entry = path_join(directory, names.items[i]);
        result = make_placeholder(upper, entry);
    }
    AUTO_FREE char *copy = upper_usable_path(upper, directory);
    return result < 0 ? result : take_attributes(upper, directory, copy, info);
}

static int copy_bytes(const char *path, const char *copy)
{
    AUTO_CLOSE int source = or_errno(open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    AUTO_CLOSE int destination = or_errno(open(copy, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC));
    if (source < 0 || destination < 0)
        return source < 0 ? source : destination;
    return clone_contents(source, destination);
}

static int relink(const char *copy, const char *other)
{
    AUTO_FREE char *parent = path_parent(other);
    AUTO_CLOSE int directory = open(parent, O_PATH | O_CLOEXEC);
    AUTO_TEMPORARY_MODE TemporaryMode temporary = temporary_mode_add(directory, S_IWUSR);
    return unlink(other) < 0 ? or_errno(-1) : or_errno(link(copy, other));
}

/* Gives the copy the file's other names too, so that a change shows through all of them. */
static void join_other_names(Upper *upper, const char *path, const char *copy,
                             const struct stat *info)
{
    AUTO_LIST StringList names = {0};
    bool is_whole = find_other_names(host_view(), path, info, &names) == 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *const name = names.items[i];
        AUTO_FREE char *other = upper_usable_path(upper, name);
        struct stat placeholder;
        if (!upper_shows_host(upper, name))
            continue;
        if (bring_name(upper, name) < 0 || lstat(other, &placeholder) < 0 ||
            relink(copy, other) < 0) {
            is_whole = false;
            continue;
        }
        upper_forget(upper, name, placeholder.st_ino);
        set_node(upper, name, NODE_OURS);
        list_add(&upper->copied, name);
    }
    upper->has_split_links = upper->has_split_links || !is_whole;
}

int upper_copy(Upper *upper, const char *path, bool needs_contents)
{
    struct stat info;
    if (!upper_shows_host(upper, path))
        return 0;
    AUTO_FREE char *host = upper_shortcut(upper, path, PATH_MAX);
    if (lstat(host, &info) < 0)
        return or_errno(-1);
    if (S_ISDIR(info.st_mode))
        return upper_fill(upper, path);
    int result = bring_name(upper, path);
    if (result < 0 || !upper_shows_host(upper, path))
        return result;
    AUTO_FREE char *copy = upper_usable_path(upper, path);
    if (S_ISREG(info.st_mode) && needs_contents)
        result = copy_bytes(host, copy);
    else if (S_ISCHR(info.st_mode) || S_ISBLK(info.st_mode))
        result =
            unlink(copy) < 0 ? or_errno(-1) : or_errno(mknod(copy, info.st_mode, info.st_rdev));
    if (result == 0)
        result = take_attributes(upper, path, copy, info);
    if (result == 0 && S_ISREG(info.st_mode) && info.st_nlink > 1)
        join_other_names(upper, path, copy, &info);
    if (result == 0)
        list_add(&upper->copied, path);
    return result;
}

/* Only what still has a node can show the host's, so a tree that the run made costs one look. */
static void list_nodes_below(const Upper *upper, const char *top, StringList *paths)
{
    for (const MapEntry *entry = map_first(&upper->nodes); entry; entry = map_next(entry))
        if (path_strictly_below(map_key_text(entry), top))
            list_add(paths, map_key_text(entry));
}

int upper_copy_tree(Upper *upper, const char *path)
{
    if (path_below(upper->private_part, path))
        return -EBUSY;
    int result = upper_copy(upper, path, true);
    /* Each round fills one more level of directories. */
    for (bool is_whole = node_at(upper, text_key(path)) == NODE_NONE; result == 0 && !is_whole;) {
        AUTO_LIST StringList below = {0};
        list_nodes_below(upper, path, &below);
        is_whole = true;
        for (size_t i = 0; result == 0 && i < below.count; i++) {
            is_whole = is_whole && !upper_shows_host(upper, below.items[i]);
            result = upper_copy(upper, below.items[i], true);
        }
        for (size_t i = 0; result == 0 && is_whole && i < below.count; i++)
            map_remove(&upper->nodes, text_key(below.items[i]));
    }
    return result;
}

void upper_forget(Upper *upper, const char *path, ino_t last_of)
{
    map_remove(&upper->nodes, text_key(path));
    free(map_remove(&upper->host_identities, NUMBER_KEY(last_of)));
}
