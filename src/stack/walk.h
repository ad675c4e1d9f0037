/* A walk up one thread's stack, and the unwinders that can lead it. */
#pragma once

#include "stack/code_map.h"
#include "stack/debug_info.h"

/* The registers, as DWARF and libunwind number them. */
enum {
#ifdef __aarch64__
    WALK_FRAME_POINTER = 29,
    WALK_RETURN_ADDRESS = 30,
    WALK_STACK_POINTER = 31,
    WALK_INSTRUCTION_POINTER = 32,
#else
    WALK_FRAME_POINTER = 6,
    WALK_STACK_POINTER = 7,
    WALK_RETURN_ADDRESS = 16,
    WALK_INSTRUCTION_POINTER = 16,
#endif
    WALK_REGISTER_COUNT,
};

typedef struct {
    pid_t tid;
    CodeMap *map;
    uint64_t registers[WALK_REGISTER_COUNT]; /* as they are in the frame that it has reached */
    bool is_interrupted; /* that frame was left by a signal, and not by a call */
    Code code;           /* these two describe that frame */
    Site *site;
    size_t depth;
    uint64_t signature_bits; /* of a return address, where the processor signs those */
    uint64_t last_registers[WALK_REGISTER_COUNT];
    Stack stack;
    uint64_t page_address; /* the memory that was read last, or 0 */
    char page[4096];
} Walk;

/* From the registers that have been loaded. */
void walk_to_end(Walk *walk);

bool walk_read_word(Walk *walk, uint64_t address, uint64_t *ret_word);

/* Each processor has its own of the next four. */
bool walk_load_registers(Walk *walk);

/* Sets the registers as a return would, from a function that has nothing on the stack. */
bool walk_return_from_leaf(Walk *walk);
void walk_return_from_go_vfork(Walk *walk);

/* If the frame is the code without unwind rules that ends a signal handler, goes past that. */
void walk_return_from_signal(Walk *walk);

bool walk_has_libunwind_rules(Walk *walk);

/* These two set the registers to the caller's. They return false at the end of the stack. */
bool walk_step_with_libunwind(Walk *walk);
bool walk_step_with_libdw(Walk *walk, struct Dwarf_Frame_s *rules);
