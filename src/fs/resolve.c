#include "fs/resolve.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/name.h"
#include "tracee/proc.h"

#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40,
    PROC_ROOT_INODE = 1
};

/* What a step of the walk returns, besides a negative errno. */
enum {
    GO_ON,
    ARRIVED
};

typedef struct {
    MountTable *host;
    const Tracee *tracee;
    const Lookup *lookup;
    Place *place;
    int current;
    char *text; /* the path, with the links so far spliced in */
    char *rest; /* what is left of it */
    unsigned links;
    pid_t viewer;       /* the process whose /proc link was followed last, else the tracee */
    char *foreign_link; /* that link, if the process is outside the run */
    ViewPosition position;
} PathWalk;

static int describe(int directory, const char *name, Place *place)
{
    struct statx x;
    const int flags = AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT;
    if (statx(directory, name, flags, STATX_BASIC_STATS | STATX_MNT_ID, &x) < 0)
        return or_errno(-1);
    place->info = (struct stat){
        .st_dev = makedev(x.stx_dev_major, x.stx_dev_minor),
        .st_rdev = makedev(x.stx_rdev_major, x.stx_rdev_minor),
        .st_ino = x.stx_ino,
        .st_mode = x.stx_mode,
        .st_nlink = x.stx_nlink,
        .st_uid = x.stx_uid,
        .st_gid = x.stx_gid,
        .st_size = (off_t)x.stx_size,
    };
    place->mount_id = x.stx_mnt_id;
    place->is_mount_root = x.stx_attributes & STATX_ATTR_MOUNT_ROOT;
    place->is_pinned = x.stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND);
    return 0;
}

static int move_to(PathWalk *walk, int fd)
{
    if (fd < 0)
        return fd;
    close_descriptor(&walk->current);
    walk->current = fd;
    return GO_ON;
}

/* `name` is what the kernel calls the file, or NULL if it has to be asked. */
static int jump_to(PathWalk *walk, int fd, const char *name)
{
    const int result = move_to(walk, fd);
    if (result == GO_ON)
        position_take(&walk->position, walk->current, name);
    return result;
}

static int open_start(const PathWalk *walk)
{
    const int fd = walk->lookup->directory;
    if (fd < 0 && fd != AT_FDCWD)
        return -EBADF;
    const int start =
        or_errno(open(proc_descriptor_path(walk->tracee->tid, fd).text, O_PATH | O_CLOEXEC));
    return start == -ENOENT ? -EBADF : start;
}

static bool starts_at_root(const PathWalk *walk)
{
    return walk->lookup->restrictions & (RESOLVE_IN_ROOT | RESOLVE_BENEATH);
}

static int open_root(const PathWalk *walk)
{
    const View *const known = walk->lookup->known_root;
    if (starts_at_root(walk))
        return open_start(walk);
    if (!known)
        return proc_open(walk->tracee->tid, "root", O_PATH);
    return or_errno(fcntl((known->elsewhere ? host_view() : known)->root, F_DUPFD_CLOEXEC, 0));
}

static int jump_to_root(PathWalk *walk)
{
    const bool is_known = walk->lookup->known_root && !starts_at_root(walk);
    return jump_to(walk, open_root(walk), is_known ? "/" : NULL);
}

static int name_in_view(const PathWalk *walk, Place *place)
{
    const ViewPosition *const position = &walk->position;
    place->is_in_view = position->here != NULL;
    place->is_diverted = position->is_diverted;
    if (position->here) {
        place->path = path_join(position->here, place->name);
        return 0;
    }
    const int result = name_place(walk->host, walk->viewer, place);
    const char *const apparent =
        result < 0 ? NULL : view_apparent_path(position->view, place->path);
    if (result == 0 && apparent != place->path) {
        /* A deleted file of the view's own. */
        replace_text(&place->path, copy_text(apparent));
        place->is_private = true;
    }
    if (*place->name)
        replace_text(&place->last_link, NULL);
    return result;
}

