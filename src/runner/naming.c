#include "runner/naming.h"

#include "base/memory.h"
#include "base/pathname.h"
#include "base/text.h"
#include "runner/markers.h"
#include "runner/notices.h"
#include "runner/test_list.h"
#include "stack/background_walk.h"
#include "stack/stack.h"

typedef struct {
    pid_t creator;
    pid_t test_thread; /* the thread that ran the test which started this one */
    TestName test;
    void *start_note;
} Thread;

struct Namer {
    TestName given; /* by the parent at the fork, or by this process's arguments */
    bool is_given_file;
    Frame given_source; /* the line that started the process, under that name */
    TestName before_exec;
    Frame source_before_exec;
    const Runner *launcher;
    TestList *listed_tests;
    const Runner *hooked;
    Markers markers;
    Notices notices;

    /* About the present program image. */
    bool is_fork; /* it shares it with its parent, as each of Check's tests does */
    bool is_examined;
    Program *program;
    const Runner *runner; /* whose tests it runs, or NULL */
    Runtime *runtime;
    EnvironmentMemo memo;
    Unwinder *unwinder;
    Map threads;
};

static void free_thread(void *value)
{
    Thread *const thread = value;
    if (!thread)
        return;
    test_name_free(&thread->test);
    free(thread->start_note);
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
    namer->runtime = namer->program ? runtime_new(namer->program->path) : NULL;
    for (size_t i = 0; namer->program && !namer->runner && i < runner_count; i++)
        if (runners[i]->recognises && runners[i]->recognises(namer->program))
            namer->runner = runners[i];
    return namer->runner;
}

