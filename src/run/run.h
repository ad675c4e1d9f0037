/* One guarded run of a command, from set-up to exit status. */
#pragma once

#include "base/clock.h"
#include "policy/policy.h"

typedef enum {
    VERBOSITY_NORMAL,
    VERBOSITY_QUIET,
    VERBOSITY_VERBOSE
} Verbosity;

typedef enum {
    STACKS_ESCAPES,
    STACKS_ALL,
    STACKS_NONE
} StackChoice;

typedef struct {
    StringList command;
    Policy *policy;
    const char *root; /* these three are canonical */
    const char *home;
    const char *store;
    bool is_store_named; /* with --store, so that a later command needs the option too */
    const char *output;  /* as the user wrote it, or NULL */
    Nanoseconds timeout; /* 0 for none */
    Verbosity verbosity;
    StackChoice stacks;
    bool redacts;
    bool has_color; /* on standard error */
    bool uses_landlock;
} RunSettings;

/* Runs the command with every escape blocked, reports, and returns our exit status. */
int run_audit(const RunSettings *settings);
