/* A stopped thread, and the system call that it is making. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The ways into the kernel, each with call numbers of its own. */
typedef enum {
    ABI_NATIVE,
    ABI_I386,
    ABI_COUNT,
} Abi;

enum {
    ARGUMENT_COUNT = 6
};

typedef struct {
    pid_t tid;
    pid_t pid;
} Tracee;

typedef struct {
    Abi abi;
    long number;
    uint64_t arguments[ARGUMENT_COUNT];
} RawCall;

static inline size_t abi_word_size(Abi abi)
{
    return abi == ABI_I386 ? sizeof(uint32_t) : sizeof(uint64_t);
}
