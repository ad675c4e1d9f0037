/* Remembers the digests of big files, so that one that is opened again and again is not reread. */
#pragma once

#include "base/map.h"
#include "model/state.h"

typedef struct {
    struct statx_timestamp changed;
    off_t size;
    Digest content;
    bool is_saved;
    bool is_reliable; /* any write since then would show in `changed` */
} Memo;

/* Returns the memo of a file whose size and time of change are as they were, else NULL. */
const Memo *memo_find(const Map *memos, const State *state, const struct statx *info);

/* Whether every write from now on will change the file's times. Ask before reading it. */
bool would_show_writes(const struct statx *info);

void memo_put(Map *memos, const State *state, const struct statx *info, bool is_reliable);
