#include "stack/stack.h"

#include "base/memory.h"
#include "config.h"
#include "stack/walk.h"

struct Unwinder {
    CodeMap map;
};

static bool walk_native(Walk *walk)
{
#ifdef HAVE_LIBDW
    return walk_with_libdw(walk);
#else
    return walk_with_libunwind(walk);
#endif
}

void stack_take(Unwinder **unwinder, const Tracee *tracee, Stack *ret_stack)
{
    if (!*unwinder)
        *unwinder = NEW(Unwinder);
    (*unwinder)->map.is_fresh = false;
    Walk walk;
    if (walk_start(&walk, tracee->tid, &(*unwinder)->map) && walk_native(&walk))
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
