/* A place where some runner keeps the name of its current test. One file for each. */
#pragma once

#include "base/list.h"
#include "model/origin.h"
#include "runner/live_environment.h"
#include "runner/program.h"
#include "tracee/startup.h"
#include "tracee/tracee.h"

/* A program that has just started. */
typedef struct {
    const StringList *argv;
    const StringList *environment;
    const char *exe; /* these two may be NULL */
    const char *cwd;
    const char *root;
} Invocation;

/* A stopped thread of a program that runs tests. */
typedef struct {
    Tracee tracee;
    Program *program;
    const Stack *stack;   /* for a source that needs one */
    bool is_main_threads; /* the main thread started it */
    EnvironmentMemo *memo;
    const StringList *inherited; /* the environment that the run started with */
} StoppedThread;

/* A runner that would replay an old result in place of running a test, as it starts. */
typedef struct {
    Invocation invocation; /* its arguments are those after any #! line */
    Program *program;      /* or NULL */
    const char *workspace; /* where a file for it may be put */
    Additions additions;   /* these two are filled in */
    const char *obstacle;  /* set if no addition will do: what the user has to change */
} CacheDefeat;

/* Each function may be NULL. Those that fill in a name return whether they are sure of one. */
struct Runner {
    const char *runner;
    bool names_files; /* and not single tests, so that a finer name beats it */
    bool needs_stack;
    bool lends_to_threads; /* a thread belongs to the test that started it, while that lasts */

    /* From arguments: a program's own, or those of a program that the runner starts. */
    bool (*name_invocation)(const Invocation *invocation, TestName *ret_test);
    bool (*is_launcher)(const Invocation *invocation);
    bool (*name_launched)(const Invocation *invocation, TestName *ret_test);

    /* From a running program. */
    bool (*recognises)(Program *program);
    bool (*name_thread)(const StoppedThread *stopped, TestName *ret_test);

    /* For a program whose file's name matches one of the globs in `cache_programs`. */
    const char *cache_programs;
    void (*defeat_cache)(CacheDefeat *defeat);

    /* Whether markers set by this program, and by its descendants, come from this runner's hook. */
    bool (*takes_hook)(const Invocation *invocation);
    const char *hook;
};

extern const Runner automake_runner, bats_runner, cargo_runner, check_runner, cmocka_runner,
    ctest_runner, go_runner, gtest_runner, jest_runner, node_runner, prove_runner, pytest_runner,
    unittest_runner, vitest_runner, bazel_runner, gradle_runner, nx_runner, turbo_runner;

extern const Runner *const runners[];
extern const size_t runner_count;

/* The index of the first of the first `limit` arguments whose last component is one of `names`. */
size_t invocation_find(const Invocation *invocation, const char *names, size_t limit);
#define NOT_AMONG_ARGUMENTS SIZE_MAX

/* A path among the arguments, relative to the root if it lies there. */
char *invocation_path(const Invocation *invocation, const char *path);
