/* A run's history on disk, in runs/ID/history: only ever appended to, and valid at every line. */
#pragma once

#include "store/record.h"

typedef struct {
    int fd; /* -1 for a log that drops everything */
    Buffer pending;
} Log;

#define NO_LOG ((Log){.fd = -1})

/* These return 0 or a negative errno. The file is locked for as long as it is open. */
int log_create(const char *store, const char *id, const char *mode, Log *ret_log);

/* A record is certain to be in the file only after `log_flush`. What fails is tried again. */
void log_add(Log *log, const Record *record);
int log_flush(Log *log);

/* Says that the run is over, and flushes. */
int log_end(Log *log);

void log_close(Log *log);

bool log_has_ended(const char *store, const char *id);
bool log_is_being_written(const char *store, const char *id);

/* Returns whether to go on. */
typedef bool RecordVisitor(const Record *record, void *context);

/* A run with no history has no records, and a last line that was cut off is none. */
int log_read(const char *store, const char *id, RecordVisitor *visit, void *context, Error *error);

/* Adds the ids of all the store's runs, oldest first. */
int list_runs(const char *store, StringList *ids, Error *error);
