/* What the commands that read a run share: which run is meant, and what it called a path. */
#pragma once

#include "analysis/baseline.h"
#include "base/buffer.h"
#include "cli/context.h"
#include "store/timeline.h"

typedef struct {
    size_t count;
    bool is_cut_short;
} Gaps;

/* Adds those of a run, a survey or a baseline file. */
int read_escapes(const char *path, Baseline *baseline, Gaps *ret_gaps, Error *error);

/* The run that --from names. The id is NULL for an inventory whose run is not in the store. */
int find_named_run(const Context *context, const Choice *from, char **ret_id, Error *error);

/*
 * Adds what a path on the command line could mean, following ever more of its symbolic links. The
 * run may have planted one, so the first of these that it touched is the one that is meant.
 */
void list_path_meanings(const Context *context, const char *typed, StringList *paths);

/* Returns the first of `meanings` at or below which the history has something, or NULL. */
const char *first_touched_meaning(const History *history, const StringList *meanings);

/* Reads --at, and checks that the path has such a version. It is 0 if the option is not given. */
int read_version_option(const Context *context, const History *history, const char *path,
                        size_t *ret_version, Error *error);
