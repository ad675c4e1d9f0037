/* Calls that only look at files. They stop only where a lens must answer them, or a path is hidden.
 */
#pragma once

#include "syscall/table.h"

typedef enum {
    INSPECTS_NONE,
    INSPECTS_PATH,
    INSPECTS_STAT,  /* `subject` is the struct stat */
    INSPECTS_STATX, /* `subject` is the struct statx */
    INSPECTS_LINK,  /* `subject` is the buffer, and its size follows */
    INSPECTS_WATCH,
    INSPECTS_CWD,
    INSPECTS_LISTING,
    INSPECTS_SOCKET_NAME,
    INSPECTS_ROOT,
} InspectionKind;

/* Returns NULL for any other call. */
const Syscall *inspection_by_number(Abi abi, long number);

InspectionKind inspection_kind_of(const Syscall *syscall);
