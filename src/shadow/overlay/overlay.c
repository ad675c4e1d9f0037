#include "shadow/overlay/overlay.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "shadow/overlay/layers.h"
#include "shadow/overlay/mounts.h"
#include "shadow/overlay/repair.h"
#include "shadow/owners.h"

#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the process that built the mounts has to say. */
typedef struct {
    int layers; /* its descriptor, or -1 if it failed */
    Error error;
} BuilderMessage;

static _Noreturn void build_and_wait(const ShadowSetup *setup, int channel)
{
    BuilderMessage message = {0};
    fatal_set_handler(NULL, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    static Passages passages; /* static, since this process never frees it */
    message.layers = overlay_build_mounts(setup, &passages, &message.error);
    char turn = 0;
    if (write_all(channel, &message, sizeof message) < 0 || read(channel, &turn, 1) != 1)
        _exit(1);
    overlay_attach_passages(&passages);
    /* It has to live until its mounts have been read. */
    _exit(write_all(channel, &turn, 1) < 0 || read(channel, &turn, 1) < 0);
}

static void add_layer(Overlay *overlay, const char *number)
{
    AUTO_FREE char *link = path_join(number, "point");
    AUTO_FREE char *point = NULL;
    if (read_link_at(overlay->layers, link, &point) < 0)
        return;
    AUTO_CLOSE int top = view_open(&overlay->shadow.view, point, O_PATH);
    struct statx ours;
    struct statx hosts;
    if (statx(top, "", AT_EMPTY_PATH, STATX_MNT_ID, &ours) < 0 ||
        statx(AT_FDCWD, point, 0, STATX_UID | STATX_MNT_ID, &hosts) < 0)
        return;
    /* The top of an upper layer is a stand-in too. */
    if (overlay->user_namespace >= 0 && hosts.stx_uid != geteuid())
        owners_note(&overlay->owners, point, hosts.stx_uid);
    const Layer layer = {
        .number = copy_text(number),
        .point = take_text(&point),
        .mount_id = ours.stx_mnt_id,
        .host_mount_id = hosts.stx_mnt_id,
        .device = makedev(ours.stx_dev_major, ours.stx_dev_minor),
    };
    APPEND(overlay->layer_list, overlay->layer_count, layer);
}

/* From here on, what the shadow has is what the run takes for the host's. */
static int take_over(Overlay *overlay, pid_t builder, int layers, RunResources *resources)
{
    const bool has_user_namespace =
        namespace_of(builder, NAMESPACE_USER) != resources->host_namespaces[NAMESPACE_USER];
    overlay->user_namespace = has_user_namespace ? proc_open(builder, "ns/user", O_RDONLY) : -1;
    overlay->mount_namespace = proc_open(builder, "ns/mnt", O_RDONLY);
    overlay->shadow.view.root = proc_open(builder, "root", O_PATH);
    overlay->layers =
        or_errno(open(proc_descriptor_path(builder, layers).text, O_PATH | O_CLOEXEC));
    const int descriptors[] = {has_user_namespace ? overlay->user_namespace : 0,
                               overlay->mount_namespace, overlay->shadow.view.root,
                               overlay->layers};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] < 0)
            return descriptors[i];

    AUTO_LIST StringList numbers = {0};
    const int result = list_directory_at(overlay->layers, ".", &numbers);
    for (size_t i = 0; i < numbers.count; i++)
        add_layer(overlay, numbers.items[i]);
    resources->host_namespaces[NAMESPACE_USER] = namespace_of(builder, NAMESPACE_USER);
    resources->host_namespaces[NAMESPACE_MOUNT] = namespace_of(builder, NAMESPACE_MOUNT);
    overlay->known_mounts = &resources->host_mounts;
    return result;
}

static void make_stand_ins_above(Overlay *overlay, const StringList *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_FREE char *parent = path_parent(paths->items[i]);
        overlay_make_stand_ins(overlay, parent);
    }
}

