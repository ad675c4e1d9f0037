/*
 * Follows the unwind rules that libdw reads. Its own walker would load every module again for
 * each process, and many runners start a process for each test.
 */
#include "stack/walk.h"

#include "base/memory.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* The rules that compilers write need one value, and not DWARF's whole stack machine. */
typedef struct {
    uint64_t number;
    bool is_address; /* of the value that is wanted */
} Value;

static bool from_register(const Walk *walk, uint64_t number, uint64_t offset, Value *value)
{
    if (number >= WALK_REGISTER_COUNT)
        return false;
    value->number = walk->registers[number] + offset;
    return true;
}

static bool apply(Walk *walk, const Dwarf_Op *op, uint64_t frame_address, Value *value)
{
    switch (op->atom) {
    case DW_OP_call_frame_cfa:
        value->number = frame_address;
        return true;
    case DW_OP_plus_uconst:
        value->number += op->number;
        return true;
    case DW_OP_deref:
        return walk_read_word(walk, value->number, &value->number);
    case DW_OP_stack_value:
        value->is_address = false;
        return true;
    case DW_OP_regx:
        value->is_address = false;
        return from_register(walk, op->number, 0, value);
    case DW_OP_bregx:
        return from_register(walk, op->number, op->number2, value);
    default:
        return from_register(walk, (uint64_t)op->atom - DW_OP_breg0, op->number, value);
    }
}

static bool evaluate(Walk *walk, const Dwarf_Op *ops, size_t count, uint64_t frame_address,
                     Value *ret_value)
{
    *ret_value = (Value){.is_address = true};
    for (size_t i = 0; i < count; i++)
        if (!apply(walk, &ops[i], frame_address, ret_value))
            return false;
    return count > 0;
}

/* Returns false, and leaves the value, for a register that the function has not saved. */
static bool restore(Walk *walk, Dwarf_Frame *rules, int number, uint64_t frame_address,
                    uint64_t *ret_value)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    Value value;
    if (dwarf_frame_register(rules, number, room, &ops, &count) != 0 ||
        !evaluate(walk, ops, count, frame_address, &value))
        return false;
    if (value.is_address)
        return walk_read_word(walk, value.number, ret_value);
    *ret_value = value.number;
    return true;
}

bool walk_step_with_libdw(Walk *walk, Dwarf_Frame *rules)
{
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    Value frame;
    if (dwarf_frame_cfa(rules, &ops, &count) != 0 || !evaluate(walk, ops, count, 0, &frame))
        return false;
    uint64_t caller[WALK_REGISTER_COUNT];
    memcpy(caller, walk->registers, sizeof caller);
    caller[WALK_STACK_POINTER] = frame.number;
    /* Only a frame that has called nothing can still have its return address in a register. */
    const bool may_be_leaf = WALK_RETURN_ADDRESS != WALK_INSTRUCTION_POINTER &&
                             (walk->depth == 1 || walk->is_interrupted);
    for (int number = 0; number <= WALK_RETURN_ADDRESS; number++)
        if (!restore(walk, rules, number, frame.number, &caller[number]) &&
            number == WALK_RETURN_ADDRESS && !may_be_leaf)
            return false;
    caller[WALK_INSTRUCTION_POINTER] = caller[WALK_RETURN_ADDRESS];
    dwarf_frame_info(rules, NULL, NULL, &walk->is_interrupted);
    memcpy(walk->registers, caller, sizeof caller);
    return true;
}
