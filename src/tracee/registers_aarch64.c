#include "tracee/registers.h"

#include "base/file.h"

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

enum {
    CALL_INSTRUCTION_SIZE = 4,
    NUMBER_REGISTER = 8,
    NO_CALL = -1,
    /* The ABI has no red zone, but Go saves a frame pointer below the stack. */
    BELOW_STACK = 16,
    STACK_ALIGNMENT = 16
};

static int exchange(enum __ptrace_request request, pid_t tid, uintptr_t set, struct iovec bytes)
{
    const size_t size = bytes.iov_len;
    const int result = or_errno(ptrace(request, tid, (void *)set, &bytes));
    /* A 32-bit program has a smaller set. */
    return result == 0 && bytes.iov_len != size ? -ENOEXEC : result;
}

static int exchange_all(enum __ptrace_request request, pid_t tid, Registers *registers)
{
    const struct iovec general = {&registers->raw, sizeof registers->raw};
    const struct iovec number = {&registers->number, sizeof registers->number};
    const int result = exchange(request, tid, NT_PRSTATUS, general);
    return result < 0 ? result : exchange(request, tid, NT_ARM_SYSTEM_CALL, number);
}

int registers_read(pid_t tid, Registers *ret_registers)
{
    return exchange_all(PTRACE_GETREGSET, tid, ret_registers);
}

int registers_write(pid_t tid, const Registers *registers)
{
    Registers copy = *registers;
    return exchange_all(PTRACE_SETREGSET, tid, &copy);
}

RawCall registers_call(const Registers *registers, Abi abi)
{
    RawCall call = {.abi = abi, .number = registers->number};
    memcpy(call.arguments, registers->raw.regs, sizeof call.arguments);
    return call;
}

/* By now the kernel has forgotten the call, and the result has replaced its first argument. */
RawCall registers_interrupted_call(pid_t tid, const Registers *registers, Abi abi,
                                   const CallSite *last)
{
    (void)tid;
    const struct user_regs_struct *const r = &registers->raw;
    bool is_last = r->pc == last->next_instruction && r->sp == last->stack &&
                   (int)r->regs[NUMBER_REGISTER] == last->call.number;
    for (size_t i = 1; i < ARGUMENT_COUNT; i++)
        is_last = is_last && r->regs[i] == last->call.arguments[i];
    return is_last ? last->call : (RawCall){.abi = abi, .number = NO_CALL};
}

long registers_result(const Registers *registers, Abi abi)
{
    (void)abi;
    return (long)registers->raw.regs[0];
}

void registers_set_argument(Registers *registers, Abi abi, unsigned index, uint64_t value)
{
    (void)abi;
    registers->raw.regs[index] = value;
}

void registers_set_call(Registers *registers, const RawCall *call)
{
    registers->number = (int)call->number;
    memcpy(registers->raw.regs, call->arguments, sizeof call->arguments);
}

void registers_skip_call(Registers *registers, long result)
{
    registers->number = NO_CALL;
    registers_set_result(registers, result);
}

void registers_set_result(Registers *registers, long result)
{
    registers->raw.regs[0] = (uint64_t)result;
}

void registers_repeat_call(Registers *registers, const RawCall *call)
{
    registers_set_call(registers, call);
    registers->number = NO_CALL;
    if ((int)registers->raw.regs[NUMBER_REGISTER] != call->number)
        registers->raw.regs[NUMBER_REGISTER] = (uint64_t)call->number;
    registers->raw.pc -= CALL_INSTRUCTION_SIZE;
}

uint64_t registers_scratch_address(const Registers *registers, size_t size)
{
    return (registers->raw.sp - BELOW_STACK - size) & ~(uint64_t)(STACK_ALIGNMENT - 1);
}

void registers_set_stack(Registers *registers, uint64_t address)
{
    registers->raw.sp = address;
}

uint64_t registers_thread_pointer(pid_t tid)
{
    uint64_t pointer = 0;
    exchange(PTRACE_GETREGSET, tid, NT_ARM_TLS, (struct iovec){&pointer, sizeof pointer});
    return pointer;
}
