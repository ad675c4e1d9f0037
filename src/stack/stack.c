#include "stack/stack.h"

#include "base/memory.h"
#include "config.h"
#include "stack/walk.h"

struct Unwinder {
    CodeMap map;
};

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

void stack_take(Unwinder **unwinder, const Tracee *tracee, Stack *ret_stack)
{
    if (!*unwinder)
        *unwinder = NEW(Unwinder);
    (*unwinder)->map.is_fresh = false;
    Walk walk;
    bool goes_on = walk_start(&walk, tracee->tid, &(*unwinder)->map);
    while (goes_on && !walk_is_in_go(&walk))
        goes_on = step(&walk) && walk_arrive(&walk);
    if (goes_on)
        walk_go(&walk);
    *ret_stack = walk.stack;
    modules_trim();
}

void unwinder_free(Unwinder *unwinder)
{
    if (unwinder)
        code_map_free(&unwinder->map);
    free(unwinder);
}
