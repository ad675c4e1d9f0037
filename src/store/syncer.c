#include "store/syncer.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/thread.h"

#include <stdatomic.h>
#include <unistd.h>

/* Each sync holds up the file system, so one after another would halve the run's speed. */
#define SYNC_INTERVAL (100 * MILLISECOND)

enum {
    WAITED_CALLS = 256,        /* of a burst, which a second's pause ends */
    DIRECTORIES_ABOVE_LOG = 4, /* the run's, runs/, the store and its parent */
};

static void note_result(Syncer *syncer, int result)
{
    /* A file system that cannot sync at all, such as some FUSE ones, is no reason to stop. */
    if (syncer->failure == 0 && result < 0 && result != -EINVAL)
        syncer->failure = result;
}

static void *sync_until_stopped(void *context)
{
    Syncer *const syncer = context;
    for (bool is_stopped = false; !is_stopped;) {
        const Nanoseconds until = clock_now() + SYNC_INTERVAL;
        is_stopped = sem_clockwait(&syncer->stop, CLOCK_MONOTONIC,
                                   &(struct timespec){until / SECOND, until % SECOND}) == 0;
        if (!atomic_exchange(&syncer->has_work, false))
            continue;
        if (syncer->pack >= 0)
            note_result(syncer, or_errno(fdatasync(syncer->pack)));
        note_result(syncer, or_errno(fdatasync(syncer->log)));
    }
    return NULL;
}

static bool start_thread(Syncer *syncer, const Log *log)
{
    syncer->log = log->fd;
    sem_init(&syncer->stop, 0, 0);
    syncer->has_thread = thread_start(sync_until_stopped, syncer, &syncer->thread);
    return syncer->has_thread;
}

void syncer_stop(Syncer *syncer)
{
    if (!syncer->has_thread)
        return;
    sem_post(&syncer->stop);
    pthread_join(syncer->thread, NULL);
    syncer->has_thread = false;
}

static void sync_directories(Syncer *syncer, const Log *log)
{
    AUTO_FREE char *path = NULL;
    note_result(syncer, read_link_at(AT_FDCWD, descriptor_path(log->fd).text, &path));
    for (int i = 0; path && i < DIRECTORIES_ABOVE_LOG && path_climb(path); i++) {
        AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (directory >= 0)
            note_result(syncer, or_errno(fsync(directory)));
    }
    syncer->has_synced_directories = true;
}

int syncer_sync(Syncer *syncer, Objects *objects, Log *log)
{
    syncer_stop(syncer);
    note_result(syncer, objects_sync(objects));
    note_result(syncer, or_errno(fdatasync(log->fd)));
    if (!syncer->has_synced_directories)
        sync_directories(syncer, log);
    return syncer->failure;
}

int syncer_sync_soon(Syncer *syncer, Objects *objects, Log *log)
{
    if (clock_now() - syncer->last_call > SECOND)
        syncer->burst_length = 0;
    int pack = -1;
    if (++syncer->burst_length > WAITED_CALLS && objects_only_pack_is_unsynced(objects, &pack) &&
        (syncer->has_thread || start_thread(syncer, log))) {
        syncer->pack = pack;
        syncer->has_work = true;
    } else {
        syncer_sync(syncer, objects, log);
    }
    syncer->last_call = clock_now();
    return syncer->failure;
}
