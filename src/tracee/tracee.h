/* A stopped thread, and the system call that it is making. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The ways into the kernel, each with call numbers of its own. */
typedef enum {
    ABI_X86_64,
    ABI_I386,
    ABI_AARCH64,
    ABI_COUNT, /* also stands for any other, such as 32-bit ARM */
} Abi;

#ifdef __aarch64__
#define ABI_NATIVE ABI_AARCH64
#define HAS_I386_ENTRY false
#else
#define ABI_NATIVE ABI_X86_64
#define HAS_I386_ENTRY true
#endif

/* Whether this machine has it. */
static inline bool abi_is_present(Abi abi)
{
    return abi == ABI_NATIVE || (abi == ABI_I386 && HAS_I386_ENTRY);
}

static inline size_t abi_word_size(Abi abi)
{
    return abi == ABI_I386 ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* The AUDIT_ARCH_ value by which seccomp and ptrace name an ABI, and the way back. */
uint32_t abi_audit_arch(Abi abi);
Abi abi_from_audit_arch(uint32_t arch);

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

/* A call, and the place from which it was made. */
typedef struct {
    RawCall call;
    uint64_t next_instruction; /* 0 if there is no call */
    uint64_t stack;
} CallSite;
