/* Which test is this, and which line of the project? Both pass from parent to child, and are never
 * guessed. */
#pragma once

#include "runner/project_files.h"
#include "runner/runner.h"
#include "syscall/call.h"
#include "syscall/row.h"

typedef struct {
    const StringList *inherited; /* the environment that the run started with */
    bool takes_native_stacks;
    ProjectFiles files;
    Map programs;
} Naming;

void naming_free(Naming *naming);

/* What is known of one process. */
typedef struct Namer Namer;

/* The stack of a thread at one stop, taken only if someone asks, and then only once. */
typedef struct {
    Stack stack;
    bool is_taken;
} LazyStack;

/* `parent` is stopped in its fork; both are NULL for a process that has none. */
Namer *namer_fork(Naming *naming, Namer *parent, const Tracee *forking, pid_t pid);

/* Before an exec, and after one that succeeded. */
void namer_prepare_exec(Naming *naming, Namer *namer, const Tracee *tracee);
void namer_exec(Namer *namer, const Invocation *invocation);

void namer_start_thread(Naming *naming, Namer *namer, const Tracee *creator, pid_t tid);
void namer_end_thread(Namer *namer, pid_t tid);
void namer_mark(Namer *namer, pid_t tid, const char *name);

/* Returns whether the process is a test's doing already, so that its hook is to name nothing. */
bool namer_place_notice(Namer *namer, pid_t tid, const NoticePlace *place);

/* Who is making a call. The caller frees both results. `ret_source` may be NULL. */
void namer_identify(Naming *naming, Namer *namer, const Call *call, LazyStack *stack,
                    TestName *ret_test, Frame *ret_source);

/* The version of the process's interpreter if its frames could not be read, or NULL. */
const char *namer_unknown_version(const Namer *namer);

/* The name that the process's command was started under. */
const TestName *namer_given(const Namer *namer);

const Stack *namer_stack(Namer *namer, const Tracee *tracee, LazyStack *stack);

/*
 * Takes the stack if it `is_wanted` or if the test's name may come from it. Returns false as
 * `stack_take_if_quick` does.
 */
bool namer_take_stack_if_quick(Naming *naming, Namer *namer, const Tracee *tracee, bool is_wanted,
                               LazyStack *stack);

void namer_free(Namer *namer);
