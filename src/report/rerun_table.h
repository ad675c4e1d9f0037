/* How each runner is told to run one test. */
#pragma once

#include "base/list.h"
#include "base/memory.h"
#include "model/origin.h"

typedef struct {
    const TestName *test;
    const char *root;      /* these two may be NULL */
    const char *directory; /* where the runner starts */
    StringList words;
} Rerun;

/* The lists are of words between blanks. All but `runner` may be NULL. */
typedef struct {
    const char *runner;
    const char *programs; /* what it is called on a command line; NULL for the test's program */
    const char *usual;    /* how to start it if the run does not show that; NULL likewise */
    const char *subcommand;
    const char *kept_flags;   /* the options of the run that say how, and not what, to test */
    const char *kept_options; /* the same, for those that take a value */
    /* Adds the words that pick the test. If NULL, the test is a command that the runner starts. */
    bool (*select)(Rerun *rerun);
} RerunRow;

/* Returns NULL for a runner that cannot run one test. */
const RerunRow *rerun_row(const char *runner);

/* An absolute path, as short as it can be said from a directory, which may be NULL. */
char *path_seen_from(const char *directory, const char *path) NEVER_NULL;
