/* All that is known of a test runner. Each has one file in this folder. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/memory.h"
#include "fs/view.h"
#include "model/origin.h"
#include "policy/presets.h"
#include "runner/live_environment.h"
#include "runner/program.h"
#include "stack/interpreter.h"
#include "tracee/startup.h"
#include "tracee/tracee.h"

typedef struct TestList TestList;

/* A program that has just started. */
typedef struct {
    const StringList *argv;
    const StringList *environment;
    const char *exe; /* these two may be NULL */
    const char *cwd;
    const char *root;
    const View *view;
    TestList *listed_tests; /* its launcher's, for `name_launched` */
} Invocation;

/* A stopped thread of a program that runs tests. */
typedef struct {
    Tracee tracee;
    Program *program;
    const Stack *stack; /* for a runner that needs one */
    Runtime *runtime;   /* or NULL */
    bool is_started_by_main;
    const void *start_note; /* what `note_thread_start` gave for this thread, or NULL */
    EnvironmentMemo *memo;
    const StringList *inherited; /* the environment that the run started with */
    const char *root;
} StoppedThread;

/* A runner that would replay an old result in place of running a test, as it starts. */
typedef struct {
    Invocation invocation; /* its arguments are those after any #! line */
    Program *program;      /* or NULL */
    const char *workspace; /* where a file for it may be put */
    Additions additions;   /* these two are filled in */
    const char *obstacle;  /* set if no addition will do: what the user has to change */
} CacheBypass;

typedef struct {
    const char *name; /* NULL ends a list */
    const char *text;
} HookFile;

/* Code that a runtime loads as it starts, by way of a variable. doc/hooks.md has its duties. */
typedef struct {
    const char *programs; /* globs for the runtime's executable */
    const HookFile *files;
    const char *variable;
    /*
     * Returns the value that makes the runtime load the files in `directory`, or NULL if it would
     * not. `old` may be NULL. The invocation's arguments are those after any #! line.
     */
    char *(*value)(const Invocation *invocation, Program *program, const char *directory,
                   const char *old);
} BuiltInHook;

typedef struct {
    const TestName *test;
    const char *root;      /* these two may be NULL */
    const char *directory; /* where the runner starts */
    StringList words;
    /* The outermost and the innermost command that start the runner, if they are known whole. */
    const StringList *outer_argv, *inner_argv;
} Rerun;

/* The lists are of words between blanks. Each field may be NULL. */
typedef struct {
    const char *programs; /* what it is called on a command line; NULL for the test's program */
    const char *usual;    /* how to start it if the run does not show that; NULL likewise */
    const char *subcommand;
    const char *kept_flags;   /* globs for the run's options that say how, not what, to test */
    const char *kept_options; /* the names of those that take a value */
    /* Adds the words that pick the test. If NULL, the test is a command that the runner starts. */
    bool (*select)(Rerun *rerun);
    bool selects_many;                           /* `select` may be called for several tests */
    bool (*is_selectable)(const TestName *test); /* one that is not is such a command too */
    /*
     * In place of the lists, where no word shows the runner. `argv` is that of the process which
     * ran the test, and `all_words` also has those of the commands that led to it.
     */
    void (*add_start)(Rerun *rerun, const StringList *argv, const StringList *all_words);
} RerunRow;

/* How a runner is told to stop at the first failure. Each field may be NULL. */
typedef struct {
    const char *options;      /* globs */
    const char *config_files; /* globs for the names of files that can say so... */
    const char *setting;      /* ...and a regular expression for the line that does */
    const char *undo;         /* an option that overrides them all, once `options` are taken out */
    const char *letters;      /* the short option, then those that can be joined in front of it */
    const char *variable;     /* holds further options */
} EarlyStopRow;

#define BAIL_SETTING "^(?:[^/#\\n]|/(?!/))*?\\bbail[\"']?\\s*:\\s*(?:true|[1-9])"

