/* Gets saved contents and the log onto the disk, so that they survive a power cut. */
#pragma once

#include "base/clock.h"
#include "store/log.h"
#include "store/objects.h"

#include <pthread.h>
#include <semaphore.h>

/* A zeroed Syncer is a new one. */
typedef struct {
    Nanoseconds last_call;
    unsigned burst_length;
    bool has_synced_directories;
    _Atomic int failure; /* it stays, since the kernel tells of lost writes only once */

    /* For the thread that syncs during a burst. */
    bool has_thread;
    pthread_t thread;
    sem_t stop;
    _Atomic bool has_work;
    _Atomic int pack; /* or -1 */
    int log;
} Syncer;

/* These return 0 or a negative errno. This one waits for the disk. */
int syncer_sync(Syncer *syncer, Objects *objects, Log *log);

/* The same, but far into a burst of small files it leaves the waiting to a thread. */
int syncer_sync_soon(Syncer *syncer, Objects *objects, Log *log);

/* Ends that thread. Call it before the files are closed. */
void syncer_stop(Syncer *syncer);
