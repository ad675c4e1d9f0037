/* What the user chose for a run. */
#pragma once

#include "analysis/baseline.h"
#include "base/clock.h"
#include "policy/policy.h"
#include "run/anchored.h"

typedef struct Mode Mode;
extern const Mode audit_mode, arm_mode, watch_mode;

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
    const Mode *mode;
    StringList command;
    Policy *policy;
    const Baseline *baseline; /* or NULL */
    const char *root;         /* these three are canonical */
    const char *home;
    const char *store;
    bool is_store_named; /* with --store, so that a later command needs the option too */
    const char *output;  /* as the user wrote it, or NULL */
    Nanoseconds timeout; /* 0 for none */
    Nanoseconds linger;
    LeakChoice leaks;
    Verbosity verbosity;
    StackChoice stacks;
    bool redacts;
    bool has_color; /* on standard error */
    bool uses_landlock;
    bool uses_hooks;
    bool lists_inputs;
    bool is_hermetic;
    bool keeps_allowed;
    bool checks;              /* a mode that only records fails on an escape too */
    off_t largest_saved_file; /* in a watch */
    const char *shadow;
    AnchoredList keeps;
    AnchoredList stubs;
    AnchoredList scratches;
    AnchoredList sentinels;
    AnchoredList unsets;
    AnchoredList generated;

    /* In a survey, which prunes the store itself. */
    bool is_in_survey;
    bool lists_project_reads;
    const struct ReplacedFile *replaced;
    size_t replaced_count;
    const Tally *spared; /* paths whose changes are refused, so that every test finds them intact */
} RunSettings;
