/* The root and the home of a run, by which a reader finds their way. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "inventory/reader.h"

#include <stdbool.h>

typedef struct {
    char *root; /* these two may be NULL */
    char *home;
    Map sentinels; /* from a path to its variable */
} Landmarks;

/* `head` is that of an inventory, or a survey. */
Landmarks landmarks_read(const json_t *head);
int landmarks_load_sentinels(Landmarks *landmarks, const Inventory *inventory, Error *error);

/* A path as "./" or "~/" or "", and the rest. */
typedef struct {
    const char *anchor;
    const char *rest;
} ShortPath;

ShortPath shorten_path(const Landmarks *landmarks, const char *path);

/* Whether the path is the root or the home, or has one of them below it. */
bool holds_landmark(const Landmarks *landmarks, const char *path);

/* Whether a directory is one that many unrelated things share, such as the home or ~/.config. */
bool is_common_ground(const Landmarks *landmarks, const char *path);

/* Returns the entry of the sentinel that is or holds the path, or NULL. */
const MapEntry *sentinel_holding(const Landmarks *landmarks, const char *path);

/* Appends a target for people. It always begins with text of ours, whatever the target says. */
void append_target(Buffer *out, const Landmarks *landmarks, const char *target);

void landmarks_free(Landmarks *landmarks);
#define AUTO_LANDMARKS __attribute__((cleanup(landmarks_free)))
