#include "stack/walk.h"

#include "base/memory.h"
#include "tracee/memory.h"

enum {
    DEEPEST_WALK = 256
};

bool walk_start(Walk *walk, pid_t tid, CodeMap *map)
{
    *walk = (Walk){.tid = tid, .map = map};
    return walk_load_registers(walk) && walk_arrive(walk);
}

static void add_frame(Walk *walk, const Frame *frame)
{
    APPEND(walk->stack.frames, walk->stack.count,
           (Frame){copy_optional(frame->function), copy_optional(walk->code.path),
                   copy_optional(frame->file), .line = frame->line});
}

bool walk_arrive(Walk *walk)
{
    walk->registers[WALK_INSTRUCTION_POINTER] &= ~walk->signature_bits;
    if (walk->depth > 0)
        walk_return_from_signal(walk);
    /* A damaged frame can give itself as its caller. */
    if (memcmp(walk->last_registers, walk->registers, sizeof walk->registers) == 0)
        return false;
    memcpy(walk->last_registers, walk->registers, sizeof walk->registers);
    /* What follows a call may belong to the next line, or even to the next function. */
    const uint64_t address = walk->registers[WALK_INSTRUCTION_POINTER] - !walk->is_interrupted;
    if (address == UINT64_MAX || !code_map_find(walk->map, walk->tid, address, &walk->code))
        return false;
    walk->site = walk->code.module ? module_site(walk->code.module, walk->code.address) : NULL;
    if (!walk->site)
        add_frame(walk, &(Frame){0});
    for (size_t i = 0; walk->site && i < walk->site->frames.count; i++)
        add_frame(walk, &walk->site->frames.frames[i]);
    return ++walk->depth < DEEPEST_WALK;
}

bool walk_read_word(Walk *walk, uint64_t address, uint64_t *ret_word)
{
    const uint64_t offset = address % sizeof walk->page;
    const uint64_t page = address - offset;
    if (page == 0 || offset > sizeof walk->page - sizeof *ret_word)
        return memory_read(walk->tid, address, ret_word, sizeof *ret_word) == 0;
    if (walk->page_address != page) {
        walk->page_address = 0;
        if (memory_read(walk->tid, page, walk->page, sizeof walk->page) < 0)
            return false;
        walk->page_address = page;
    }
    memcpy(ret_word, walk->page + offset, sizeof *ret_word);
    return true;
}
