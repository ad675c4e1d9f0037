/* What a run prints: its start and its end are kept, and every line is looked at. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/map.h"
#include "base/regex.h"

enum {
    KEPT_HEAD = 256 * 1024,
    KEPT_TAIL = 768 * 1024,
};

/* Fill in `wanted` and perhaps `progress`, which it then owns, and zero the rest. */
typedef struct {
    StringList wanted;
    Regex *progress;
    size_t ticks; /* its matches */
    Map lines;    /* those that hold a wanted text, less their digits and blanks */
    Buffer line;
    Buffer head;
    Buffer tail;
    uint64_t total;
} TrialOutput;

void output_add(TrialOutput *output, const char *bytes, size_t size);

/* Takes in a last line that has no end. */
void output_finish(TrialOutput *output);

/* Whether a wanted text was printed on a line that `control`, unless NULL, did not print. */
bool output_has_new_line(const TrialOutput *output, const char *text, const TrialOutput *control);

/* Appends what was kept, and says where and how much was left out. */
void output_append_kept(const TrialOutput *output, Buffer *out);

/* Frees what was kept. The lines stay. */
void output_drop_kept(TrialOutput *output);

void output_free(TrialOutput *output);
