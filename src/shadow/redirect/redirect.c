#include "shadow/redirect/redirect.h"

#include "base/pathname.h"
#include "shadow/owners.h"
#include "syscall/decode.h"

#include <unistd.h>

const Mount *redirect_mount_of(const Redirect *redirect, const char *path)
{
    const Mount *deepest = NULL;
    for (size_t i = 0; i < redirect->mounts->count; i++) {
        const Mount *const mount = &redirect->mounts->mounts[i];
        if (path_below(path, mount->point) &&
            (!deepest || path_below(mount->point, deepest->point)))
            deepest = mount;
    }
    return deepest;
}

bool redirect_covers(const Redirect *redirect, const char *path)
{
    const Mount *const mount = redirect_mount_of(redirect, path);
    return !path_is_in_proc_or_sys(path) && !path_below(path, redirect->upper.private_part) &&
           !(mount && mount_is_kernel_view(mount));
}

void refuse_to_imitate(Call *call, const char *reason)
{
    call_refuse_as_gap(call, GAP_SHADOW_DIFFERS, EPERM,
                       "%s was refused because the redirect shadow cannot imitate it: %s",
                       call->syscall->name, reason);
}

static void free_redirect(Shadow *shadow)
{
    Redirect *const redirect = (Redirect *)shadow;
    close_descriptor(&shadow->view.root);
    upper_free(&redirect->upper);
    map_free(&redirect->socket_names, free);
    free(redirect);
}

static int make(const ShadowSetup *setup, Shadow **ret_shadow, Error *error)
{
    Redirect *const redirect = NEW(Redirect);
    redirect->shadow = (Shadow){.kind = &redirect_shadow, .view.root = -1};
    redirect->mounts = &setup->resources->host_mounts;
    int result = upper_init(&redirect->upper, setup->workspace);
    if (result == 0)
        result = redirect->upper.view.root =
            or_errno(open(redirect->upper.root, O_PATH | O_CLOEXEC));
    if (result < 0) {
        free_redirect(&redirect->shadow);
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot make the shadow in %s",
                          setup->workspace);
    }
    redirect->shadow.view = redirect->upper.view;
    redirect->shadow.only_writable = redirect->upper.private_part;
    setup->resources->redirection = &redirect->upper.view;
    *ret_shadow = &redirect->shadow;
    return 0;
}

static void restore_owner(const Upper *upper, Place *place)
{
    if (place->presence != PLACE_OCCUPIED || place->info.st_dev != upper->device)
        return;
    const HostIdentity *const host_identity = upper_host_identity(upper, place->info.st_ino);
    if (!host_identity || !host_identity->is_foreign)
        return;
    place->info.st_uid = host_identity->owner;
    place->is_pinned = place->is_pinned || is_kept_by_real_directory(place);
}

static bool holds(const Shadow *shadow, const Tracee *tracee, Place *place)
{
    (void)tracee;
    const Redirect *const redirect = (const Redirect *)shadow;

    /* The private tree is one mount, and must seem to be as many as the host has. */
    const Mount *const mount = redirect_mount_of(redirect, place->path);
    if (mount && (place->is_in_view || place->is_private))
        place->mount_id = mount->id;
    if (!place->is_in_view || !redirect_covers(redirect, place->path))
        return false;
    restore_owner(&redirect->upper, place);
    AUTO_FREE char *parent = path_parent(place->path);
    if (*place->name && !upper_shows_host(&redirect->upper, parent))
        replace_text(&place->container, upper_path(&redirect->upper, parent));
    return true;
}

static int copy_in(Shadow *shadow, const char *path)
{
    Upper *const upper = &((Redirect *)shadow)->upper;
    AUTO_FREE char *parent = path_parent(path);
    struct stat info;
    if (lstat(path, &info) < 0)
        return upper_fill(upper, parent);
    return upper_copy_tree(upper, path);
}

static bool changes_names(const Effect *effect)
{
    return effect_adds_name(effect) || effect_removes_name(effect) || effect->op == OP_RENAME_TO ||
           effect->exchanges;
}

static int bring_in_one(Upper *upper, const Effect *effect, bool is_recorded)
{
    const Place *const place = &effect->place;
    AUTO_FREE char *parent = path_parent(place->path);
    const int result = changes_names(effect) ? upper_fill(upper, parent) : 0;
    if (result < 0 || place->presence != PLACE_OCCUPIED)
        return result;
    if (effect_moves_tree(effect))
        return upper_copy_tree(upper, place->path);
    /* What is thrown away needs copying only if its old state is to be recorded. */
    const bool is_discarded = effect->op == OP_DELETE || effect->op == OP_RMDIR ||
                              (effect->op == OP_RENAME_TO && !effect->exchanges);
    if (is_discarded && !is_recorded)
        return 0;
    const bool is_emptied = effect->op == OP_WRITE && effect->truncates;
    return upper_copy(upper, place->path, is_recorded || !is_emptied);
}

static bool is_changed_in_view(const Effect *effect)
{
    return effect->kind == TARGET_FILE && effect->op != OP_READ && effect->place.is_in_view;
}

