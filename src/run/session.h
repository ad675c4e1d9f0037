/* What the parts of a run share while COMMAND is being traced. */
#pragma once

#include "run/hard_links.h"
#include "run/input_state.h"
#include "run/landlock.h"
#include "run/made_paths.h"
#include "run/settings.h"
#include "runner/naming.h"
#include "shadow/shadow.h"
#include "store/journal.h"
#include "trace/trace.h"

typedef struct {
    const RunSettings *settings;
    Journal journal;
    RunResources resources;
    const View *view;
    Naming naming;
    LandlockRuleset landlock;
    LinkedFiles linked_files;
    Map hook_directories; /* hooks.c's */
    Map absent_sockets;   /* absent_sockets.c's */
    Map allowed_files;    /* allowed_files.c's */
    MadePaths made_paths;
    InputState inputs;
    int opens;      /* coverage.c's inotify descriptor, if there are `watches` */
    int *watches;   /* for each replaced file */
    RunHead head;   /* it borrows its texts, and owns its lists but for `argv` */
    const char *id; /* in the store, or NULL if the store cannot be written */
    const char *workspace;
    struct RunHistory *history;
    struct Sentinel *sentinels;
    size_t sentinel_count;
    Shadow *shadow; /* in the arm */
} Session;
