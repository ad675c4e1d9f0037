/* Calls that only look at files. They stop only where a lens must answer them, or a path is hidden.
 */
#pragma once

#include "syscall/table.h"

typedef enum {
    VIEW_NONE,
    VIEW_PATH,
    VIEW_STAT,  /* `subject` is the struct stat */
    VIEW_STATX, /* `subject` is the struct statx */
    VIEW_LINK,  /* `subject` is the buffer, and its size follows */
    VIEW_WATCH,
    VIEW_CWD,
    VIEW_LISTING,
    VIEW_SOCKET_NAME,
    VIEW_ROOT,
} ViewKind;

/* Returns NULL for any other call. */
const Syscall *view_by_number(Abi abi, long number);

ViewKind view_kind_of(const Syscall *syscall);
