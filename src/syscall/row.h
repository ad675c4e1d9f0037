/*
 * A row of the tables of system calls. What is special about a call is a field here, never a
 * comparison with its name. Each field's zero means "nothing special".
 */
#pragma once

#include "fs/resolve.h"
#include "model/effect.h"
#include "syscall/resources.h"
#include "tracee/tracee.h"

typedef struct Call Call;

enum {
    NO_NUMBER = -1,         /* for a call that an ABI lacks */
    LAST_KNOWN_NUMBER = 469 /* the kernel may have calls above it that nobody has classed yet */
};

/* Which argument holds something. 0, the default, is "none". */
typedef uint8_t Operand;
#define ARG(index) ((Operand)((index) + 1))

typedef enum {
    STOP_ALWAYS,
    STOP_NEVER,
    STOP_IF_WRITING,  /* open flags that can change something */
    STOP_IF_ANY_BITS, /* of `constant` */
    STOP_IF_ABOVE,    /* `constant`, unsigned */
    STOP_IF_NOT_NULL,
    STOP_IF_POSITIVE,
    STOP_IF_ONE_OF, /* `values` */
    STOP_UNLESS_ONE_OF,
} StopWhen;

/* What the filter checks, so that a harmless use of a call never stops. */
typedef struct {
    StopWhen when;
    Operand operand;
    uint32_t constant;
    const uint32_t *values;
    size_t value_count;
} Trigger;

/* The structure that a call takes, where that tells it from its relatives. */
typedef enum {
    LAYOUT_NONE,
    LAYOUT_TIMESPEC, /* with fields as wide as the ABI's words */
    LAYOUT_TIMESPEC64,
    LAYOUT_DIRENT64,
    LAYOUT_OPEN_HOW,
    LAYOUT_IOVEC,
    LAYOUT_MSGHDR,
} Layout;

/* What a harmless call looks at. It stops only under redirection, or if reads are decoded. */
typedef enum {
    INSPECTS_NONE,
    INSPECTS_PATH,
    INSPECTS_STAT,  /* `subject` is the struct stat */
    INSPECTS_STATX, /* `subject` is the struct statx */
    INSPECTS_LINK,  /* `subject` is the buffer, and its size follows */
    INSPECTS_INOTIFY,
    INSPECTS_CWD,
    INSPECTS_LISTING,
    INSPECTS_SOCKET_NAME,
    INSPECTS_ROOT,
} InspectionKind;

typedef enum {
    ARGUMENT_UNUSED,
    ARGUMENT_NUMBER,
    ARGUMENT_STRING,
    ARGUMENT_DESCRIPTOR,
} ArgumentType;

typedef struct {
    const char *name;
    InspectionKind inspects;
    int numbers[ABI_COUNT];
    void (*decode)(
        Call *call); /* NULL for a harmless call; rows give it straight after `numbers` */
    Trigger stop;

    /* For the decoder, which says what it uses. */
    Op op;
    LastComponent last;
    Operand at, path;
    Operand new_at, new_path;
    Operand flags;
    Operand subject;
    Operand address;     /* a sockaddr, and its size follows; with LAYOUT_MSGHDR, the header */
    Operand intercepted; /* it also stops if writes to this descriptor are intercepted */
    Layout layout;
    IpcFamily family;
    int capability;        /* which one the kernel demands; 0, CAP_CHOWN, stands for none */
    Namespace confined_by; /* a namespace of the run's own that keeps the effect inside */
    int read_only_error;   /* its errno for a descriptor that is not open for writing */

    bool enters;       /* it inspects what a directory holds, and not just its entry */
    bool changes_root; /* or the mount namespace, which brings a root of its own */

    /* Its caller goes on to use a descriptor, an id or a reply, which a made-up 0 does not give. */
    bool is_unfakeable;

    /* For when a signal cuts it short. */
    bool is_done_despite_eintr;
    bool receives;     /* so a short count is final, unless `flags` has MSG_WAITALL */
    const char *piece; /* the call that moves the rest of its data, one buffer at a time */
    const Trigger *interruptible; /* when a signal ends it for good, if it does not always stop */

    /* For making it in another way. */
    const char *by_path;           /* the call that takes a path in place of its descriptor */
    const char *successor;         /* the call that serves where an ABI lacks this one */
    const ArgumentType *signature; /* ARGUMENT_COUNT of them, for a call that changes mounts */
} Syscall;