static bool ask_program(Naming *naming, Namer *namer, const Tracee *tracee, LazyStack *stack,
                        TestName *ret_test)
{
    const Runner *const runner = runner_of(naming, namer, tracee);
    if (!runner || !runner->name_thread)
        return false;
    const Thread *const thread = map_get(&namer->threads, NUMBER_KEY(tracee->tid));
    const StoppedThread stopped = {
        .tracee = *tracee,
        .program = namer->program,
        .stack = runner->needs_stack ? namer_stack(namer, tracee, stack) : NULL,
        .runtime = namer->runtime,
        .is_started_by_main = thread && thread->creator == tracee->pid && !thread->test.name,
        .start_note = thread ? thread->start_note : NULL,
        .memo = &namer->memo,
        .inherited = naming->inherited,
        .root = naming->files.root,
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

/* All that a test starts is that test's doing, even another test runner. */
static bool is_settled(const Namer *namer)
{
    return namer->given.name && !namer->is_given_file;
}

bool namer_take_stack_if_quick(Naming *naming, Namer *namer, const Tracee *tracee, bool is_wanted,
                               LazyStack *stack)
{
    const Runner *const runner = is_settled(namer) ? NULL : runner_of(naming, namer, tracee);
    if (stack->is_taken || !(is_wanted || (runner && runner->needs_stack)))
        return true;
    stack->is_taken = stack_take_if_quick(&namer->unwinder, tracee, &stack->stack);
    return stack->is_taken;
}

static void name_by_notice(Naming *naming, Namer *namer, const Tracee *tracee, LazyStack *stack,
                           const Notice *notice, TestName *ret_test)
{
    const Runner *const runner = runner_named(notice->test.runner);
    /* `named_by` goes on saying "environment" where that would have been enough. */
    if (runner && runner == runner_of(naming, namer, tracee) &&
        ask_program(naming, namer, tracee, stack, ret_test)) {
        if (same_text(ret_test->name, notice->test.name) &&
            same_optional(ret_test->phase, notice->test.phase))
            return;
        test_name_free(ret_test);
    }
    test_name_copy(&notice->test, ret_test);
    ret_test->runner = runner ? runner->name : NULL;
    const char *const scope = ret_test->scope;
    if (scope && scope[0] == '/' && path_strictly_below(scope, naming->files.root))
        replace_text(&ret_test->scope, copy_text(path_strictly_below(scope, naming->files.root)));
}

/* Returns true if the name is only a file's. */
static bool find_test(Naming *naming, Namer *namer, const Tracee *tracee, LazyStack *stack,
                      const Notice *notice, TestName *ret_test)
{
    const char *const marker = markers_get(&namer->markers, tracee->tid);
    *ret_test = (TestName){0};
    if (marker)
        name_by_marker(namer, marker, ret_test);
    else if (notice->test.name)
        name_by_notice(naming, namer, tracee, stack, notice, ret_test);
    else if (!notice->is_given && !is_settled(namer))
        ask_program(naming, namer, tracee, stack, ret_test);
    if (ret_test->name || (notice->is_given && is_settled(namer)))
        return false;
    test_name_copy(&namer->given, ret_test);
    return namer->is_given_file;
}

typedef struct {
    ProjectFiles *files;
    pid_t tid;
    Frame *source;
} SourceSearch;

static bool consider_frame(void *context, const Frame *frame)
{
    const SourceSearch *const search = context;
    return !project_source(search->files, search->tid, frame, search->source);
}

static void consider_stack(SourceSearch *search, const Stack *stack)
{
    for (size_t i = 0; i < stack->count && !search->source->file; i++)
        consider_frame(search, &stack->frames[i]);
}

/* From the innermost: native code, the interpreter's, whoever handed the work over, the parent. */
static void find_source(Naming *naming, Namer *namer, const Tracee *tracee, const LazyStack *stack,
                        const Notice *notice, const TestName *test, Frame *ret_source)
{
    SourceSearch search = {&naming->files, tracee->tid, ret_source};
    *ret_source = (Frame){0};
    runner_of(naming, namer, tracee);
    consider_stack(&search, &stack->stack);
    if (!ret_source->file)
        runtime_walk(namer->runtime, tracee, consider_frame, &search);
    consider_stack(&search, &notice->frames);
    if (!ret_source->file && same_optional(test->name, namer->given.name))
        frame_copy(&namer->given_source, ret_source);
}

void namer_identify(Naming *naming, Namer *namer, const Call *call, LazyStack *stack,
                    TestName *ret_test, Frame *ret_source)
{
    AUTO_NOTICE Notice notice;
    notices_read(&namer->notices, call->tracee.tid, call, &notice);
    find_test(naming, namer, &call->tracee, stack, &notice, ret_test);
    if (ret_source)
        find_source(naming, namer, &call->tracee, stack, &notice, ret_test, ret_source);
}

static bool runs_own_program(Naming *naming, Namer *namer, const Tracee *tracee)
{
    runner_of(naming, namer, tracee);
    return namer->program && !namer->runtime &&
           project_file(&naming->files, tracee->tid, namer->program->path);
}

/* Who is starting a program. Returns true if the name is only a file's. */
static bool find_starter(Naming *naming, Namer *namer, const Tracee *tracee, TestName *ret_test,
                         Frame *ret_source)
{
    LazyStack stack = {0};
    AUTO_NOTICE Notice notice;
    notices_read(&namer->notices, tracee->tid, NULL, &notice);
    const bool is_file = find_test(naming, namer, tracee, &stack, &notice, ret_test);
    if (ret_source && naming->takes_native_stacks && runs_own_program(naming, namer, tracee))
        namer_stack(namer, tracee, &stack);
    if (ret_source)
        find_source(naming, namer, tracee, &stack, &notice, ret_test, ret_source);
    stack_free(&stack.stack);
    return is_file;
}

Namer *namer_fork(Naming *naming, Namer *parent, const Tracee *forking, pid_t pid)
{
    Namer *const namer = NEW(Namer);
    if (!parent) {
        namer->is_examined = true; /* it is still this program */
        return namer;
    }
    namer->is_given_file =
        find_starter(naming, parent, forking, &namer->given, &namer->given_source);
    notices_fork(&parent->notices, forking->tid, pid, &namer->notices);
    namer->runtime = runtime_share(parent->runtime);
    namer->launcher = parent->launcher;
    if (parent->launcher)
        namer->listed_tests = test_list_share(&parent->listed_tests, forking->pid);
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
    frame_free(&namer->source_before_exec);
    /* A process that was forked in order to exec has the line already. */
    if (find_starter(naming, namer, tracee, &namer->before_exec,
                     namer->is_fork ? NULL : &namer->source_before_exec))
        test_name_free(&namer->before_exec);
}

static void forget_image(Namer *namer)
{
    markers_free(&namer->markers);
    notices_free(&namer->notices);
    runtime_release(namer->runtime);
    namer->runtime = NULL;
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
    if (!same_optional(test->name, namer->given.name))
        frame_free(&namer->given_source);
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
    if (namer->source_before_exec.file) {
        frame_free(&namer->given_source);
        namer->given_source = namer->source_before_exec;
        namer->source_before_exec = (Frame){0};
    }
    TestName test = {0};
    Invocation launched = *invocation;
    launched.listed_tests = namer->listed_tests;
    if (namer->launcher && namer->launcher->name_launched(&launched, &test))
        set_given_if_finer(namer, namer->launcher, &test);
    test_list_release(namer->listed_tests);
    namer->listed_tests = NULL;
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
    if (!runner || (!runner->threads_inherit_name && !runner->note_thread_start))
        return;
    const Thread *const parent = map_get(&namer->threads, NUMBER_KEY(creator->tid));
    Thread *const thread = NEW(Thread);
    thread->creator = creator->tid;
    thread->test_thread = parent && parent->test.name ? parent->test_thread : creator->tid;
    /* A main thread that runs one test after another never ends, so the name would never expire. */
    const bool is_one_test = thread->test_thread != creator->pid || namer->is_fork;
    LazyStack stack = {0};
    if (runner->note_thread_start)
        thread->start_note = runner->note_thread_start(
            &(StoppedThread){.tracee = *creator,
                             .runtime = namer->runtime,
                             .start_note = parent ? parent->start_note : NULL});
    else if (is_one_test)
        ask_program(naming, namer, creator, &stack, &thread->test);
    stack_free(&stack.stack);
    free_thread(map_put(&namer->threads, NUMBER_KEY(tid), thread));
}

void namer_end_thread(Namer *namer, pid_t tid)
{
    markers_end_thread(&namer->markers, tid);
    notices_end_thread(&namer->notices, tid);
    free_thread(map_remove(&namer->threads, NUMBER_KEY(tid)));
}

void namer_mark(Namer *namer, pid_t tid, const char *name)
{
    markers_set(&namer->markers, tid, name);
    if (*name == '\0' && namer->given.name && namer->given.named_by == NAMED_BY_MARKER)
        test_name_free(&namer->given);
}

bool namer_place_notice(Namer *namer, pid_t tid, const NoticePlace *place)
{
    notices_add(&namer->notices, tid, place);
    return is_settled(namer);
}

const char *namer_unknown_version(const Namer *namer)
{
    return runtime_unknown_version(namer->runtime);
}

const TestName *namer_given(const Namer *namer)
{
    return &namer->given;
}

void namer_free(Namer *namer)
{
    forget_image(namer);
    test_list_release(namer->listed_tests);
    test_name_free(&namer->given);
    test_name_free(&namer->before_exec);
    frame_free(&namer->given_source);
    frame_free(&namer->source_before_exec);
    free(namer);
}

void naming_free(Naming *naming)
{
    background_walk_finish();
    programs_free(&naming->programs);
    project_files_free(&naming->files);
}
