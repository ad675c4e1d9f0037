#include "policy/temp.h"

#include "base/debug.h"
#include "base/environment.h"
#include "base/pathname.h"
#include "base/text.h"

static const char *const usual_directories[] = {"/tmp", "/var/tmp", "/dev/shm"};

static void share(TempSpace *temp, const char *directory)
{
    struct stat info;
    if (stat(directory, &info) == 0 && S_ISDIR(info.st_mode) &&
        !list_contains(&temp->shared_directories, directory))
        list_add(&temp->shared_directories, directory);
}

void temp_init(TempSpace *temp, const PolicyInputs *inputs)
{
    *temp = (TempSpace){.left = inputs->store ? left_files_new(inputs->store) : NULL};
    list_add(&temp->never_left, inputs->root);
    list_add(&temp->never_left, inputs->home);
    for (size_t i = 0; i < COUNT_OF(usual_directories); i++) {
        AUTO_FREE char *directory = path_canonical("/", usual_directories[i], true);
        share(temp, directory);
    }
    const char *const variable = environment_get(inputs->environment, "TMPDIR");
    if (!variable || !*variable)
        return;
    /* A variable must not open up what the tool is there to protect. */
    AUTO_FREE char *inherited = path_canonical(inputs->working_directory, variable, true);
    if (!same_text(inherited, "/") && !same_text(inherited, inputs->home) &&
        !same_text(inherited, inputs->root))
        share(temp, inherited);
}

void temp_make_strict(TempSpace *temp)
{
    temp->is_strict = true;
    list_free(&temp->shared_directories);
}

bool temp_is_private(const TempSpace *temp, const char *path)
{
    return path_is_below_any(path, &temp->private_directories);
}

bool temp_is_own_entry(const TempSpace *temp, const View *view, const char *path,
                       bool is_being_made)
{
    for (size_t i = 0; i < temp->shared_directories.count; i++) {
        const char *const name = path_strictly_below(path, temp->shared_directories.items[i]);
        if (!name)
            continue;
        const char *const end = strchrnul(name, '/');
        if ((is_being_made && *end == '\0') ||
            made_names_owns(&temp->made, view, path, (size_t)(end - path)))
            return true;
    }
    return false;
}

/* The entry of the nearest shared directory on the way to `path`, if later runs may have it. */
static char *top_of(const TempSpace *temp, const char *path)
{
    const char *nearest = NULL;
    for (size_t i = 0; i < temp->shared_directories.count; i++) {
        const char *const name = path_below(path, temp->shared_directories.items[i]);
        if (name && (!nearest || name > nearest))
            nearest = name;
    }
    if (!temp->left || !nearest || !*nearest)
        return NULL;
    AUTO_FREE char *top = copy_prefix(path, (size_t)(strchrnul(nearest, '/') - path));
    for (size_t i = 0; i < temp->never_left.count; i++)
        if (path_below(temp->never_left.items[i], top))
            return NULL;
    return take_text(&top);
}

bool temp_was_left(const TempSpace *temp, const char *path)
{
    AUTO_FREE char *top = top_of(temp, path);
    const bool was_left = top && left_files_cover(temp->left, top, path);
    if (top && !was_left)
        DEBUG("policy", "%s is in shared temp space, but no run made it or left it as it is", path);
    return was_left;
}

/* Whatever was there when the call stopped, another process may remove it before the call runs. */
static bool may_make_file(Op op)
{
    return op == OP_CREATE || op == OP_WRITE || op == OP_RENAME_TO || op == OP_LINK_TO ||
           op == OP_SYMLINK || op == OP_MKDIR || op == OP_MKNOD || op == OP_BIND;
}

void temp_use_begins(TempSpace *temp, const Effect *effect, const Effect *source, bool is_real)
{
    const char *const path = effect->place.path;
    AUTO_FREE char *top = top_of(temp, path);
    if (top && effect->place.presence != PLACE_UNREACHABLE)
        left_files_use(temp->left, top);
    if (!top || !is_real)
        return;
    if (may_make_file(effect->op))
        left_files_begin_making(temp->left, path);
    else
        left_files_claim(temp->left, path, false);
    if (source && source->place.path)
        left_files_claim(temp->left, source->place.path, effect_moves_tree(source));
}

void temp_use_ends(TempSpace *temp, const Effect *effect, bool succeeded)
{
    AUTO_FREE char *top = may_make_file(effect->op) ? top_of(temp, effect->place.path) : NULL;
    if (top)
        left_files_end_making(temp->left, effect->place.path, succeeded);
}

void temp_effect_begins(TempSpace *temp, const Effect *effect)
{
    const char *const path = effect->place.path;
    if (path && effect_adds_name(effect) && !temp_is_private(temp, path)) {
        AUTO_FREE char *parent = path_parent(path);
        if (list_contains(&temp->shared_directories, parent))
            made_names_follow(&temp->made, path);
    }
    made_names_effect_begins(&temp->made, effect);
}

void temp_list_containers(const TempSpace *temp, StringList *paths)
{
    list_add_all(paths, &temp->shared_directories);
    for (size_t i = 0; i < temp->private_directories.count; i++)
        list_add_owned(paths, path_parent(temp->private_directories.items[i]));
}

void temp_free(TempSpace *temp)
{
    left_files_free(temp->left);
    list_free(&temp->never_left);
    list_free(&temp->private_directories);
    list_free(&temp->shared_directories);
    made_names_free(&temp->made);
    map_free(&temp->generated, NULL);
}