static int finish_mounts(Overlay *overlay, const ShadowSetup *setup, pid_t builder, int channel)
{
    /* Before anything is looked up: a directory that is in use can no longer get a stand-in. */
    if (overlay->user_namespace >= 0) {
        static const char *const shared_temp[] = {"/tmp", "/var/tmp", "/run/lock"};
        for (size_t i = 0; i < setup->vital->count; i++)
            overlay_make_stand_ins(overlay, setup->vital->items[i]);
        for (size_t i = 0; i < COUNT_OF(shared_temp); i++)
            overlay_make_stand_ins(overlay, shared_temp[i]);
        make_stand_ins_above(overlay, setup->sockets);
        make_stand_ins_above(overlay, setup->outputs);
    }
    char turn = 0;
    if (send(channel, &turn, 1, MSG_NOSIGNAL) != 1 || recv(channel, &turn, 1, 0) != 1)
        return -ESRCH;
    return mounts_add_view(&setup->resources->host_mounts, builder, overlay->shadow.view.root);
}

static int build(Overlay *overlay, const ShadowSetup *setup, Error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot make a socket pair");
    AUTO_CLOSE int ours = ends[0];
    const pid_t builder = fork();
    if (builder == 0)
        build_and_wait(setup, ends[1]);
    close(ends[1]);
    BuilderMessage message = {.layers = -1};
    error_describe(&message.error, STAGE_SET_UP, "the process that builds the shadow died");
    int result = builder < 0 ||
                         recv(ours, &message, sizeof message, MSG_WAITALL) != sizeof message ||
                         message.layers < 0
                     ? -1
                     : 0;
    *error = message.error;
    if (result == 0) {
        result = take_over(overlay, builder, message.layers, setup->resources);
        if (result >= 0)
            result = finish_mounts(overlay, setup, builder, ours);
        error_describe_errno(error, STAGE_SET_UP, result,
                             "cannot hold on to the shadow's namespaces");
    }
    if (builder > 0)
        kill(builder, SIGKILL);
    overlay->builder = builder;
    return result < 0 ? -1 : 0;
}

static const Layer *layer_with(const Overlay *overlay, uint64_t mount_id, const Mount *bound)
{
    for (size_t i = 0; i < overlay->layer_count; i++)
        if (overlay->layer_list[i].mount_id == mount_id ||
            (bound && overlay->layer_list[i].device == bound->device))
            return &overlay->layer_list[i];
    return NULL;
}

/* A call must not be excused as bound to fail because of a mount that only the shadow has. */
static void hide_own_mount_point(Place *place)
{
    struct statx hosts;
    if (statx(AT_FDCWD, place->path, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT, STATX_MNT_ID, &hosts) <
            0 ||
        (hosts.stx_attributes & STATX_ATTR_MOUNT_ROOT))
        return;
    place->is_mount_root = false;
    place->mount_id = hosts.stx_mnt_id;
}

static bool holds(const Shadow *shadow, const Tracee *tracee, Place *place)
{
    const Overlay *const overlay = (const Overlay *)shadow;
    const Layer *const layer = layer_with(overlay, place->mount_id, NULL);
    const bool is_known = layer || mounts_find(overlay->known_mounts, place->mount_id);
    if (is_known && place->presence == PLACE_OCCUPIED && place->is_mount_root)
        hide_own_mount_point(place);
    if (layer) {
        /* Two layers that are one mount on the host must not seem to be two. */
        place->mount_id = layer->host_mount_id;
        owners_correct(&overlay->owners, place);
        if (overlay->user_namespace >= 0 && is_kept_by_real_directory(place))
            place->is_pinned = true;
        return true;
    }
    if (is_known)
        return false;
    /* A namespace that the run made has copies of our mounts, under other ids. */
    MountTable theirs;
    mounts_read(tracee->tid, &theirs);
    const bool is_held =
        layer_with(overlay, place->mount_id, mounts_find(&theirs, place->mount_id));
    mounts_free(&theirs);
    return is_held;
}

/* Takes note of the outputs that the builder has mounted. */
static void find_outputs(Overlay *overlay, const StringList *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_CLOSE int held = view_open(&overlay->shadow.view, paths->items[i], O_PATH);
        struct statx x;
        if (statx(held, "", AT_EMPTY_PATH, STATX_MNT_ID, &x) < 0 ||
            !(x.stx_attributes & STATX_ATTR_MOUNT_ROOT))
            continue;
        const Output output = {copy_text(paths->items[i]), x.stx_mnt_id, take_descriptor(&held)};
        APPEND(overlay->outputs, overlay->output_count, output);
    }
}

static int unmount(const void *path)
{
    return or_errno(umount2(path, MNT_DETACH | UMOUNT_NOFOLLOW));
}

