/* Opening a file, or looking at one. Uses the row's `at`, `path` and `flags`. */
#include "syscall/decode.h"

#include "base/pathname.h"
#include "syscall/predicted_error.h"

#include <linux/capability.h>
#include <linux/openat2.h>
#include <sys/inotify.h>
#include <sys/sysmacros.h>

/* A node that stands for a device is the device, whichever directory holds it. */
static void name_device(Place *place)
{
    const bool is_block = place_is(place, S_IFBLK);
    const bool is_device = is_block || place_is(place, S_IFCHR);
    if (!is_device || path_below(place->path, "/dev/pts") ||
        (path_below(place->path, "/dev") && !place->is_private &&
         !path_below(place->path, "/dev/shm")))
        return;
    replace_text(&place->path, format_text("/dev/%s/%u:%u", is_block ? "block" : "char",
                                           major(place->info.st_rdev), minor(place->info.st_rdev)));
    place->is_private = false;
}

void call_add_open_effects(Call *call, Place *place, const char *as_written)
{
    const uint64_t flags = call->flags;
    const bool exists = place->presence == PLACE_OCCUPIED;
    const bool reads = call->resources->decodes_reads && (flags & O_ACCMODE) != O_WRONLY;
    const bool writes = (flags & (O_ACCMODE | O_TRUNC)) || ((flags & O_CREAT) && !exists);
    if (exists && is_harmless_device(&place->info))
        return;
    name_device(place);
    if (exists && place->is_private)
        return;

    call->predict = predict_open;
    AUTO_PLACE Place for_reading = PLACE_NOWHERE;
    if (reads && (exists || !writes))
        place_copy(place, &for_reading);
    if (writes) {
        Op op = (flags & O_ACCMODE) == O_RDONLY ? OP_TRUNCATE : OP_WRITE;
        if ((flags & O_CREAT) && (!exists || (flags & O_EXCL)))
            op = OP_CREATE;
        Effect *const effect = call_add_file_effect(call, op, place, as_written);
        effect->truncates = (flags & O_TRUNC) && op != OP_CREATE;
        effect->appends = (flags & O_APPEND) && !(flags & O_TRUNC) && op != OP_TRUNCATE;
        effect->is_unique_name = op == OP_CREATE && (flags & O_EXCL);
    }
    if (for_reading.path)
        call_add_file_effect(call, OP_READ, &for_reading, as_written);
}

/* Adds the read of a call that looks at a place without opening it, as stat and chdir do. */
static void add_look(Call *call, Place *place, const char *as_written)
{
    call->refusal = place->error;
    Effect *const effect = call_add_file_effect(call, OP_READ, place, as_written);
    effect->access = ACCESS_PROBE;
    effect->only_looks = call->syscall->inspects && !call->syscall->enters;
}

typedef enum {
    SHORTCUT_FAILED,
    SHORTCUT_DISMISSED,
    SHORTCUT_RESOLVED,
} Shortcut;

/* Most reads are of no interest, and that can be told far more cheaply than by a full resolve. */
static Shortcut try_shortcut(const Call *call, const Lookup *lookup, Place *ret_place)
{
    const ReadFilter *const filter = &call->resources->read_filter;
    const View *const view = call->resources->common_view;
    if (!filter->wants || !view || call->resources->redirection ||
        !resolve_without_links(view, &call->tracee, lookup, ret_place))
        return SHORTCUT_FAILED;
    if (!filter->wants(filter->context, ret_place->path))
        return SHORTCUT_DISMISSED;
    if (resolve_finish(ret_place))
        return SHORTCUT_RESOLVED;
    place_free(ret_place);
    return SHORTCUT_FAILED;
}

/* As `call_resolve`, but also false for a read that is to have no effect. */
static bool resolve_read(Call *call, const Lookup *lookup, Place *ret_place)
{
    const Shortcut shortcut = try_shortcut(call, lookup, ret_place);
    return shortcut == SHORTCUT_FAILED ? call_resolve(call, lookup, ret_place)
                                       : shortcut == SHORTCUT_RESOLVED;
}

/* A directory is often opened only to look names up in it, so its listing is a read of its own. */
static void decode_listing(Call *call)
{
    RunResources *const resources = call->resources;
    const Lookup lookup = {.directory = call_int(call, call->syscall->at)};
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (resources->decodes_reads && lookup.directory >= 0 &&
        try_shortcut(call, &lookup, &place) != SHORTCUT_DISMISSED &&
        resources_resolve(resources, &call->tracee, lookup, &place) == 0 && place.path &&
        place_is(&place, S_IFDIR))
        call_add_file_effect(call, OP_READ, &place, NULL)->access = ACCESS_LIST;
}

