/* A stopped thread's registers: the seam between the tracer and the processor. */
#pragma once

#include "tracee/tracee.h"

#include <stdbool.h>
#include <sys/user.h>

typedef struct {
    struct user_regs_struct raw;
} Registers;

/* What the kernel returns inside itself for a call that it will start again after a signal. */
enum {
    ERESTARTSYS = 512,
    ERESTARTNOHAND = 514,
    ERESTART_RESTARTBLOCK = 516
};

static inline bool is_restart(long result)
{
    return result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK;
}

/* The AUDIT_ARCH_ value by which seccomp and ptrace name an ABI, and the way back. */
uint32_t abi_audit_arch(Abi abi);
Abi abi_from_audit_arch(uint32_t arch);

int registers_read(pid_t tid, Registers *ret_registers);
int registers_write(pid_t tid, const Registers *registers);

/* The call that the thread is in or has just left; its number is negative if there is none. */
RawCall registers_call(const Registers *registers, Abi abi);
long registers_result(const Registers *registers, Abi abi);

/* At a call's entry: makes it another call. */
void registers_set_call(Registers *registers, const RawCall *call);
void registers_set_argument(Registers *registers, Abi abi, unsigned index, uint64_t value);

/* At a call's entry: skips it, with this result. */
void registers_skip_call(Registers *registers, long result);

/* After a call: changes its result. */
void registers_set_result(Registers *registers, long result);

/* After a call: goes back to the instruction that made it, to make `call`. */
void registers_repeat_call(Registers *registers, const RawCall *call);

/* An address just below the thread's stack where `size` bytes are free while it is in a call. */
uint64_t registers_scratch_address(const Registers *registers, size_t size);
