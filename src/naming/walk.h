/* A walk up one thread's stack, and the unwinders that can lead it. */
#pragma once

#include "naming/code_map.h"

/* x86-64's registers, as DWARF numbers them. */
enum {
    WALK_FRAME_POINTER = 6,
    WALK_STACK_POINTER = 7,
    WALK_R12 = 12,
    WALK_INSTRUCTION_POINTER = 16,
    WALK_REGISTER_COUNT,
};

typedef struct {
    pid_t tid;
    CodeMap *map;
    uint64_t registers[WALK_REGISTER_COUNT]; /* as they are in the frame that it has reached */
    bool is_interrupted; /* that frame was left by a signal, and not by a call */
    Code code;           /* these two describe that frame */
    const Site *site;
    size_t depth;
    uint64_t last_registers[WALK_REGISTER_COUNT];
    Stack stack;
    uint64_t page_address; /* the memory that was read last, or 0 */
    char page[4096];
} Walk;

/* Starts at the thread's innermost frame. Returns false if there is none to be seen. */
bool walk_start(Walk *walk, pid_t tid, CodeMap *map);

/* Adds the frame that the registers now describe. Returns false if the walk ends here. */
bool walk_arrive(Walk *walk);

bool walk_read_word(Walk *walk, uint64_t address, uint64_t *ret_word);

/* Sets the registers as a return would, from a function that has nothing on the stack. */
bool walk_return_from_leaf(Walk *walk);

static inline bool walk_is_in_go(const Walk *walk)
{
    return walk->site && walk->site->is_go;
}

/* These two go on to the end of the stack and return false, or as far as Go code. */
bool walk_with_libdw(Walk *walk);
bool walk_with_libunwind(Walk *walk);

void walk_go(Walk *walk);