void decode_inspection(Call *call)
{
    const Syscall *const row = call->syscall;
    if (row->inspects == INSPECTS_LISTING) {
        decode_listing(call);
        return;
    }
    const uint64_t address = call_word(call, row->path);
    AUTO_FREE char *path = address ? call_read_path(call, address) : NULL;
    /* Without a path the call is about a descriptor, which the kernel finds by itself. */
    if (!path || !*path)
        return;
    const bool keeps_link = row->inspects == INSPECTS_INOTIFY
                                ? call_int(call, ARG(2)) & IN_DONT_FOLLOW
                                : call_int(call, row->flags) & AT_SYMLINK_NOFOLLOW;
    const Lookup lookup = {.directory = row->at ? call_int(call, row->at) : AT_FDCWD,
                           .path = path,
                           .last = keeps_link ? LAST_KEPT : row->last};
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (resolve_read(call, &lookup, &place) && call->resources->decodes_reads)
        add_look(call, &place, path);
}

/* It has no effect, and stops in every run only because it `changes_root`. */
void decode_chroot(Call *call)
{
    if (call->resources->redirection || call->resources->decodes_reads)
        decode_inspection(call);
}

static LastComponent last_component_of(uint64_t flags, const char *path)
{
    /* To create "name/" is refused before the name is looked at. */
    if ((flags & O_CREAT) && ends_with(path, "/"))
        return LAST_ENTRY;
    const bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    return (flags & O_NOFOLLOW) || is_exclusive ? LAST_KEPT : LAST_FOLLOWED;
}

static void decode_open_with(Call *call, uint64_t flags, uint64_t restrictions)
{
    /* A nameless file changes nothing until it is linked in. */
    const bool has_effects =
        !(flags & O_PATH) && (flags & O_TMPFILE) != O_TMPFILE &&
        ((flags & (O_ACCMODE | O_CREAT | O_TRUNC)) || call->resources->decodes_reads);
    const bool only_looks = (flags & O_PATH) && call->resources->decodes_reads;
    if (!has_effects && !only_looks && !call->resources->redirection)
        return;
    AUTO_FREE char *path = call_read_path(call, call_word(call, call->syscall->path));
    if (!path)
        return;
    const char *const marker = after_prefix(path, "/dev/null/unscathed/");
    if (marker && has_effects && (flags & O_ACCMODE)) {
        call_answer(call, -ENOTDIR);
        call->kind = CALL_MARKER;
        call->marker = copy_text(marker);
        return;
    }
    const Lookup lookup = {
        .directory = call->syscall->at ? call_int(call, call->syscall->at) : AT_FDCWD,
        .path = path,
        .last = last_component_of(flags, path),
        .restrictions = restrictions,
    };
    AUTO_PLACE Place place = PLACE_NOWHERE;
    call->flags = flags;
    call->opens_nameless_file = (flags & O_TMPFILE) == O_TMPFILE;
    const bool only_reads = !(flags & (O_ACCMODE | O_CREAT | O_TRUNC));
    if (!(only_reads ? resolve_read : call_resolve)(call, &lookup, &place))
        return;
    if (has_effects)
        call_add_open_effects(call, &place, path);
    else if (only_looks)
        add_look(call, &place, path);
}

void decode_open(Call *call)
{
    call->mode = (mode_t)call_int(call, (Operand)(call->syscall->flags + 1));
    decode_open_with(call, (uint32_t)call_int(call, call->syscall->flags), 0);
}

void decode_creat(Call *call)
{
    decode_open_with(call, O_WRONLY | O_CREAT | O_TRUNC, 0);
}

void decode_openat2(Call *call)
{
    struct open_how how;
    if (call_word(call, ARG(3)) < sizeof how)
        call_answer(call, -EINVAL);
    else if (call_read(call, call_word(call, ARG(2)), &how, sizeof how))
        decode_open_with(call, how.flags, how.resolve);
}

void decode_open_by_handle(Call *call)
{
    if (call_int(call, call->syscall->flags) & O_PATH)
        return;
    /* A handle names an inode, which the kernel may know by no path at all. */
    if (call_has_capability(call, CAP_DAC_READ_SEARCH))
        call_refuse_as_gap(call, GAP_UNRESOLVED_PATH, EPERM,
                           "open_by_handle_at was refused because a handle has no path");
    else
        call_answer(call, -EPERM);
}