/* Ends the walk at `name` in the current directory, or with "" at the current file itself. */
static int arrive(PathWalk *walk, const char *name, Presence presence, int error)
{
    Place *const place = walk->place;
    int result = 0;
    if (presence != PLACE_OCCUPIED || !*name)
        result = describe(walk->current, "", place);
    place->presence = presence;
    place->error = error;
    place->directory = take_descriptor(&walk->current);
    place->name = copy_text(name);
    if (result == 0)
        result = name_in_view(walk, place);
    if (result < 0)
        return result;
    if (place->is_private && walk->foreign_link && !*name) {
        /* Another process's pipe has no name, but it is not ours to write to. */
        replace_text(&place->path, take_text(&walk->foreign_link));
        place->is_private = false;
    }
    return ARRIVED;
}

/* Whether the tracee may be let through a directory that keeps us out. */
static bool tracee_has_more_rights(const PathWalk *walk)
{
    ProcStatus theirs;
    ProcStatus ours;
    return proc_status(walk->tracee->tid, &theirs) < 0 || proc_status(getpid(), &ours) < 0 ||
           (theirs.capabilities & ~ours.capabilities) != 0 ||
           theirs.uids[ID_FILE_SYSTEM] != ours.uids[ID_FILE_SYSTEM];
}

/* The lookup of `name` fails. If the tracee's would fail in the same way, that is the result. */
static int give_up(PathWalk *walk, const char *name, int error)
{
    const bool is_ours =
        error == EMFILE || error == ENFILE || error == ENOMEM || error == EINTR || error == ENOSYS;
    if (is_ours || ((error == EACCES || error == EPERM) && tracee_has_more_rights(walk)))
        return -error;
    const int result = arrive(walk, name, PLACE_UNREACHABLE, error);
    AUTO_LIST StringList names = {0};
    list_add_split(&names, walk->rest, "/");
    for (size_t i = 0; result == ARRIVED && i < names.count; i++) {
        if (same_text(names.items[i], "..")) {
            replace_text(&walk->place->path, NULL); /* "missing/.." leads nowhere */
            break;
        }
        if (!same_text(names.items[i], "."))
            replace_text(&walk->place->path, path_join(walk->place->path, names.items[i]));
    }
    return result;
}

static int splice_link(PathWalk *walk, const char *name, const char *target)
{
    if (target[0] == '/') {
        if (walk->lookup->restrictions & RESOLVE_BENEATH)
            return give_up(walk, name, EXDEV);
        const int result = jump_to_root(walk);
        if (result < 0)
            return result;
    }
    replace_text(&walk->text, format_text("%s%s", target, walk->rest));
    walk->rest = walk->text;
    return GO_ON;
}

/* The links in /proc do not mean to a tracee what their text says to us. */
typedef enum {
    LINK_PLAIN,
    LINK_SELF,  /* "self" or "thread-self" */
    LINK_MAGIC, /* such as /proc/PID/fd/N: it leads straight to a file */
} LinkKind;

/* Here and below, `directory` is a descriptor of the directory that holds the link. */
static LinkKind link_kind_of(int directory, const char *name)
{
    struct statfs file_system;
    struct stat info;
    if (fstatfs(directory, &file_system) < 0 || file_system.f_type != PROC_SUPER_MAGIC ||
        fstat(directory, &info) < 0)
        return LINK_PLAIN;
    if (info.st_ino != PROC_ROOT_INODE)
        return LINK_MAGIC;
    return is_one_of(name, "self thread-self") ? LINK_SELF : LINK_PLAIN;
}

/* Another /proc may count processes as another PID namespace does. */
static bool is_in_our_proc(int directory)
{
    struct stat here;
    struct stat ours;
    return fstat(directory, &here) == 0 && stat("/proc", &ours) == 0 && here.st_dev == ours.st_dev;
}

/* What a LINK_SELF reads as to the tracee. */
static char *self_link_target(const Tracee *tracee, int directory, const char *name)
{
    Tracee ids = *tracee;
    ProcStatus status;
    if (!is_in_our_proc(directory) && proc_status(ids.tid, &status) == 0)
        ids = (Tracee){.tid = status.innermost_tid, .pid = status.innermost_pid};
    return same_text(name, "self") ? format_text("%d", ids.pid)
                                   : format_text("%d/task/%d", ids.pid, ids.tid);
}