/* Where all is ours already, the kernel's own answer is the right one. */
static bool needs_prediction(const Upper *upper, const Call *call)
{
    for (size_t i = 0; i < call->effect_count; i++) {
        const Place *const place = &call->effects[i].place;
        if (is_changed_in_view(&call->effects[i]) &&
            (place->presence == PLACE_UNREACHABLE || upper_shows_host(upper, place->path) ||
             place->mount_id != call->effects[0].place.mount_id ||
             (changes_names(&call->effects[i]) && place->presence == PLACE_OCCUPIED &&
              map_contains(&upper->nodes, text_key(place->path)))))
            return true;
    }
    return false;
}

static Admission admit(Shadow *shadow, Call *call, bool is_recorded)
{
    Upper *const upper = &((Redirect *)shadow)->upper;
    if (call->is_core_dump)
        return (Admission){.refusal = EACCES}; /* it has no arguments to rewrite */
    const int refusal = needs_prediction(upper, call) ? call_predicted_error(call) : 0;
    if (refusal)
        return (Admission){.refusal = refusal};
    int result = 0;
    upper->has_split_links = false;
    for (size_t i = 0; result == 0 && i < call->effect_count; i++)
        if (is_changed_in_view(&call->effects[i]))
            result = bring_in_one(upper, &call->effects[i], is_recorded);
    if (result < 0)
        return (Admission){
            .refusal = -result,
            .difference = is_full(result) ? full_disk : "it could not be copied into the shadow"};

    for (size_t i = 0; i < call->effect_count; i++) {
        Effect *const effect = &call->effects[i];
        AUTO_FREE char *copy =
            is_changed_in_view(effect) ? upper_usable_path(upper, effect->place.path) : NULL;
        struct stat info;
        if (copy && effect->place.presence == PLACE_OCCUPIED && lstat(copy, &info) == 0) {
            effect->place.info.st_dev = info.st_dev;
            effect->place.info.st_ino = info.st_ino;
            effect->place.info.st_nlink = info.st_nlink;
        }
    }
    const Op op = call->effects[0].op;
    const bool matters = upper->has_split_links && !op_starts_pair(op) && op != OP_DELETE;
    return (Admission){.difference = matters ? split_links : NULL};
}

static void forget_name(Upper *upper, const Effect *effect)
{
    const struct stat *const info = &effect->place.info;
    const bool is_destroyed = effect->op != OP_RENAME_FROM && !effect->exchanges &&
                              effect->place.presence == PLACE_OCCUPIED &&
                              (S_ISDIR(info->st_mode) || info->st_nlink == 1);
    upper_forget(upper, effect->place.path, is_destroyed ? info->st_ino : 0);
}

static ShadowedResult repair(Shadow *shadow, Call *call, long result)
{
    Upper *const upper = &((Redirect *)shadow)->upper;
    ShadowedResult shadowed = {.result = result};
    const Effect *const first = &call->effects[0];
    if (is_full(result))
        shadowed.difference = full_disk;
    if (result < 0 ||
        (first->op == OP_RENAME_FROM && same_text(first->place.path, call->effects[1].place.path)))
        return shadowed;
    for (size_t i = 0; i < call->effect_count; i++) {
        const Effect *const effect = &call->effects[i];
        const bool was_the_hosts =
            map_contains(&upper->nodes, text_key(effect->place.path ? effect->place.path : ""));
        if (was_the_hosts && (effect->op == OP_RENAME_FROM || effect->exchanges)) {
            AUTO_FREE char *destination = upper_path(upper, call->effects[1 - i].place.path);
            shadow->follow(effect->place.path, destination, false);
        }
        if (is_changed_in_view(effect) && changes_names(effect) &&
            effect->place.presence == PLACE_OCCUPIED)
            forget_name(upper, effect);
        if (effect->op == OP_CHMOD && place_is(&effect->place, S_IFDIR))
            upper->has_new_directory_modes = true;
        /* Another owner's file gets only the chown that changes nothing. */
        HostIdentity *const host_identity =
            effect->op == OP_CHOWN ? upper_host_identity(upper, effect->place.info.st_ino) : NULL;
        if (host_identity && (host_identity->owner == geteuid() || geteuid() == 0))
            host_identity->is_foreign = false;
    }
    /* Whoever has the host's file open for reading must see what is written to its copy. */
    for (size_t i = 0;
         first->op != OP_RENAME_FROM && first->op != OP_DELETE && i < upper->copied.count; i++) {
        AUTO_FREE char *copy = upper_path(upper, upper->copied.items[i]);
        shadow->follow(upper->copied.items[i], copy, false);
    }
    list_free(&upper->copied);
    return shadowed;
}

static void redirect_call(Shadow *shadow, Call *call)
{
    Redirect *const redirect = (Redirect *)shadow;
    if (call->changes_mounts)
        refuse_to_imitate(call, "it knows only the host's mounts");
    else if (call->kind == CALL_EXEC)
        redirect_exec(redirect, call);
    else if (call->syscall->inspects)
        redirect_inspection(redirect, call);
    else if (call->use_count > 0 && !call->syscall->path && !call->syscall->at)
        redirect_socket(redirect, call);
    else
        redirect_paths(redirect, call);
}

const ShadowKind redirect_shadow = {
    .name = "redirect",
    .make = make,
    .holds = holds,
    .copy_in = copy_in,
    .admit = admit,
    .redirect = redirect_call,
    .repair = repair,
    .free = free_redirect,
};
