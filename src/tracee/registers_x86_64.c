#include "tracee/registers.h"

#include "base/file.h"
#include "tracee/memory.h"

#include <sys/ptrace.h>

enum {
    CALL_INSTRUCTION_SIZE = 2,
    INT_0X80 = 0x80cd,
    RED_ZONE = 128,
    STACK_ALIGNMENT = 16
};

typedef unsigned long long Register;

int registers_read(pid_t tid, Registers *ret_registers)
{
    return or_errno(ptrace(PTRACE_GETREGS, tid, NULL, &ret_registers->raw));
}

int registers_write(pid_t tid, const Registers *registers)
{
    return or_errno(ptrace(PTRACE_SETREGS, tid, NULL, &registers->raw));
}

static Register *argument_register(Registers *registers, Abi abi, unsigned index)
{
    struct user_regs_struct *const r = &registers->raw;
    Register *const native[] = {&r->rdi, &r->rsi, &r->rdx, &r->r10, &r->r8, &r->r9};
    Register *const narrow[] = {&r->rbx, &r->rcx, &r->rdx, &r->rsi, &r->rdi, &r->rbp};
    return abi == ABI_I386 ? narrow[index] : native[index];
}

RawCall registers_call(const Registers *registers, Abi abi)
{
    Registers copy = *registers;
    RawCall call = {.abi = abi, .number = (int)registers->raw.orig_rax};
    for (unsigned i = 0; i < ARGUMENT_COUNT; i++) {
        const Register value = *argument_register(&copy, abi, i);
        call.arguments[i] = abi == ABI_I386 ? (uint32_t)value : value;
    }
    return call;
}

RawCall registers_interrupted_call(pid_t tid, const Registers *registers, Abi abi,
                                   const CallSite *last)
{
    (void)last;
    RawCall call = registers_call(registers, abi);
    /* At the start of an i386 handler the number is still there, and the signal's is the result. */
    uint16_t before = 0;
    if (abi == ABI_I386 &&
        (memory_read(tid, registers->raw.rip - sizeof before, &before, sizeof before) < 0 ||
         before != INT_0X80))
        call.number = -1;
    return call;
}

long registers_result(const Registers *registers, Abi abi)
{
    return abi == ABI_I386 ? (int)registers->raw.rax : (long)registers->raw.rax;
}

void registers_set_argument(Registers *registers, Abi abi, unsigned index, uint64_t value)
{
    *argument_register(registers, abi, index) = value;
}

void registers_set_call(Registers *registers, const RawCall *call)
{
    const RawCall current = registers_call(registers, call->abi);
    registers->raw.orig_rax = (Register)call->number;
    /* An argument that stays keeps the upper half of its register, which a 32-bit call ignores. */
    for (unsigned i = 0; i < ARGUMENT_COUNT; i++)
        if (call->arguments[i] != current.arguments[i])
            registers_set_argument(registers, call->abi, i, call->arguments[i]);
}

void registers_skip_call(Registers *registers, long result)
{
    registers->raw.orig_rax = (Register)-1;
    registers_set_result(registers, result);
}

void registers_set_result(Registers *registers, long result)
{
    registers->raw.rax = (Register)result;
}

void registers_repeat_call(Registers *registers, const RawCall *call)
{
    registers_set_call(registers, call);
    registers_skip_call(registers, call->number);
    registers->raw.rip -= CALL_INSTRUCTION_SIZE;
}

uint64_t registers_scratch_address(const Registers *registers, size_t size)
{
    return (registers->raw.rsp - RED_ZONE - size) & ~(Register)(STACK_ALIGNMENT - 1);
}

void registers_set_stack(Registers *registers, uint64_t address)
{
    registers->raw.rsp = address;
}

uint64_t registers_thread_pointer(pid_t tid)
{
    Registers registers;
    return registers_read(tid, &registers) < 0 ? 0 : registers.raw.fs_base;
}
