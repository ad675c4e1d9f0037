/* Takes the state of a file, and saves what it holds. */
#pragma once

#include "base/map.h"
#include "fs/view.h"
#include "model/state.h"
#include "store/objects.h"

typedef enum {
    SAVE_NOTHING_UNREAD, /* a file gets no digest either */
    SAVE_NOTHING,
    SAVE_IF_POSSIBLE,
    SAVE_OR_FAIL,
} Saving;

typedef struct {
    Objects *objects;   /* NULL if there is nowhere to save */
    off_t largest_file; /* that is saved */
    off_t room;         /* how many more bytes may be saved */
    Map memos;
    Map early_saves; /* by a file's identity */
} ContentSaver;

enum {
    SLOW_TO_SAVE = 16 * 1024 * 1024
};

#define NO_SIZE_LIMIT ((off_t)INT64_MAX)

static inline Key identity_key(const State *state)
{
    return (Key){&state->identity, sizeof state->identity};
}

/*
 * `file` is what `reach_path` or `reach_entry` returned, -ENOENT included. Only a regular file is
 * opened. Returns 0 or a negative errno, -EFBIG for one that is too large. Except with
 * SAVE_OR_FAIL, a file that cannot be read is no failure, and has no digest.
 */
int capture(ContentSaver *saver, int file, Saving saving, State *ret_state);
int capture_path(ContentSaver *saver, const View *view, const char *path, Saving saving,
                 State *ret_state);

/*
 * Has a child process save a big file, so that a `capture` after its end is quick. Returns that
 * child, or 0 if there is nothing to wait for. The caller reaps it, and then says so.
 */
pid_t saver_begin_early(ContentSaver *saver, int file);
void saver_end_early(ContentSaver *saver, pid_t child);

/* From now on every file is read afresh once more. */
void saver_forget(ContentSaver *saver);

/* Closes `objects` too. */
void saver_free(ContentSaver *saver);
