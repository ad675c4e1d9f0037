/* The directory in which every run's inventory is kept. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "model/run.h"

#include <time.h>

/* $XDG_STATE_HOME/unscathed, else ~/.local/state/unscathed. It is canonical, and may not exist. */
char *store_default_path(const char *home);

/* Makes the store if need be, with mode 0700, and checks its format version. */
int store_prepare(const char *store, Error *error);

/* Makes the directory of a new run, safely beside other runs that share the store. */
int store_begin_run(const char *store, struct timespec started, char **ret_id, Error *error);

/* Returns a descriptor that marks the run as going for as long as it is open, or -1. */
int store_hold_run(const char *store, const char *id);
bool store_run_is_held(const char *store, const char *id);

/* Returns 1 if it was removed, 0 if it is held or is no directory, or a negative errno. */
int store_remove_idle_run(const char *store, const char *id);

/* Adds the ids of the runs, oldest first. A store that is not there has none. */
int store_list_runs(const char *store, StringList *ids, Error *error);

/* Returns -1 for a name that is no run's id. */
time_t store_run_started(const char *id);

char *store_inventory_path(const char *store, const char *id);
bool store_has_inventory(const char *store, const char *id);

/* Where a survey keeps what the run of an inventory printed. */
char *store_output_path(const char *inventory_path);

/* Takes back a run that never got an inventory. */
void store_abandon_run(const char *store, const char *id);

/* Keeps the inventory that `fd` holds. */
int store_save_inventory(const char *store, const char *id, int fd, Error *error);

/*
 * Finds the file that tells of `run`: a stored run's id, a JSON file, or NULL for the newest run.
 * That is its inventory, or the log of a run that was killed.
 */
int store_find_run(const char *store, const char *run, char **ret_path, Error *error);

/* Opens such a file. With `takes_baseline`, a baseline will do as well. */
int store_open_run(const char *path, bool takes_baseline, Run *ret_run, Error *error);
