/* What one run did to one path, and below it. */
#pragma once

#include "analysis/run_directories.h"
#include "model/records.h"
#include "model/run.h"
#include "model/schema.h"
#include "store/objects.h"
#include "store/timeline.h"

#include <stdio.h>

/* The escapes that a run aimed at a path or below it, for a run that has no versions of it. */
typedef struct {
    char *mode;
    ARRAY_OF(EffectRecord) effects;
    ARRAY_OF(CommandRecord) commands;
} Attempts;

void attempts_load(Run *run, const char *top, Attempts *ret_attempts);

/* Empty if the command is unknown. */
const StringList *attempt_argv(const Attempts *attempts, const EffectRecord *effect);

void attempts_free(Attempts *attempts);

typedef struct {
    const char *path;
    const char *id; /* NULL for a run that is not in the store */
    const History *history;
    const Attempts *attempts; /* empty unless the history has nothing on the path */
    Objects *objects;         /* NULL if they cannot be read */
    RunDirectories directories;
    const char *restore_command; /* printable, and without the path */
    bool has_color;
} Replay;

void replay_write_text(const Replay *replay, FILE *out);
void replay_write_json(const Replay *replay, FILE *out);

static inline const char *replay_mode(const Replay *replay)
{
    return replay->attempts->effects.count > 0 ? replay->attempts->mode : replay->history->mode;
}