/* Each function may be NULL. Those that fill in a name return whether they are sure of one. */
typedef struct {
    const char *name;     /* NULL for a tool that has only a preset */
    const Preset *preset; /* or NULL */
    RerunRow rerun;       /* zeros if it cannot run one test */
    EarlyStopRow early_stop;

    bool names_files; /* and not single tests, so that a finer name beats it */
    bool needs_stack;
    bool threads_inherit_name; /* a thread belongs to the test that started it, while that lasts */

    /* From arguments: a program's own, or those of a program that the runner starts. */
    bool (*name_invocation)(const Invocation *invocation, TestName *ret_test);
    bool (*is_launcher)(const Invocation *invocation);
    bool (*name_launched)(const Invocation *invocation, TestName *ret_test);

    /* From a running program. */
    bool (*recognises)(Program *program);
    bool (*name_thread)(const StoppedThread *stopped, TestName *ret_test);
    /* For a thread that `creator` is starting. Returns one allocated block, or NULL. */
    void *(*note_thread_start)(const StoppedThread *creator);

    /* For a program whose file's name matches one of the globs in `cache_programs`. */
    const char *cache_programs;
    void (*bypass_cache)(CacheBypass *bypass);

    /* It serves all the runners of its runtime, and one of them holds it. */
    const BuiltInHook *built_in_hook;

    /* Whether markers set by this program, and by its descendants, come from this runner's hook. */
    bool (*takes_hook)(const Invocation *invocation);
    const char *hook;
} Runner;

/* X(NAME) for each NAME_runner. Where two could claim a program or a path, the first does. */
/* clang-format off */
#define RUNNERS(X) \
    X(python) X(pytest) X(unittest) X(unittest_main) X(django) X(uv) X(tox) \
    X(bats) X(phpunit) \
    X(jest) X(vitest) X(mocha) X(ava) X(tap) X(node) X(yarn) X(nyc) \
    X(ruby) X(rspec) X(minitest) \
    X(cargo) X(go) X(check) X(cmocka) X(gtest) \
    X(junit) X(maven) X(jvm) X(jvm_attach) \
    X(prove) X(automake) X(ctest) X(meson) X(ninja) \
    X(bazel) X(gradle) X(nx) X(turbo) \
    X(gcov) X(mypy) X(ruff) X(pylint) X(black) X(eslint) X(tsc) X(golangci_lint) \
    X(github_actions)
/* clang-format on */
#define DECLARE_RUNNER(name) extern const Runner name##_runner;
RUNNERS(DECLARE_RUNNER)

/* Globs for the executables that run Node's tools. */
#define NODE_PROGRAMS "node nodejs node-[0-9]* node[0-9]* bun"

extern const BuiltInHook node_built_in_hook;

extern const Runner *const runners[];
extern const size_t runner_count;

/* Takes NULL too. Returns NULL for a name that no runner has. */
const Runner *runner_named(const char *name);

/* The runners' presets in order, and then NULL. */
const Preset *runner_preset_at(size_t index);

/* The index of the first of the first `limit` arguments whose last component is one of `names`. */
size_t invocation_find(const Invocation *invocation, const char *names, size_t limit);
#define NOT_AMONG_ARGUMENTS SIZE_MAX

/* A path among the arguments, relative to the root if it lies there. */
char *invocation_path(const Invocation *invocation, const char *path);

/* The text of a file that says what a runner's tests are, or NULL. */
char *read_runners_file(const View *view, const char *path);

/* Fills in a test that the stopped program holds, and returns true. It takes `name` over. */
bool name_in_program(const StoppedThread *stopped, char *name, NamedBy named_by,
                     TestName *ret_test);

/* An absolute path, as short as it can be said from a directory, which may be NULL. */
char *path_seen_from(const char *directory, const char *path) NEVER_NULL;

/* The first part of a name such as "FILE > SUITE > TEST". */
char *outermost_name(const char *name) NEVER_NULL;

/* What follows that part, or NULL if it is the only one. */
const char *inner_name(const char *name);

/* Adds a path that the inventory gives from the root. */
void rerun_add_path(Rerun *rerun, const char *path);

/* Appends a regular expression for just this text. `for_separator` may replace " > ". */
void append_literal_pattern(Buffer *pattern, const char *text, const char *for_separator);

/* Adds an option, with such an expression for the whole of `name`. */
void rerun_add_pattern(Rerun *rerun, const char *option, const char *name,
                       const char *for_separator);

/* Adds "FILE OPTION PATTERN" for a test named "FILE > TEST". */
bool rerun_select_in_file(Rerun *rerun, const char *option, const char *for_separator);