static void look_again(Place *place)
{
    struct statx x;
    if (statx(place->directory, place->name, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_MNT_ID, &x) < 0)
        return;
    place->info.st_dev = makedev(x.stx_dev_major, x.stx_dev_minor);
    place->info.st_ino = x.stx_ino;
    place->mount_id = x.stx_mnt_id;
    place->is_mount_root = x.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

/* Unmounts the outputs that the effect is about to change or move, and corrects its place. */
static void withdraw(Shadow *shadow, Effect *effect)
{
    const Overlay *const overlay = (const Overlay *)shadow;
    Place *const place = &effect->place;
    for (size_t i = 0; place->presence == PLACE_OCCUPIED && i < overlay->output_count; i++) {
        Output *const output = &overlay->outputs[i];
        /* A descriptor would go on leading to the host's file. */
        const bool is_named = place->mount_id == output->mount_id && *place->name;
        if (output->path &&
            (is_named || (effect_moves_tree(effect) && path_below(output->path, place->path))) &&
            overlay_run_inside(overlay, unmount, output->path) == 0)
            replace_text(&output->path, NULL);
        if (is_named)
            look_again(place);
    }
}

static int check_vital(Overlay *overlay, const char *path, Error *error)
{
    AUTO_FREE char *existing = path_nearest_existing(path);
    if (!same_text(existing, path) || faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0)
        return 0;
    AUTO_CLOSE int directory = view_open(&overlay->shadow.view, path, O_PATH);
    struct statx x;
    if (statx(directory, "", AT_EMPTY_PATH, STATX_MNT_ID, &x) < 0 ||
        !layer_with(overlay, x.stx_mnt_id, NULL))
        return FAIL(error, STAGE_SET_UP,
                    "overlayfs cannot cover %s, so the shadow would not be whole; use a copy on a "
                    "local disk, or 'unscathed audit'",
                    path);
    return 0;
}

static void free_overlay(Shadow *shadow)
{
    Overlay *const overlay = (Overlay *)shadow;
    if (overlay->builder > 0)
        waitpid(overlay->builder, NULL, 0);
    close_descriptor(&shadow->view.root);
    close_descriptor(&overlay->layers);
    close_descriptor(&overlay->mount_namespace);
    close_descriptor(&overlay->user_namespace);
    for (size_t i = 0; i < overlay->layer_count; i++) {
        free(overlay->layer_list[i].number);
        free(overlay->layer_list[i].point);
    }
    free(overlay->layer_list);
    for (size_t i = 0; i < overlay->output_count; i++) {
        free(overlay->outputs[i].path);
        close_descriptor(&overlay->outputs[i].held);
    }
    free(overlay->outputs);
    free(overlay->working_directory);
    map_free(&overlay->owners, NULL);
    map_free(&overlay->rejoined, NULL);
    free(overlay);
}

static int make(const ShadowSetup *setup, Shadow **ret_shadow, Error *error)
{
    Overlay *const overlay = NEW(Overlay);
    *overlay = (Overlay){.shadow = {.kind = &overlay_shadow, .view.root = -1},
                         .user_namespace = -1,
                         .mount_namespace = -1,
                         .layers = -1,
                         .working_directory = copy_text(setup->working_directory)};
    int result = build(overlay, setup, error);
    if (result == 0)
        find_outputs(overlay, setup->outputs);
    for (size_t i = 0; result == 0 && i < setup->vital->count; i++)
        result = check_vital(overlay, setup->vital->items[i], error);
    if (result < 0)
        free_overlay(&overlay->shadow);
    else
        *ret_shadow = &overlay->shadow;
    return result;
}

static int enter(const Shadow *shadow, Error *error)
{
    const Overlay *const overlay = (const Overlay *)shadow;
    const int result = overlay_join(overlay);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot enter the shadow's namespaces");
    if (chdir(overlay->working_directory) < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot enter %s in the shadow",
                          overlay->working_directory);
    return 0;
}

const ShadowKind overlay_shadow = {
    .name = "overlay",
    .make = make,
    .enter = enter,
    .withdraw = withdraw,
    .holds = holds,
    .prepare = overlay_prepare,
    .repair = overlay_repair,
    .prepare_file = overlay_prepare_file,
    .free = free_overlay,
};
