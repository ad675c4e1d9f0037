/* The one table of system calls. It drives the filter, the decoding and the manual. */
#pragma once

#include "fs/resolve.h"
#include "model/effect.h"
#include "syscall/resources.h"
#include "tracee/tracee.h"

typedef struct Call Call;

/* The number of a call that an ABI lacks. */
enum {
    NO_NUMBER = -1
};

/* The kernel may have calls above this one that nobody has classed yet. */
enum {
    LAST_KNOWN_NUMBER = 469
};

/* Which argument holds something. 0, the default, is "none". */
typedef uint8_t Operand;
#define ARG(index) ((Operand)((index) + 1))

typedef enum {
    STOP_ALWAYS,
    STOP_NEVER,
    STOP_IF_WRITING,  /* open flags that can change something */
    STOP_IF_ANY_BITS, /* of `bits` */
    STOP_IF_NOT_NULL,
    STOP_IF_POSITIVE,
    STOP_IF_ONE_OF, /* `values` */
    STOP_UNLESS_ONE_OF,
} StopWhen;

/* What the filter checks, so that a harmless use of a call never stops. */
typedef struct {
    StopWhen when;
    Operand operand;
    uint32_t bits;
    const uint32_t *values;
    size_t value_count;
} Trigger;

typedef struct {
    const char *name;
    int numbers[ABI_COUNT];
    void (*decode)(Call *call);
    Trigger stop;

    /* The rest is for the decoder, which says what it uses. */
    Op op;
    LastComponent last;
    Operand at, path;
    Operand new_at, new_path;
    Operand flags;
    Operand subject;
    Operand watched;       /* it also stops if this is a descriptor that is being watched */
    int capability;        /* which one the kernel demands; 0, CAP_CHOWN, stands for none */
    Namespace confined_by; /* a namespace of the run's own that keeps the effect inside */
} Syscall;

/* A call that changes nothing outside its process, or only through a descriptor already judged. */
typedef struct {
    const char *name;
    int numbers[ABI_COUNT];
} HarmlessSyscall;

extern const Syscall syscalls[];
extern const size_t syscall_count;
extern const HarmlessSyscall harmless_syscalls[];
extern const size_t harmless_syscall_count;

/* These return NULL for a call that is harmless or unknown. */
const Syscall *syscall_by_number(Abi abi, long number);
const Syscall *syscall_by_name(const char *name);

/* The number of a call in either table, or NO_NUMBER. */
int syscall_number(Abi abi, const char *name);
