/* A run's one log, in runs/ID/history: only ever appended to, and valid at every line. */
#pragma once

#include "store/event.h"

#include <stdio.h>

typedef struct {
    int fd;
    Buffer pending;
    int64_t line_count;
} Log;

#define NO_LOG ((Log){.fd = -1})

/* These return 0 or a negative errno. The file is locked for as long as it is open. */
int log_create(const char *store, const char *id, const char *mode, Log *ret_log);

/* For a run that is not in the store. */
int log_create_nameless(const char *directory, const char *mode, Log *ret_log);

/* An event is certain to be in the file only after `log_flush`. What fails is tried again. */
void log_add(Log *log, const Event *event);
int log_flush(Log *log);

/* Adds the end mark, and flushes. */
int log_end(Log *log);

/* Returns a descriptor of all that was added, even if the disk had no room for it. */
int log_share(Log *log);

void log_close(Log *log);

char *log_path(const char *store, const char *id);
bool log_is_being_written(const char *store, const char *id);
bool log_has_ended(const char *store, const char *id);

/* Whether it lacks its end although the run got as far as an inventory. */
bool log_is_cut(const char *store, const char *id);

typedef struct {
    char mode[16]; /* "restore" has no inventory; "" for no log, as in a first release's audit */
    bool is_unreadable;
    bool is_being_written;
    bool has_ended; /* if neither, its recorder was killed */
} LogSummary;

/* This reads only the start and the end of the log. */
LogSummary log_summarize(const char *store, const char *id);

/* A zeroed LogReader is a closed one. */
typedef struct {
    FILE *file;
    const char *name;
    int64_t version;
    char mode[16];
    size_t line_number;
    char *line;    /* the latest, less its checksum */
    size_t length; /* as it is in the file */
    size_t capacity;
    EventKind kind;
    bool is_damaged; /* at the latest line, so that the next may be sound again */
} LogReader;

/* These return 1 at a line, 0 at the end, or -1 with an error. The first reads the first line. */
int log_reader_open(LogReader *reader, const char *path, const char *name, Error *error);

/* A last line that was cut off is none, and one that fails its checksum is an error. */
int log_reader_next(LogReader *reader, Error *error);

void log_reader_close(LogReader *reader);
#define AUTO_LOG_READER __attribute__((cleanup(log_reader_close)))

/* Returns whether to go on. */
typedef bool EventVisitor(const Event *event, void *context);

/* Visits the events that tell of saved versions, and the commands. A missing log has none.
 * A damaged line is visited as EVENT_DAMAGED, with the cause in `error`, and is no failure. */
int log_read(const char *store, const char *id, EventVisitor *visit, void *context, Error *error);

/* Adds the ids of all the store's runs, oldest first. */
int list_runs(const char *store, StringList *ids, Error *error);
