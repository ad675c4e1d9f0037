#include "runner/naming.h"

#include "base/memory.h"
#include "base/text.h"
#include "stack/stack.h"

/* The name that a thread has given itself by opening /dev/null/unscathed/NAME. */
typedef struct {
    pid_t tid;  /* 0 once the thread has ended */
    char *name; /* NULL once it was cleared */
} ThreadMarker;

typedef struct {
    ThreadMarker *items;
    size_t count;
} Markers;

typedef struct {
    pid_t creator;
    pid_t test_thread; /* the thread that ran the test which started this one */
    TestName test;
} Thread;

struct Namer {
    TestName given; /* by the parent at the fork, or by this process's arguments */
    bool is_given_file;
    TestName before_exec;
    const Runner *launcher;
    const Runner *hooked;
    Markers markers;

    /* About the present program image. */
    bool is_fork; /* it shares it with its parent, as each of Check's tests does */
    bool is_examined;
    Program *program;
    const Runner *runner; /* whose tests it runs, or NULL */
    EnvironmentMemo memo;
    Unwinder *unwinder;
    Map threads;
};

static void markers_remove(Markers *markers, pid_t tid)
{
    for (size_t i = markers->count; i-- > 0;) {
        if (markers->items[i].tid == tid) {
            free(markers->items[i].name);
            markers->items[i] = markers->items[--markers->count];
        }
    }
}

static void markers_set(Markers *markers, pid_t tid, const char *name)
{
    markers_remove(markers, 0);
    markers_remove(markers, tid);
    APPEND(markers->items, markers->count, (ThreadMarker){tid, *name ? copy_text(name) : NULL});
}

static void markers_end_thread(Markers *markers, pid_t tid)
{
    /* A runtime may open files on a thread of its own, so a lone marker outlives its thread. */
    if (markers->count == 1 && markers->items[0].tid == tid)
        markers->items[0].tid = 0;
    else
        markers_remove(markers, tid);
}

/* A thread that set none shares the name of the one thread that has one. Otherwise NULL. */
static const char *markers_get(const Markers *markers, pid_t tid)
{
    const char *shared = NULL;
    size_t named = 0;
    for (size_t i = 0; i < markers->count; i++) {
        const ThreadMarker *const marker = &markers->items[i];
        if (marker->tid == tid)
            return marker->name;
        if (marker->name) {
            shared = marker->name;
            named++;
        }
    }
    return named == 1 ? shared : NULL;
}

static void markers_free(Markers *markers)
{
    for (size_t i = 0; i < markers->count; i++)
        free(markers->items[i].name);
    free(markers->items);
    *markers = (Markers){0};
}

static void free_thread(void *value)
{
    Thread *const thread = value;
    if (thread)
        test_name_free(&thread->test);
    free(thread);
}

const Stack *namer_stack(Namer *namer, const Tracee *tracee, LazyStack *stack)
{
    if (!stack->is_taken)
        stack_take(&namer->unwinder, tracee, &stack->stack);
    stack->is_taken = true;
    return &stack->stack;
}

static const Runner *runner_of(Naming *naming, Namer *namer, const Tracee *tracee)
{
    if (namer->is_examined)
        return namer->runner;
    namer->is_examined = true;
    namer->program = program_of(&naming->programs, tracee->tid);
    for (size_t i = 0; namer->program && !namer->runner && i < runner_count; i++)
        if (runners[i]->recognises && runners[i]->recognises(namer->program))
            namer->runner = runners[i];
    return namer->runner;
}

static bool ask_program(Naming *naming, Namer *namer, const Tracee *tracee, LazyStack *stack,
                        TestName *ret_test)
{
    const Runner *const runner = runner_of(naming, namer, tracee);
    if (!runner)
        return false;
    const Thread *const thread = map_get(&namer->threads, NUMBER_KEY(tracee->tid));
    const StoppedThread stopped = {
        .tracee = *tracee,
        .program = namer->program,
        .stack = runner->needs_stack ? namer_stack(namer, tracee, stack) : NULL,
        .is_started_by_main = thread && thread->creator == tracee->pid && !thread->test.name,
        .memo = &namer->memo,
        .inherited = naming->inherited,
    };
    namer->program->tid = tracee->tid;
    if (runner->name_thread(&stopped, ret_test)) {
        ret_test->runner = runner->name;
        return true;
    }
    const bool inherits = thread && thread->test.name &&
                          (thread->test_thread == tracee->pid ||
                           map_contains(&namer->threads, NUMBER_KEY(thread->test_thread)));
    if (inherits)
        test_name_copy(&thread->test, ret_test);
    return inherits;
}

static void name_by_marker(const Namer *namer, const char *name, TestName *ret_test)
{
    const char *const runner = namer->hooked ? namer->hooked->name : NULL;
    const bool has_file = namer->is_given_file && same_optional(runner, namer->given.runner);
    *ret_test = (TestName){.name = copy_text(name),
                           .named_by = NAMED_BY_MARKER,
                           .runner = runner,
                           .scope = has_file ? copy_optional(namer->given.name) : NULL};
}

