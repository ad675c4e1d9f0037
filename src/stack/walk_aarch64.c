/* What a walk must know of aarch64. */
#include "stack/walk.h"

#include "tracee/memory.h"
#include "tracee/registers.h"

#include <asm/ptrace.h>
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

/* mov x8, #139; svc #0 */
#define SIGNAL_RETURN_CODE 0xd4000001d2801168

bool walk_load_registers(Walk *walk)
{
    Registers registers;
    if (registers_read(walk->tid, &registers) < 0)
        return false;
    /* x0 to x30, sp and pc come first, in DWARF's order. */
    memcpy(walk->registers, &registers.raw, sizeof walk->registers);
    struct user_pac_mask masks;
    struct iovec room = {&masks, sizeof masks};
    if (ptrace(PTRACE_GETREGSET, walk->tid, (void *)NT_ARM_PAC_MASK, &room) == 0)
        walk->signature_bits = masks.insn_mask;
    return true;
}

bool walk_return_from_leaf(Walk *walk)
{
    walk->registers[WALK_INSTRUCTION_POINTER] = walk->registers[WALK_RETURN_ADDRESS];
    return true;
}

void walk_return_from_go_vfork(Walk *walk)
{
    walk_return_from_leaf(walk);
}

void walk_return_from_signal(Walk *walk)
{
    uint64_t code = 0;
    if (memory_read(walk->tid, walk->registers[WALK_INSTRUCTION_POINTER], &code, sizeof code) < 0 ||
        code != SIGNAL_RETURN_CODE)
        return;
    const uint64_t saved = walk->registers[WALK_STACK_POINTER] + sizeof(siginfo_t) +
                           offsetof(ucontext_t, uc_mcontext.regs);
    walk->is_interrupted =
        memory_read(walk->tid, saved, walk->registers, sizeof walk->registers) == 0;
}
