/* Go code has no unwind tables, but each function that uses the stack keeps a frame pointer. */
#include "stack/walk.h"

#include "base/text.h"

static bool is_in(const Walk *walk, const char *function)
{
    return same_text(walk->stack.frames[walk->stack.count - 1].function, function);
}

static bool step(Walk *walk)
{
    uint64_t *const registers = walk->registers;
    if (walk->depth == 1 && is_in(walk, "syscall.rawVforkSyscall")) {
        walk_return_from_go_vfork(walk);
        return true;
    }
    if (walk->depth == 1 && !walk->site->has_go_frame)
        return walk_return_from_leaf(walk);
    const uint64_t frame = registers[WALK_FRAME_POINTER];
    return frame != 0 &&
           walk_read_word(walk, frame + sizeof frame, &registers[WALK_INSTRUCTION_POINTER]) &&
           walk_read_word(walk, frame, &registers[WALK_FRAME_POINTER]);
}

void walk_go(Walk *walk)
{
    walk->is_interrupted = false;
    while (walk_is_in_go(walk) && !is_in(walk, "runtime.goexit"))
        if (!step(walk) || !walk_arrive(walk))
            return;
}
