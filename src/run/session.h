/* What the parts of a run share while COMMAND is being traced. */
#pragma once

#include "inventory/journal.h"
#include "run/run.h"
#include "run/wall.h"
#include "trace/trace.h"

typedef struct {
    const RunSettings *settings;
    Journal *journal;
    Holdings holdings;
    Wall wall;
    uint64_t last_seq;
} Session;
