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
} Capture;

void capture_add(Capture *capture, const char *bytes, size_t size);

/* Takes in a last line that has no end. */
void capture_finish(Capture *capture);

/* Whether a wanted text was printed on a line that `control`, unless NULL, did not print. */
bool capture_has_new_line(const Capture *capture, const char *text, const Capture *control);

/* Appends what was kept, and says where and how much was left out. */
void capture_append_kept(const Capture *capture, Buffer *out);

/* Frees what was kept. The lines stay. */
void capture_drop_output(Capture *capture);

void capture_free(Capture *capture);
