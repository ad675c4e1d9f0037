/* Writes a run's history, and remembers what each path that it touches held at the start. */
#pragma once

#include "store/capture.h"
#include "store/log.h"
#include "store/syncer.h"

typedef struct {
    State origin;
    uint64_t step_count; /* less those that failed */
    Digest latest;       /* the content that was read last */
    uint64_t read_count; /* how often it was about to change again, less where it had not changed */
    uint64_t bytes_read; /* then */
    bool is_protected;
    bool is_logged;
} Track;

/* Set `view`, `saver` and `log`, and zero the rest. */
typedef struct {
    const View *view;
    ContentSaver saver;
    Log *log;
    Map tracks;
    Map linked; /* from the identity of a file with several names to its first Track */
    int64_t call_count;
    Syncer syncer;
    bool needs_sync; /* a state from before the run is not certain to be on disk */
} Recorder;

/* One call, from before it is let go until it ends. Set `event` to a call's, and zero the rest. */
typedef struct {
    Event event;
    Track **tracks;
    size_t track_count;
} RecordedCall;

/* One path that a call is about to act on. */
typedef struct {
    const char *path;
    Op op;
    const char *other;
    bool is_protected;
    bool is_fleeting; /* it ends with the run, as a sentinel does, and so is not one to restore */
    Saving saving;
} PathStep;

/*
 * Takes and logs what the path holds now; `file` is what `reach_path` gave for it. A path that is
 * not protected is left out if the run made it. Returns 0 or a negative errno.
 */
int recorder_add_step(Recorder *recorder, RecordedCall *call, const PathStep *step, int file);

/* To be called before the call goes ahead for real. Returns 0 or a negative errno. */
int recorder_make_durable(Recorder *recorder);

void recorder_end_call(Recorder *recorder, RecordedCall *call, bool succeeded);

/* Whether the path's first state has been taken. */
bool recorder_knows(const Recorder *recorder, const char *path);

/* `after` is NULL if the path cannot be looked at. */
typedef void FinalVisitor(const char *path, const Track *track, const State *after, void *context);

/* Waits until all that was saved and logged is on disk. */
int recorder_sync(Recorder *recorder);

/* Logs what each path holds now, and visits them in order. */
void recorder_finish(Recorder *recorder, FinalVisitor *visit, void *context);

void recorder_free(Recorder *recorder);
