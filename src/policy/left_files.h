/*
 * What runs have left in shared temp directories, and what those that are still going have there.
 * It is kept in the store, and nothing is read or written until a run touches such a place.
 *
 * A `top` is an entry of a shared directory, and a `path` is that or lies below it. All are the
 * host's. Whatever cannot be read or written is taken for someone else's file.
 */
#pragma once

#include "base/list.h"
#include "fs/view.h"

typedef struct LeftFiles LeftFiles;

LeftFiles *left_files_new(const char *store) NEVER_NULL;
void left_files_free(LeftFiles *files);

/* Whether the path is a run's, or is a free name in a directory that is. */
bool left_files_cover(LeftFiles *files, const char *top, const char *path);

/* The run uses this top, if only in a shadow. */
void left_files_use(LeftFiles *files, const char *top);

/* Adds the tops that the run used and that are still there. */
void left_files_list(const LeftFiles *files, const View *view, StringList *paths);

/* The run is about to change this file, or with `is_tree` to move it with all below it. */
void left_files_claim(LeftFiles *files, const char *path, bool is_tree);

/* Around a call that may make a file at this path. */
void left_files_begin_making(LeftFiles *files, const char *path);
void left_files_end_making(LeftFiles *files, const char *path, bool succeeded);

/* Once the run is over: notes the state in which it leaves each of its files. */
void left_files_settle(LeftFiles *files);

/* Removes the notes on tops that are gone. */
void left_files_prune(const char *store);
