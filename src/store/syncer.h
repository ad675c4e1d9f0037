/* Gets saved contents and the log onto the disk, so that they survive a power cut. */
#pragma once

#include "base/clock.h"
#include "store/log.h"
#include "store/objects.h"

#include <aio.h>

enum {
    SYNCED_FILES = 2, /* a pack and the log */
    QUEUED_SYNCS = 2, /* for each: one that is under way, and one for what came since */
};

/* A zeroed Syncer is a new one. */
typedef struct {
    struct aiocb requests[SYNCED_FILES][QUEUED_SYNCS];
    bool is_requested[SYNCED_FILES][QUEUED_SYNCS];
    Nanoseconds last_call;
    unsigned burst_length;
    bool has_synced_directories;
    int failure; /* it stays, since the kernel tells of lost writes only once */
} Syncer;

/* These return 0 or a negative errno. This one waits for the disk. */
int syncer_sync(Syncer *syncer, Objects *objects, Log *log);

/* The same, but far into a burst of small files it leaves the waiting to a thread. */
int syncer_sync_soon(Syncer *syncer, Objects *objects, Log *log);

/* For that thread. Call it before the files are closed. */
void syncer_wait(Syncer *syncer);