static void note_magic_link(PathWalk *walk, const char *name)
{
    AUTO_FREE char *parent = NULL;
    if (read_link_at(AT_FDCWD, descriptor_path(walk->current).text, &parent) < 0)
        return;
    AUTO_FREE char *link = path_join(parent, name);
    const char *const number = path_below(parent, "/proc");
    ProcStatus owner;
    if (number && is_in_our_proc(walk->current) &&
        proc_status((pid_t)strtol(number, NULL, 10), &owner) == 0 && owner.pid) {
        const bool is_foreign = owner.pid != walk->tracee->pid && !proc_is_traced_by_us(&owner);
        walk->viewer = owner.pid;
        replace_text(&walk->foreign_link, is_foreign ? copy_text(link) : NULL);
    }
    if (walk->position.view)
        replace_text(&walk->place->last_link, take_text(&link));
}

static int follow_magic_link(PathWalk *walk, const char *name)
{
    if (walk->lookup->restrictions & RESOLVE_NO_MAGICLINKS)
        return give_up(walk, name, ELOOP);
    if (walk->lookup->restrictions & (RESOLVE_IN_ROOT | RESOLVE_BENEATH))
        return give_up(walk, name, EXDEV);
    const int target = or_errno(openat(walk->current, name, O_PATH | O_CLOEXEC));
    if (target < 0)
        return give_up(walk, name, -target);

    note_magic_link(walk, name);
    return jump_to(walk, target, NULL);
}

static int list_link(const PathWalk *walk, const char *name)
{
    AUTO_FREE char *own_name = copy_text(name);
    Place link = {.directory = walk->current, .name = own_name};
    int result = describe(walk->current, "", &link);
    if (result == 0)
        result = name_in_view(walk, &link);
    if (result < 0) {
        free(link.path);
        return result;
    }
    /* The rest of the path goes with it, for as long as that stays below the link. */
    AUTO_LIST StringList names = {0};
    list_add_split(&names, walk->rest, "/");
    for (size_t i = 0, depth = 0; i < names.count; i++) {
        if (!is_one_of(names.items[i], ". ..")) {
            replace_text(&link.path, path_join(link.path, names.items[i]));
            depth++;
        } else if (same_text(names.items[i], "..") && (depth-- == 0 || !path_climb(link.path))) {
            break;
        }
    }
    list_add_owned(&walk->place->links, link.path);
    return 0;
}

static int follow_link(PathWalk *walk, const char *name)
{
    if (++walk->links > MOST_LINKS || (walk->lookup->restrictions & RESOLVE_NO_SYMLINKS))
        return give_up(walk, name, ELOOP);
    const LinkKind kind = link_kind_of(walk->current, name);
    if (kind == LINK_MAGIC)
        return follow_magic_link(walk, name);
    AUTO_FREE char *target =
        kind == LINK_SELF ? self_link_target(walk->tracee, walk->current, name) : NULL;
    const int listed = walk->lookup->lists_links ? list_link(walk, name) : 0;
    if (listed < 0)
        return listed;
    const int result = target ? 0 : read_link_at(walk->current, name, &target);
    if (result == -EINVAL) /* it was a link a moment ago: look again */
        return splice_link(walk, name, name);
    return result < 0 ? give_up(walk, name, -result) : splice_link(walk, name, target);
}

static int advance(PathWalk *walk, const char *name, int fd)
{
    position_advance(&walk->position, name);
    return move_to(walk, fd);
}

