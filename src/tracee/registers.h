/* A stopped thread's registers: the seam between the tracer and the processor. */
#pragma once

#include "tracee/tracee.h"

#include <stdbool.h>
#include <sys/user.h>

typedef struct {
    struct user_regs_struct raw;
#ifdef __aarch64__
    int number; /* of the call in progress, which is in no register */
#endif
} Registers;

/* If so, nothing after a call tells what that argument was. */
#ifdef __aarch64__
#define RESULT_REPLACES_FIRST_ARGUMENT true
#else
#define RESULT_REPLACES_FIRST_ARGUMENT false
#endif

/* What the kernel returns inside itself for a call that it will start again after a signal. */
enum {
    ERESTARTSYS = 512,
    ERESTART_RESTARTBLOCK = 516
};

static inline bool is_restart(long result)
{
    return result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK;
}

int registers_read(pid_t tid, Registers *ret_registers);
int registers_write(pid_t tid, const Registers *registers);

/* The register that leads to a thread's own storage, or 0. */
uint64_t registers_thread_pointer(pid_t tid);

/* At a call's entry: which it is. */
RawCall registers_call(const Registers *registers, Abi abi);

/*
 * At a signal's stop: the call that the thread has just left, with a negative number if there is
 * none or it is not known. `last` is the thread's last call that stopped.
 */
RawCall registers_interrupted_call(pid_t tid, const Registers *registers, Abi abi,
                                   const CallSite *last);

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

void registers_set_stack(Registers *registers, uint64_t address);
