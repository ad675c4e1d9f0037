#include "syscall/views.h"

#include "syscall/decode.h"

#include <sys/inotify.h>

typedef struct {
    Syscall syscall; /* first, so that a row can be found from it; its numbers are in harmless.c */
    ViewKind kind;
} View;

static void decode_view(Call *call);

#define VIEW(call_name, view_kind, ...)                                        \
    {                                                                          \
        {.name = (call_name), .decode = decode_view, __VA_ARGS__}, (view_kind) \
    }
#define PATH .path = ARG(0)
#define LINK_PATH .path = ARG(0), .last = LAST_KEPT
#define AT_PATH .at = ARG(0), .path = ARG(1)

static const View views[] = {
    VIEW("stat", VIEW_STAT, PATH, .subject = ARG(1)),
    VIEW("lstat", VIEW_STAT, LINK_PATH, .subject = ARG(1)),
    VIEW("fstat", VIEW_STAT, .at = ARG(0), .subject = ARG(1)),
    VIEW("newfstatat", VIEW_STAT, AT_PATH, .subject = ARG(2), .flags = ARG(3)),
    VIEW("statx", VIEW_STATX, AT_PATH, .flags = ARG(2), .subject = ARG(4)),
    VIEW("stat64", VIEW_PATH, PATH),
    VIEW("lstat64", VIEW_PATH, LINK_PATH),
    VIEW("fstatat64", VIEW_PATH, AT_PATH, .flags = ARG(3)),
    VIEW("statfs", VIEW_PATH, PATH),
    VIEW("statfs64", VIEW_PATH, PATH),
    VIEW("access", VIEW_PATH, PATH),
    VIEW("faccessat", VIEW_PATH, AT_PATH),
    VIEW("faccessat2", VIEW_PATH, AT_PATH, .flags = ARG(3)),
    VIEW("readlink", VIEW_LINK, LINK_PATH, .subject = ARG(1)),
    VIEW("readlinkat", VIEW_LINK, AT_PATH, .last = LAST_KEPT, .subject = ARG(2)),
    VIEW("getxattr", VIEW_PATH, PATH),
    VIEW("lgetxattr", VIEW_PATH, LINK_PATH),
    VIEW("listxattr", VIEW_PATH, PATH),
    VIEW("llistxattr", VIEW_PATH, LINK_PATH),
    VIEW("getxattrat", VIEW_PATH, AT_PATH, .flags = ARG(2)),
    VIEW("listxattrat", VIEW_PATH, AT_PATH, .flags = ARG(2)),
    VIEW("file_getattr", VIEW_PATH, AT_PATH, .flags = ARG(4)),
    VIEW("chdir", VIEW_PATH, PATH),
    VIEW("inotify_add_watch", VIEW_WATCH, .path = ARG(1)),
    VIEW("getcwd", VIEW_CWD, .subject = ARG(0)),
    VIEW("getdents", VIEW_LISTING, .at = ARG(0), .subject = ARG(1)),
    VIEW("getdents64", VIEW_LISTING, .at = ARG(0), .subject = ARG(1)),
    VIEW("getsockname", VIEW_SOCKET_NAME, .subject = ARG(1)),
    VIEW("getpeername", VIEW_SOCKET_NAME, .subject = ARG(1)),
    VIEW("chroot", VIEW_ROOT, PATH),
};

const Syscall *view_by_number(Abi abi, long number)
{
    static const Syscall *index[ABI_COUNT][LAST_KNOWN_NUMBER + 1];
    static bool is_indexed[ABI_COUNT];
    for (size_t row = 0; !is_indexed[abi] && row < COUNT_OF(views); row++) {
        const int own = syscall_number(abi, views[row].syscall.name);
        if (own != NO_NUMBER)
            index[abi][own] = &views[row].syscall;
    }
    is_indexed[abi] = true;
    return number >= 0 && number <= LAST_KNOWN_NUMBER ? index[abi][number] : NULL;
}

ViewKind view_kind_of(const Syscall *syscall)
{
    return syscall && syscall->decode == decode_view ? ((const View *)syscall)->kind : VIEW_NONE;
}

static void decode_view(Call *call)
{
    const Syscall *const row = call->syscall;
    const uint64_t address = call_word(call, row->path);
    AUTO_FREE char *path = address ? call_read_path(call, address) : NULL;
    /* Without a path the call is about a descriptor, which the kernel finds by itself. */
    if (!path || !*path)
        return;
    const bool keeps_link = view_kind_of(row) == VIEW_WATCH
                                ? call_int(call, ARG(2)) & IN_DONT_FOLLOW
                                : call_int(call, row->flags) & AT_SYMLINK_NOFOLLOW;
    const Lookup lookup = {.directory = row->at ? call_int(call, row->at) : AT_FDCWD,
                           .path = path,
                           .last = keeps_link ? LAST_KEPT : row->last};
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (call_resolve(call, &lookup, &place) && call->holdings->decodes_reads)
        call_add_look(call, &place, path);
}
