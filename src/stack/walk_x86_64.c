/* What a walk must know of x86-64. */
#include "stack/walk.h"

#include "tracee/registers.h"

enum {
    R12 = 12
};

bool walk_load_registers(Walk *walk)
{
    Registers registers;
    if (registers_read(walk->tid, &registers) < 0)
        return false;
    const struct user_regs_struct *const r = &registers.raw;
    const uint64_t numbered[WALK_REGISTER_COUNT] = {
        r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp, r->r8,
        r->r9,  r->r10, r->r11, r->r12, r->r13, r->r14, r->r15, r->rip,
    };
    memcpy(walk->registers, numbered, sizeof numbered);
    return true;
}

bool walk_return_from_leaf(Walk *walk)
{
    const uint64_t top = walk->registers[WALK_STACK_POINTER];
    walk->registers[WALK_STACK_POINTER] += sizeof top;
    return walk_read_word(walk, top, &walk->registers[WALK_INSTRUCTION_POINTER]);
}

/* Its return address is kept off the stack, where the child would overwrite it. */
void walk_return_from_go_vfork(Walk *walk)
{
    walk->registers[WALK_INSTRUCTION_POINTER] = walk->registers[R12];
}

/* The C library has unwind rules for it. */
void walk_return_from_signal(Walk *walk)
{
    (void)walk;
}
