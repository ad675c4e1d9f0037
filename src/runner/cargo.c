/* Rust names a thread after each test. The kernel keeps 15 bytes, and the stack has the rest. */
#include "runner/runner.h"

#include "base/environment.h"
#include "base/pathname.h"
#include "base/text.h"
#include "tracee/proc.h"

enum {
    LONGEST_THREAD_NAME = 15
};

/* The first two are cheap. Older compilers sign no program, but their library imports that. */
static bool recognises(Program *program)
{
    return (program_holds(program, ".comment", "rustc", false) ||
            program_holds(program, ".dynstr", "__cxa_thread_atexit_impl", true)) &&
           program_holds(program, ".rodata", "RUST_TEST_NOCAPTURE", false) &&
           !go_runner.recognises(program); /* a Go test may link Rust code */
}

/* nextest runs each test in a process of its own. */
static bool name_invocation(const Invocation *invocation, TestName *ret_test)
{
    const StringList *const argv = invocation->argv;
    if (argv->count < 3 || !same_text(argv->items[1], "--exact") ||
        !environment_get(invocation->environment, "NEXTEST"))
        return false;
    *ret_test = (TestName){.name = copy_text(argv->items[2]),
                           .named_by = NAMED_BY_ARGV,
                           .scope = copy_optional(invocation->exe)};
    return true;
}

static bool is_library(const char *function)
{
    AUTO_FREE char *crate = copy_prefix(function, strcspn(function, ":"));
    return function[0] == '<' || !strstr(function, "::") || is_one_of(crate, "core std alloc test");
}

/* "crate::module::test::{{closure}}" is the test "module::test". */
static char *test_path(Program *program, const char *function)
{
    const char *const path = strstr(function, "::") + 2;
    const char *const closure = strstr(path, "::{");
    AUTO_FREE char *name = closure ? copy_prefix(path, (size_t)(closure - path)) : NULL;
    return name && program_holds(program, ".rodata", name, false) ? take_text(&name) : NULL;
}

/*
 * The harness calls a closure that the #[test] attribute wrote, named after the test. Where an
 * optimiser has removed it, the first frame may be any helper's.
 */
static char *name_from_stack(Program *program, const Stack *stack)
{
    bool is_inside_harness = false;
    for (size_t i = stack->count; i-- > 0;) {
        const char *const function = stack->frames[i].function;
        if (!function)
            continue;
        if (after_prefix(function, "test::__rust_begin_short_backtrace"))
            is_inside_harness = true;
        else if (is_inside_harness && !is_library(function))
            return test_path(program, function);
    }
    return NULL;
}

static bool name_thread(const StoppedThread *stopped, TestName *ret_test)
{
    const bool is_main = stopped->tracee.tid == stopped->tracee.pid;
    AUTO_FREE char *thread = is_main ? NULL : proc_thread_name(stopped->tracee.tid);
    AUTO_FREE char *name = name_from_stack(stopped->program, stopped->stack);
    /* An optimiser can merge two tests that are alike, and then the thread's name disagrees. */
    if (name && (thread ? after_prefix(name, thread) != NULL : is_main)) {
        const bool is_whole = thread && strlen(thread) < LONGEST_THREAD_NAME;
        return name_in_program(stopped, take_text(is_whole ? &thread : &name),
                               is_whole ? NAMED_BY_THREAD : NAMED_BY_STACK, ret_test);
    }
    /* Only the harness's own threads are sure to be named after tests. */
    if (!thread || !stopped->is_started_by_main || strlen(thread) >= LONGEST_THREAD_NAME ||
        same_text(thread, path_base(stopped->program->path)) ||
        !program_holds(stopped->program, ".rodata", thread, false))
        return false;
    return name_in_program(stopped, take_text(&thread), NAMED_BY_THREAD, ret_test);
}

static bool select_test(Rerun *rerun)
{
    if (list_contains(&rerun->words, "test"))
        list_add(&rerun->words, "--");
    list_add(&rerun->words, "--exact");
    list_add(&rerun->words, rerun->test->name);
    return true;
}

static const Preset preset = {
    .name = "cargo",
    .programs = "cargo",
    .markers = {{"Cargo.toml", NULL}},
    .reports = "target/nextest/*.xml",
    .in_project = "target/",
    .lock_file = "Cargo.lock",
    .if_made_by_run = "target" RANDOM_SUFFIX "/",
    .caches = {{{{"CARGO_HOME", ""}},
                "~/.cargo",
                ".global-cache .global-cache-journal .package-cache .package-cache-mutate"}},
    .libraries = {{{{"CARGO_HOME", ""}}, "~/.cargo", "bin/ env registry/ git/"},
                  {{{"RUSTUP_HOME", ""}}, "~/.rustup", "*/"}},
    .library_paths = "CARGO_TARGET_DIR",
    .found_above = "rust-toolchain rust-toolchain.toml Cargo.toml",
};

const Runner cargo_runner = {
    .name = "cargo",
    .needs_stack = true,
    .threads_inherit_name = true,
    .name_invocation = name_invocation,
    .recognises = recognises,
    .name_thread = name_thread,
    .rerun = {.programs = "cargo",
              .subcommand = "test",
              .kept_flags = "--workspace --all --lib --release --offline --locked --all-features "
                            "--no-default-features",
              .kept_options = "-p --package --test --bin --features --manifest-path --target",
              .select = select_test},
    .early_stop = {.undo = "--no-fail-fast"},
    .preset = &preset,
};
