#include "store/recorder.h"

#include <errno.h>

/* Between a path's first and last state, these many versions or bytes are taken in any case. */
enum {
    FREE_VERSIONS = 4,
    FREE_BYTES = 16 * 1024 * 1024,
};

bool recorder_knows(const Recorder *recorder, const char *path)
{
    return map_contains(&recorder->tracks, text_key(path));
}

/* Whatever is in a directory that the run made is new, even if its making was not seen. */
static bool is_in_new_directory(const Recorder *recorder, const char *path)
{
    const Key parent = {path, (size_t)(strrchr(path, '/') - path)};
    const Track *const track = map_get(&recorder->tracks, parent);
    return track && !S_ISDIR(track->origin.mode);
}

/* A file may have been changed already, through one name, when another first comes to light. */
static Track *add_track(Recorder *recorder, const char *path, const State *state)
{
    const Track *const twin = map_get(&recorder->linked, identity_key(state));
    Track *const track = NEW(Track);
    track->origin = state_copy(twin ? &twin->origin : state);
    /* Without a time of birth, a new file could be taken for the one whose number it got. */
    if (!twin && state->link_count > 1 && !S_ISDIR(state->mode) && state->identity.born != 0)
        map_put(&recorder->linked, identity_key(state), track);
    map_put(&recorder->tracks, text_key(path), track);
    return track;
}

static void log_step(Recorder *recorder, RecordedCall *call, const PathStep *step, Track *track,
                     const State *state)
{
    if (call->track_count == 0) {
        call->event.number = ++recorder->call_count;
        log_add(recorder->log, &call->event);
    }
    log_add(recorder->log, &(Event){.kind = EVENT_STEP,
                                    .path = step->path,
                                    .op = step->op,
                                    .other = step->other,
                                    .is_protected = step->is_protected && !step->is_fleeting,
                                    .state = track->is_logged ? *state : track->origin});
    recorder->needs_sync |= !track->is_logged && state_exists(&track->origin);
    track->is_logged = true;
    track->is_protected |= step->is_protected;
    track->step_count++;
    APPEND(call->tracks, call->track_count, track);
}

/* Beyond that, ever fewer are read, so that a file which changes often costs about its size. */
static bool is_passed_over(const Track *track, int file)
{
    struct stat info;
    const uint64_t count = track->read_count;
    return track->is_logged && count > FREE_VERSIONS && track->bytes_read > FREE_BYTES &&
           (count & (count - 1)) != 0 && fstat(file, &info) == 0 && S_ISREG(info.st_mode);
}

static void count_version(Track *track, const State *state)
{
    if (!S_ISREG(state->mode) ||
        (digest_is_set(&state->content) && same_digest(&state->content, &track->latest) &&
         state->size > LARGEST_PACKED))
        return;
    track->latest = state->content;
    track->read_count++;
    track->bytes_read += (uint64_t)state->size;
}

int recorder_add_step(Recorder *recorder, RecordedCall *call, const PathStep *step, int file)
{
    Track *track = map_get(&recorder->tracks, text_key(step->path));
    if (!track && (file == -ENOENT || is_in_new_directory(recorder, step->path)))
        track = add_track(recorder, step->path, &(State){0});
    if (track && !state_exists(&track->origin) && !track->is_protected && !step->is_protected)
        return 0;
    AUTO_STATE State state = {0};
    const Saving saving = track && op_changes_file_itself(step->op) && is_passed_over(track, file)
                              ? SAVE_NOTHING_UNREAD
                              : step->saving;
    const int result = capture(&recorder->saver, file, saving, &state);
    if (result < 0)
        return result;
    if (!track)
        track = add_track(recorder, step->path, &state);
    count_version(track, &state);
    log_step(recorder, call, step, track, &state);
    return 0;
}

int recorder_make_durable(Recorder *recorder)
{
    int result = log_flush(recorder->log);
    if (result == 0 && recorder->needs_sync)
        result = syncer_sync_soon(&recorder->syncer, recorder->saver.objects, recorder->log);
    recorder->needs_sync &= result < 0;
    return result;
}

int recorder_sync(Recorder *recorder)
{
    return syncer_sync(&recorder->syncer, recorder->saver.objects, recorder->log);
}

void recorder_end_call(Recorder *recorder, RecordedCall *call, bool succeeded)
{
    if (!succeeded && call->track_count > 0) {
        for (size_t i = 0; i < call->track_count; i++)
            call->tracks[i]->step_count--;
        log_add(recorder->log, &(Event){.kind = EVENT_FAILED, .number = call->event.number});
        log_flush(recorder->log);
    }
    free(call->tracks);
    *call = (RecordedCall){0};
}

void recorder_finish(Recorder *recorder, FinalVisitor *visit, void *context)
{
    AUTO_LIST StringList paths = {0};
    for (MapEntry *entry = map_first(&recorder->tracks); entry; entry = map_next(entry))
        if (((const Track *)map_value(entry))->step_count > 0)
            list_add(&paths, map_key_text(entry));
    list_sort(&paths);
    saver_forget(&recorder->saver);
    for (size_t i = 0; i < paths.count; i++) {
        const char *const path = paths.items[i];
        AUTO_STATE State state = {0};
        const bool is_seen =
            capture_path(&recorder->saver, recorder->view, path, SAVE_IF_POSSIBLE, &state) == 0;
        if (is_seen)
            log_add(recorder->log, &(Event){.kind = EVENT_FINAL, .path = path, .state = state});
        if (visit)
            visit(path, map_get(&recorder->tracks, text_key(path)), is_seen ? &state : NULL,
                  context);
    }
}

static void free_track(void *track)
{
    state_free(&((Track *)track)->origin);
    free(track);
}

void recorder_free(Recorder *recorder)
{
    syncer_stop(&recorder->syncer);
    saver_free(&recorder->saver);
    map_free(&recorder->linked, NULL);
    map_free(&recorder->tracks, free_track);
}
