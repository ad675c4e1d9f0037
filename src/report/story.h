/* What one run did to one path, and below it. */
#pragma once

#include "history/objects.h"
#include "history/timeline.h"
#include "report/attempts.h"
#include "report/landmarks.h"

#include <stdio.h>

typedef struct {
    const char *path;
    const char *id; /* NULL for a run that is not in the store */
    const History *history;
    const Attempts *attempts; /* empty unless the history has nothing on the path */
    Objects *objects;         /* NULL if they cannot be read */
    Landmarks landmarks;
    const char *restore_command; /* printable, and without the path */
    bool has_color;
} Story;

void story_write_text(const Story *story, FILE *out);
void story_write_json(const Story *story, FILE *out);

static inline const char *story_mode(const Story *story)
{
    return story->attempts->count > 0 ? story->attempts->mode : story->history->mode;
}
