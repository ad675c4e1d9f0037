/* What the parts of a run share while COMMAND is being traced. */
#pragma once

#include "inventory/journal.h"
#include "naming/naming.h"
#include "run/namesakes.h"
#include "run/run.h"
#include "run/wall.h"
#include "shadow/shadow.h"
#include "trace/trace.h"

typedef struct {
    const RunSettings *settings;
    Journal *journal;
    Holdings holdings;
    Naming naming;
    Wall wall;
    LinkedFiles linked_files;
    Map absent_sockets; /* absent_sockets.c's */
    uint64_t last_seq;
    const char *id; /* in the store, or NULL if the store cannot be written */
    const char *workspace;
    struct Keeping *keeping;
    struct Sentinel *sentinels;
    size_t sentinel_count;
    bool has_stubbed;
    bool has_leaked;

    /* In the arm. */
    Shadow *shadow;
    StringList reached;
    StringList brought_out;
} Session;