bool namer_current(Naming *naming, Namer *namer, const Tracee *tracee, LazyStack *stack,
                   TestName *ret_test)
{
    const char *const marker = markers_get(&namer->markers, tracee->tid);
    if (marker) {
        name_by_marker(namer, marker, ret_test);
        return false;
    }
    /* All that a test starts is that test's doing, even another test runner. */
    const bool is_settled = namer->given.name && !namer->is_given_file;
    if (!is_settled && ask_program(naming, namer, tracee, stack, ret_test))
        return false;
    test_name_copy(&namer->given, ret_test);
    return namer->is_given_file;
}

static bool find_name(Naming *naming, Namer *namer, const Tracee *tracee, TestName *ret_test)
{
    LazyStack stack = {0};
    const bool is_file = namer_current(naming, namer, tracee, &stack, ret_test);
    stack_free(&stack.stack);
    return is_file;
}

Namer *namer_fork(Naming *naming, Namer *parent, const Tracee *forking)
{
    Namer *const namer = NEW(Namer);
    if (!parent) {
        namer->is_examined = true; /* it is still this program */
        return namer;
    }
    namer->is_given_file = find_name(naming, parent, forking, &namer->given);
    namer->launcher = parent->launcher;
    namer->hooked = parent->hooked;
    namer->is_fork = true;
    namer->is_examined = parent->is_examined;
    namer->program = parent->program;
    namer->runner = parent->runner;
    namer->memo = parent->memo;
    return namer;
}

void namer_prepare_exec(Naming *naming, Namer *namer, const Tracee *tracee)
{
    test_name_free(&namer->before_exec);
    if (find_name(naming, namer, tracee, &namer->before_exec))
        test_name_free(&namer->before_exec);
}

static void forget_image(Namer *namer)
{
    markers_free(&namer->markers);
    map_free(&namer->threads, free_thread);
    unwinder_free(namer->unwinder);
    namer->unwinder = NULL;
    namer->program = NULL;
    namer->runner = NULL;
    namer->is_fork = false;
    namer->is_examined = false;
    namer->memo = (EnvironmentMemo){0};
}

static void set_given(Namer *namer, TestName *test, bool is_file)
{
    test_name_free(&namer->given);
    namer->given = *test;
    namer->is_given_file = is_file;
    *test = (TestName){0};
}

static void set_given_if_finer(Namer *namer, const Runner *runner, TestName *test)
{
    test->runner = runner->name;
    if (!namer->given.name || namer->is_given_file)
        set_given(namer, test, runner->names_files);
    test_name_free(test);
}

void namer_exec(Namer *namer, const Invocation *invocation)
{
    forget_image(namer);
    if (namer->before_exec.name)
        set_given(namer, &namer->before_exec, false);
    TestName test = {0};
    if (namer->launcher && namer->launcher->name_launched(invocation, &test))
        set_given_if_finer(namer, namer->launcher, &test);
    namer->launcher = NULL;
    for (size_t i = runner_count; i-- > 0;) {
        const Runner *const runner = runners[i];
        if (runner->name_invocation && runner->name_invocation(invocation, &test))
            set_given_if_finer(namer, runner, &test);
        if (runner->is_launcher && runner->is_launcher(invocation))
            namer->launcher = runner;
        if (runner->takes_hook && runner->takes_hook(invocation))
            namer->hooked = runner;
    }
}

void namer_start_thread(Naming *naming, Namer *namer, const Tracee *creator, pid_t tid)
{
    const Runner *const runner = runner_of(naming, namer, creator);
    if (!runner || !runner->threads_inherit_name)
        return;
    const Thread *const parent = map_get(&namer->threads, NUMBER_KEY(creator->tid));
    Thread *const thread = NEW(Thread);
    thread->creator = creator->tid;
    thread->test_thread = parent && parent->test.name ? parent->test_thread : creator->tid;
    /* A main thread that runs one test after another never ends, so the name would never expire. */
    const bool is_one_test = thread->test_thread != creator->pid || namer->is_fork;
    LazyStack stack = {0};
    if (is_one_test)
        ask_program(naming, namer, creator, &stack, &thread->test);
    stack_free(&stack.stack);
    free_thread(map_put(&namer->threads, NUMBER_KEY(tid), thread));
}

void namer_end_thread(Namer *namer, pid_t tid)
{
    markers_end_thread(&namer->markers, tid);
    free_thread(map_remove(&namer->threads, NUMBER_KEY(tid)));
}

void namer_mark(Namer *namer, pid_t tid, const char *name)
{
    markers_set(&namer->markers, tid, name);
    if (*name == '\0' && namer->given.name && namer->given.named_by == NAMED_BY_MARKER)
        test_name_free(&namer->given);
}

const TestName *namer_given(const Namer *namer)
{
    return &namer->given;
}

void namer_free(Namer *namer)
{
    forget_image(namer);
    test_name_free(&namer->given);
    test_name_free(&namer->before_exec);
    free(namer);
}