/* "." and "..". The tracee's root is its own parent, though it may not be ours. */
static int step_dots(PathWalk *walk, const char *name)
{
    if (same_text(name, "..")) {
        AUTO_CLOSE int root = open_root(walk);
        Place top = PLACE_NOWHERE;
        Place here = PLACE_NOWHERE;
        int result = root < 0 ? root : describe(root, "", &top);
        if (result == 0)
            result = describe(walk->current, "", &here);
        if (result < 0)
            return result;
        const bool is_at_root = top.mount_id == here.mount_id && same_inode(&top.info, &here.info);
        if (is_at_root && (walk->lookup->restrictions & RESOLVE_BENEATH))
            return give_up(walk, "", EXDEV);
        if (is_at_root)
            name = ".";
    }
    const int fd = or_errno(openat(walk->current, name, O_PATH | O_CLOEXEC));
    return fd < 0 ? give_up(walk, "", -fd) : advance(walk, name, fd);
}

static int step_through(PathWalk *walk, const char *name)
{
    const int fd =
        or_errno(openat(walk->current, name, O_PATH | O_NOFOLLOW | O_DIRECTORY | O_CLOEXEC));
    if (fd >= 0)
        return advance(walk, name, fd);
    struct stat info;
    if (fd == -ENOTDIR && fstatat(walk->current, name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISLNK(info.st_mode))
        return follow_link(walk, name);
    return give_up(walk, name, -fd);
}

static int step_last(PathWalk *walk, const char *name)
{
    Place *const place = walk->place;
    const LastComponent last = walk->lookup->last;
    place->ending = *walk->rest ? ENDS_IN_SLASH : ENDS_IN_NAME;
    const int result = describe(walk->current, name, place);
    if (result == -ENOENT)
        return arrive(walk, name, PLACE_VACANT, ENOENT);
    if (result < 0)
        return give_up(walk, name, -result);
    const bool needs_directory = place->ending == ENDS_IN_SLASH && last != LAST_ENTRY;
    if (S_ISLNK(place->info.st_mode) && (last == LAST_FOLLOWED || needs_directory))
        return follow_link(walk, name);
    if (needs_directory && !S_ISDIR(place->info.st_mode))
        return give_up(walk, name, ENOTDIR);
    return arrive(walk, name, PLACE_OCCUPIED, 0);
}

/* Crosses all directories at once where no link or ".." lets our view differ from the tracee's. */
static void leap(PathWalk *walk)
{
    char *const start = walk->rest + strspn(walk->rest, "/");
    char *const slash = strrchr(start, '/');
    if (!slash || slash[1] == '\0' || strstr(start, ".."))
        return;
    const struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                                 .resolve = RESOLVE_NO_SYMLINKS};
    *slash = '\0';
    const bool has_leapt = walk->position.view
                               ? position_leap(&walk->position, start, &walk->current)
                               : move_to(walk, (int)syscall(SYS_openat2, walk->current, start, &how,
                                                            sizeof how)) == GO_ON;
    *slash = '/';
    if (has_leapt)
        walk->rest = slash;
}

static int step(PathWalk *walk)
{
    walk->rest += strspn(walk->rest, "/");
    const size_t length = strcspn(walk->rest, "/");
    AUTO_FREE char *name = copy_prefix(walk->rest, length);
    walk->rest += length;
    const bool is_dots = is_one_of(name, ". ..");
    const int turned = position_turn_to(&walk->position, is_dots ? "" : name, &walk->current);
    if (turned < 0)
        return give_up(walk, is_dots ? "" : name, -turned);
    if (length == 0)
        return arrive(walk, "", PLACE_OCCUPIED, 0);
    if (is_dots) {
        walk->place->ending = length == 1 ? ENDS_IN_DOT : ENDS_IN_DOT_DOT;
        return step_dots(walk, name);
    }
    const bool is_last = walk->rest[strspn(walk->rest, "/")] == '\0';
    return is_last ? step_last(walk, name) : step_through(walk, name);
}

