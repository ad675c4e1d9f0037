#include "syscall/inspection.h"

#include "syscall/decode.h"

#include <sys/inotify.h>

typedef struct {
    Syscall syscall; /* first, so that a row can be found from it; its numbers are in harmless.c */
    InspectionKind kind;
} Inspection;

static void decode_inspection(Call *call);

#define INSPECTION(call_name, view_kind, ...)                                        \
    {                                                                                \
        {.name = (call_name), .decode = decode_inspection, __VA_ARGS__}, (view_kind) \
    }
#define PATH .path = ARG(0)
#define LINK_PATH .path = ARG(0), .last = LAST_KEPT
#define AT_PATH .at = ARG(0), .path = ARG(1)

static const Inspection inspections[] = {
    INSPECTION("stat", INSPECTS_STAT, PATH, .subject = ARG(1)),
    INSPECTION("lstat", INSPECTS_STAT, LINK_PATH, .subject = ARG(1)),
    INSPECTION("fstat", INSPECTS_STAT, .at = ARG(0), .subject = ARG(1)),
    INSPECTION("newfstatat", INSPECTS_STAT, AT_PATH, .subject = ARG(2), .flags = ARG(3)),
    INSPECTION("statx", INSPECTS_STATX, AT_PATH, .flags = ARG(2), .subject = ARG(4)),
    INSPECTION("stat64", INSPECTS_PATH, PATH),
    INSPECTION("lstat64", INSPECTS_PATH, LINK_PATH),
    INSPECTION("fstatat64", INSPECTS_PATH, AT_PATH, .flags = ARG(3)),
    INSPECTION("statfs", INSPECTS_PATH, PATH),
    INSPECTION("statfs64", INSPECTS_PATH, PATH),
    INSPECTION("access", INSPECTS_PATH, PATH),
    INSPECTION("faccessat", INSPECTS_PATH, AT_PATH),
    INSPECTION("faccessat2", INSPECTS_PATH, AT_PATH, .flags = ARG(3)),
    INSPECTION("readlink", INSPECTS_LINK, LINK_PATH, .subject = ARG(1)),
    INSPECTION("readlinkat", INSPECTS_LINK, AT_PATH, .last = LAST_KEPT, .subject = ARG(2)),
    INSPECTION("getxattr", INSPECTS_PATH, PATH),
    INSPECTION("lgetxattr", INSPECTS_PATH, LINK_PATH),
    INSPECTION("listxattr", INSPECTS_PATH, PATH),
    INSPECTION("llistxattr", INSPECTS_PATH, LINK_PATH),
    INSPECTION("getxattrat", INSPECTS_PATH, AT_PATH, .flags = ARG(2)),
    INSPECTION("listxattrat", INSPECTS_PATH, AT_PATH, .flags = ARG(2)),
    INSPECTION("file_getattr", INSPECTS_PATH, AT_PATH, .flags = ARG(4)),
    INSPECTION("chdir", INSPECTS_PATH, PATH),
    INSPECTION("inotify_add_watch", INSPECTS_WATCH, .path = ARG(1)),
    INSPECTION("getcwd", INSPECTS_CWD, .subject = ARG(0)),
    INSPECTION("getdents", INSPECTS_LISTING, .at = ARG(0), .subject = ARG(1)),
    INSPECTION("getdents64", INSPECTS_LISTING, .at = ARG(0), .subject = ARG(1)),
    INSPECTION("getsockname", INSPECTS_SOCKET_NAME, .subject = ARG(1)),
    INSPECTION("getpeername", INSPECTS_SOCKET_NAME, .subject = ARG(1)),
    INSPECTION("chroot", INSPECTS_ROOT, PATH),
};

const Syscall *inspection_by_number(Abi abi, long number)
{
    static const Syscall *index[ABI_COUNT][LAST_KNOWN_NUMBER + 1];
    static bool is_indexed[ABI_COUNT];
    for (size_t row = 0; !is_indexed[abi] && row < COUNT_OF(inspections); row++) {
        const int own = syscall_number(abi, inspections[row].syscall.name);
        if (own != NO_NUMBER)
            index[abi][own] = &inspections[row].syscall;
    }
    is_indexed[abi] = true;
    return number >= 0 && number <= LAST_KNOWN_NUMBER ? index[abi][number] : NULL;
}

InspectionKind inspection_kind_of(const Syscall *syscall)
{
    return syscall && syscall->decode == decode_inspection ? ((const Inspection *)syscall)->kind
                                                           : INSPECTS_NONE;
}

static void decode_inspection(Call *call)
{
    const Syscall *const row = call->syscall;
    const uint64_t address = call_word(call, row->path);
    AUTO_FREE char *path = address ? call_read_path(call, address) : NULL;
    /* Without a path the call is about a descriptor, which the kernel finds by itself. */
    if (!path || !*path)
        return;
    const bool keeps_link = inspection_kind_of(row) == INSPECTS_WATCH
                                ? call_int(call, ARG(2)) & IN_DONT_FOLLOW
                                : call_int(call, row->flags) & AT_SYMLINK_NOFOLLOW;
    const Lookup lookup = {.directory = row->at ? call_int(call, row->at) : AT_FDCWD,
                           .path = path,
                           .last = keeps_link ? LAST_KEPT : row->last};
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (call_resolve(call, &lookup, &place) && call->resources->decodes_reads)
        call_add_look(call, &place, path);
}
