/* The native stack of a stopped thread, behind one interface for every unwinder. */
#pragma once

#include "model/origin.h"
#include "tracee/tracee.h"

/* What has been learnt about one program image. It is void after an exec. */
typedef struct Unwinder Unwinder;

/*
 * Makes *unwinder if it is NULL. Names are demangled, without parameters, hashes or the suffixes
 * that compilers give to clones of a function. Damage gives a shorter stack, or an empty one.
 */
void stack_take(Unwinder **unwinder, const Tracee *tracee, Stack *ret_stack);

/*
 * The same, unless a big file has to be read first. Then that is done on another thread, and this
 * returns false: ask again once `background_walk_is_running` says no.
 */
bool stack_take_if_quick(Unwinder **unwinder, const Tracee *tracee, Stack *ret_stack);

/* Takes NULL too. */
void unwinder_free(Unwinder *unwinder);
