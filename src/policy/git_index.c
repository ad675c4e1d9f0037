#include "policy/git_index.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"

#include <limits.h>

#define LOCK_NAME "index.lock"
#define OPTIONS_WITH_VALUE                                                               \
    "-C -c --git-dir --work-tree --namespace --super-prefix --config-env --attr-source " \
    "--shallow-file"
#define REFRESH_OPTIONS \
    "--refresh --really-refresh -q --ignore-submodules --ignore-missing --unmerged --verbose --"

/* No alias can hide one of these commands, and git starts itself again for an alias of one. */
static Role role_of_command(const char *command, const StringList *argv, size_t next)
{
    if (is_one_of(command, "status diff describe") ||
        (same_text(command, "stash") && next < argv->count &&
         is_one_of(argv->items[next], "list show")))
        return ROLE_GIT_QUERY;
    if (!same_text(command, "update-index"))
        return ROLE_GIT;
    while (next < argv->count && is_one_of(argv->items[next], REFRESH_OPTIONS))
        if (same_text(argv->items[next++], "--"))
            break;
    return next == argv->count ? ROLE_GIT_REFRESH : ROLE_GIT;
}

Role git_role_of(const char *exe, const StringList *argv)
{
    if (!exe || argv->count == 0 || !matches_one_of(path_base(exe), "git git-*"))
        return ROLE_OTHER;
    const char *const dashed = after_prefix(path_base(argv->items[0]), "git-");
    if (dashed)
        return role_of_command(dashed, argv, 1);
    size_t at = 1;
    while (at < argv->count && argv->items[at][0] == '-')
        at += is_one_of(argv->items[at], OPTIONS_WITH_VALUE) ? 2 : 1;
    return at < argv->count ? role_of_command(argv->items[at], argv, at + 1) : ROLE_GIT;
}

static bool holds(const View *view, const char *directory, const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO_CLOSE int file = view_open(view, path, O_PATH | O_NOFOLLOW);
    return file >= 0;
}

/* That of a linked worktree has no objects of its own. */
static bool is_git_directory(const View *view, const char *directory)
{
    return holds(view, directory, "HEAD") &&
           (holds(view, directory, "objects") || holds(view, directory, "commondir"));
}

static bool is_step(const GitIndexes *indexes, const Effect *effect, Role role)
{
    const char *const name = path_base(effect->place.path);
    const bool refreshes = role == ROLE_GIT_QUERY || role == ROLE_GIT_REFRESH;
    if (refreshes && same_text(name, LOCK_NAME))
        return effect->op == OP_CREATE || made_names_holds(&indexes->locks, effect->place.path);
    if (refreshes && same_text(name, "index"))
        return effect->op == OP_RENAME_TO;
    /* With core.splitIndex, most of the index is in these, and whoever reads one touches it. */
    return (refreshes || (role == ROLE_GIT && effect->op == OP_TIMES)) &&
           matches_one_of(name, "sharedindex[._]*");
}

bool git_is_refresh(GitIndexes *indexes, const View *view, const Effect *effect, Role role)
{
    const char *const path = effect->place.path;
    AUTO_FREE char *directory = is_step(indexes, effect, role) ? path_parent(path) : NULL;
    if (!directory || !is_git_directory(view, directory))
        return false;
    if (same_text(path_base(path), LOCK_NAME))
        made_names_follow(&indexes->locks, path);
    return true;
}

/* A lock that was there when the call stopped may be gone when it runs, and then it makes one. */
static Effect as_seen_by_lock(const Effect *effect)
{
    Effect seen = *effect;
    if (effect->op == OP_CREATE || effect->op == OP_WRITE) {
        seen.op = OP_CREATE;
        seen.place.presence = PLACE_VACANT;
    }
    return seen;
}

void git_effect_begins(GitIndexes *indexes, const Effect *effect)
{
    const Effect seen = as_seen_by_lock(effect);
    made_names_effect_begins(&indexes->locks, &seen);
}

void git_effect_ends(GitIndexes *indexes, const Effect *effect, bool succeeded)
{
    const Effect seen = as_seen_by_lock(effect);
    made_names_effect_ends(&indexes->locks, &seen, succeeded);
}

/* Follows a file that holds `prefix` and a path. Returns NULL if it is no such file. */
static char *read_pointer(const char *directory, const char *name, const char *prefix)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO_BUFFER Buffer text = {0};
    struct stat info;
    if (stat(path, &info) < 0 || !S_ISREG(info.st_mode) ||
        read_file_at(AT_FDCWD, path, PATH_MAX, &text) < 0)
        return NULL;
    buffer_truncate(&text, strcspn(buffer_text(&text), "\r\n"));
    const char *const target = after_prefix(buffer_text(&text), prefix);
    return target ? path_canonical(directory, target, true) : NULL;
}

/* The one that git would find from `start`, or NULL. */
static char *find_git_directory(const char *start)
{
    AUTO_FREE char *directory = copy_text(start);
    if (is_git_directory(host_view(), directory))
        return take_text(&directory);
    while (!path_exists_in(directory, ".git"))
        if (!path_climb(directory))
            return NULL;
    AUTO_FREE char *found = read_pointer(directory, ".git", "gitdir: ");
    if (!found)
        found = path_canonical(directory, ".git", true);
    return is_git_directory(host_view(), found) ? take_text(&found) : NULL;
}

void git_list_containers(const GitIndexes *indexes, StringList *paths)
{
    for (size_t i = 0; i < indexes->starts.count; i++) {
        AUTO_FREE char *directory = find_git_directory(indexes->starts.items[i]);
        if (!directory)
            continue;
        /* The common one holds those of all worktrees and submodules. */
        AUTO_FREE char *common = read_pointer(directory, "commondir", "");
        list_add(paths, directory);
        if (common && is_git_directory(host_view(), common))
            list_add(paths, common);
    }
}

void git_indexes_init(GitIndexes *indexes, const PolicyInputs *inputs, const StringList *named)
{
    *indexes = (GitIndexes){0};
    list_add_all(&indexes->starts, named);
    list_add(&indexes->starts, inputs->root);
    const char *const variable = environment_get(inputs->environment, "GIT_DIR");
    if (variable)
        list_add_owned(&indexes->starts, path_canonical(inputs->working_directory, variable, true));
}

void git_indexes_free(GitIndexes *indexes)
{
    list_free(&indexes->starts);
    made_names_free(&indexes->locks);
}
