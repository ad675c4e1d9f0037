/* Which test is this? Names pass from parent to child, and are never guessed. */
#pragma once

#include "runner/runner.h"

typedef struct {
    const StringList *inherited; /* the environment that the run started with */
    Map programs;
} Naming;

/* What is known of one process. */
typedef struct Namer Namer;

/* The stack of a thread at one stop, taken only if someone asks, and then only once. */
typedef struct {
    Stack stack;
    bool is_taken;
} LazyStack;

/* `parent` is stopped in its fork; both are NULL for a process that has none. */
Namer *namer_fork(Naming *naming, Namer *parent, const Tracee *forking);

/* Before an exec, and after one that succeeded. */
void namer_prepare_exec(Naming *naming, Namer *namer, const Tracee *tracee);
void namer_exec(Namer *namer, const Invocation *invocation);

void namer_start_thread(Naming *naming, Namer *namer, const Tracee *creator, pid_t tid);
void namer_end_thread(Namer *namer, pid_t tid);
void namer_mark(Namer *namer, pid_t tid, const char *name);

/* The name that a stopped thread has now. The caller frees it. True if it is only a file's. */
bool namer_current(Naming *naming, Namer *namer, const Tracee *tracee, LazyStack *stack,
                   TestName *ret_test);

/* The name that the process's command was started under. */
const TestName *namer_given(const Namer *namer);

const Stack *namer_stack(Namer *namer, const Tracee *tracee, LazyStack *stack);

void namer_free(Namer *namer);
