#include "stack/stack.h"

#include "base/memory.h"
#include "base/text.h"
#include "config.h"
#include "stack/background_walk.h"
#include "stack/walk.h"
#include "tracee/memory.h"

struct Unwinder {
    CodeMap map;
    Map prepared; /* the threads that have had their background walk */
};

enum {
    DEEPEST_WALK = 256
};

static void add_frame(Walk *walk, const Frame *frame)
{
    APPEND(walk->stack.frames, walk->stack.count,
           (Frame){copy_optional(frame->function), copy_optional(walk->code.path),
                   copy_optional(frame->file), .line = frame->line});
}

/* Adds the frame that the registers now describe. Returns false if the walk ends here. */
static bool walk_arrive(Walk *walk)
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

static bool step(Walk *walk)
{
    if (!walk->site)
        return false;
    if (walk_has_libunwind_rules(walk))
        return walk_step_with_libunwind(walk);
#ifdef HAVE_LIBDW
    /*
     * libunwind finds rules only through .eh_frame_hdr, which a static program from gcc lacks and
     * which does not cover .debug_frame. It also refuses some valid rules.
     */
    struct Dwarf_Frame_s *const rules =
        debug_info_frame_rules(walk->code.module->details, walk->code.address);
    if (rules)
        return walk_step_with_libdw(walk, rules);
#endif
    /* The C library's clone has no rules where it makes its call, and no frame either. */
    return walk->depth == 1 && walk_return_from_leaf(walk);
}

static bool is_in_go(const Walk *walk)
{
    return walk->site && walk->site->is_go;
}

static bool is_in(const Walk *walk, const char *function)
{
    return same_text(walk->stack.frames[walk->stack.count - 1].function, function);
}

/* Go code has no unwind tables, but each function that uses the stack keeps a frame pointer. */
static bool step_in_go(Walk *walk)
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

void walk_to_end(Walk *walk)
{
    bool goes_on = walk_arrive(walk);
    while (goes_on && !is_in_go(walk))
        goes_on = step(walk) && walk_arrive(walk);
    walk->is_interrupted = false;
    while (goes_on && is_in_go(walk) && !is_in(walk, "runtime.goexit"))
        goes_on = step_in_go(walk) && walk_arrive(walk);
    modules_trim();
}

void stack_take(Unwinder **unwinder, const Tracee *tracee, Stack *ret_stack)
{
    background_walk_finish();
    if (!*unwinder)
        *unwinder = NEW(Unwinder);
    (*unwinder)->map.is_fresh = false;
    Walk walk = {.tid = tracee->tid, .map = &(*unwinder)->map};
    if (walk_load_registers(&walk))
        walk_to_end(&walk);
    *ret_stack = walk.stack;
}

bool stack_take_if_quick(Unwinder **unwinder, const Tracee *tracee, Stack *ret_stack)
{
    if (background_walk_is_running())
        return false;
    /* A file that could not be read would be tried for ever. */
    if (!*unwinder || !map_remove(&(*unwinder)->prepared, NUMBER_KEY(tracee->tid))) {
        modules_begin_refusing();
        stack_take(unwinder, tracee, ret_stack);
        if (!modules_end_refusing())
            return true;
        stack_free(ret_stack);
        background_walk_start(tracee->tid);
    }
    if (background_walk_is_running()) {
        map_put(&(*unwinder)->prepared, NUMBER_KEY(tracee->tid), *unwinder);
        return false;
    }
    stack_take(unwinder, tracee, ret_stack);
    return true;
}

void unwinder_free(Unwinder *unwinder)
{
    if (!unwinder)
        return;
    code_map_free(&unwinder->map);
    map_free(&unwinder->prepared, NULL);
    free(unwinder);
}
