#include "store/syncer.h"

#include "base/file.h"
#include "base/pathname.h"

#include <unistd.h>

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

/* Returns whether the request's place is free. */
static bool collect(Syncer *syncer, size_t file, size_t place)
{
    struct aiocb *const request = &syncer->requests[file][place];
    if (!syncer->is_requested[file][place])
        return true;
    const int code = aio_error(request);
    if (code == EINPROGRESS)
        return false;
    aio_return(request);
    note_result(syncer, -code);
    syncer->is_requested[file][place] = false;
    return true;
}

void syncer_wait(Syncer *syncer)
{
    for (size_t file = 0; file < SYNCED_FILES; file++)
        for (size_t place = 0; place < QUEUED_SYNCS; place++)
            while (!collect(syncer, file, place))
                aio_suspend((const struct aiocb *[]){&syncer->requests[file][place]}, 1, NULL);
}

/* A file's requests run in turn, so with both places taken, one has yet to begin. */
static void request_sync(Syncer *syncer, size_t file, int fd)
{
    for (size_t place = 0; place < QUEUED_SYNCS; place++) {
        if (!collect(syncer, file, place))
            continue;
        syncer->requests[file][place] =
            (struct aiocb){.aio_fildes = fd, .aio_sigevent.sigev_notify = SIGEV_NONE};
        syncer->is_requested[file][place] = aio_fsync(O_DSYNC, &syncer->requests[file][place]) == 0;
        if (!syncer->is_requested[file][place])
            note_result(syncer, or_errno(fdatasync(fd)));
        return;
    }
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
    syncer_wait(syncer);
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
    if (++syncer->burst_length > WAITED_CALLS && objects_only_pack_is_unsynced(objects, &pack)) {
        if (pack >= 0)
            request_sync(syncer, 0, pack);
        request_sync(syncer, 1, log->fd);
    } else {
        syncer_sync(syncer, objects, log);
    }
    syncer->last_call = clock_now();
    return syncer->failure;
}