static int run_walk(PathWalk *walk)
{
    const char *const path = walk->lookup->path;
    const bool is_absolute = path && path[0] == '/';
    if (path && *path == '\0') {
        walk->place->error = ENOENT;
        return ARRIVED;
    }
    if (is_absolute && (walk->lookup->restrictions & RESOLVE_BENEATH)) {
        walk->place->error = EXDEV;
        return ARRIVED;
    }
    int result = is_absolute ? jump_to_root(walk) : jump_to(walk, open_start(walk), NULL);
    if (result == -EBADF) {
        walk->place->error = EBADF;
        return ARRIVED;
    }
    /* The kernel may have let a real path slip, as in the address of a datagram's sender. */
    const char *const apparent = view_apparent_path(walk->position.view, path);
    walk->position.is_diverted = walk->position.is_diverted || apparent != path;
    walk->text = copy_text(apparent ? apparent : "");
    walk->rest = walk->text;
    walk->place->ending = is_absolute ? ENDS_IN_ROOT : ENDS_IN_NAME;
    if (result == GO_ON)
        leap(walk);
    while (result == GO_ON)
        result = step(walk);
    return result;
}

int resolve_through(const View *view, MountTable *host, const Tracee *tracee, const Lookup *lookup,
                    Place *ret_place)
{
    *ret_place = PLACE_NOWHERE;
    PathWalk walk = {
        .host = host,
        .tracee = tracee,
        .lookup = lookup,
        .place = ret_place,
        .current = -1,
        .viewer = tracee->tid,
        .position = {.view = view},
    };
    const int result = run_walk(&walk);
    close_descriptor(&walk.current);
    position_free(&walk.position);
    free(walk.text);
    free(walk.foreign_link);
    if (result >= 0)
        return 0;
    place_free(ret_place);
    return result;
}

int resolve_and_open(const View *view, const char *path)
{
    if (!view->locate)
        return view_open_following(view, path, O_PATH);
    /* A link and its target can lie on different sides of such a view. */
    const Lookup lookup = {.directory = AT_FDCWD, .path = path, .known_root = view};
    MountTable mounts = {0};
    AUTO_PLACE Place place = PLACE_NOWHERE;
    const int result =
        resolve_through(view, &mounts, &(Tracee){getpid(), getpid()}, &lookup, &place);
    mounts_free(&mounts);
    if (result < 0 || place.error)
        return result < 0 ? result : -place.error;
    return view_open(view, place.path, O_PATH);
}

/* Takes out each "." and "..", as the kernel does where there is no link. */
static void normalize(char *path)
{
    char *end = path;
    for (const char *name = path; *(name += strspn(name, "/"));) {
        const size_t length = strcspn(name, "/");
        if (length == 2 && after_prefix(name, "..")) {
            while (end > path && *--end != '/')
                continue;
        } else if (length > 1 || *name != '.') {
            *end++ = '/';
            end = (char *)memmove(end, name, length) + length;
        }
        name += length;
    }
    end[end == path] = '\0';
}

bool resolve_without_links(const View *view, const Tracee *tracee, const Lookup *lookup,
                           Place *ret_place)
{
    *ret_place = PLACE_NOWHERE;
    const bool is_absolute = lookup->path && lookup->path[0] == '/';
    AUTO_FREE char *start =
        is_absolute ? NULL : proc_descriptor_link(tracee->tid, lookup->directory);
    if (lookup->restrictions || same_optional(lookup->path, "") ||
        (!is_absolute && (!start || start[0] != '/' || ends_with(start, " (deleted)"))))
        return false;
    if (!lookup->path) {
        ret_place->path = take_text(&start);
        return true;
    }
    AUTO_FREE char *path = start ? path_join(start, lookup->path) : copy_text(lookup->path);
    const int file =
        view_open(view, path, lookup->last == LAST_FOLLOWED ? O_PATH : O_PATH | O_NOFOLLOW);
    if (file < 0 && (file != -ENOENT || strstr(path, "..")))
        return false;
    normalize(path);
    ret_place->path = take_text(&path);
    ret_place->directory = file < 0 ? -1 : file;
    ret_place->error = file < 0 ? ENOENT : 0;
    return true;
}

bool resolve_finish(Place *place)
{
    place->name = copy_text("");
    if (place->error)
        return true;
    place->presence = PLACE_OCCUPIED;
    return place->directory >= 0 && describe(place->directory, "", place) == 0;
}
