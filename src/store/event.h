/* One line of a run's log, less its checksum. doc/log.md has the format. */
#pragma once

#include "base/buffer.h"
#include "model/run.h"

typedef enum {
    /* A keyword and then fields by position. The first version of the log has only these. */
    EVENT_HISTORY,
    EVENT_COMMAND,
    EVENT_CALL,
    EVENT_STEP,
    EVENT_FAILED,
    EVENT_FINAL,
    EVENT_END,
    /* A keyword and then a record, as KEY=VALUE. */
    EVENT_HEAD,
    EVENT_STARTED,
    EVENT_EXITED,
    EVENT_EFFECT,
    EVENT_ESCAPE,
    EVENT_REPEATED,
    EVENT_CHANGE,
    EVENT_SENTINEL,
    EVENT_LEFTOVER,
    EVENT_GAP,
    EVENT_NOTE,
    EVENT_INPUT,
    EVENT_KIND_COUNT,
    EVENT_DAMAGED = EVENT_KIND_COUNT, /* a line that cannot be read */
} EventKind;

typedef struct {
    CommandId command;
    Microseconds ended;
    int wait_status;
} ExitedRecord;

typedef struct {
    int64_t index; /* among the effects, from 0 */
    int64_t count;
} RepeatedRecord;

/* It has the members that its line has, and owns none of them. */
typedef struct {
    EventKind kind;
    int64_t number; /* the first field, where that is a number */
    const char *mode;
    const StringList *argv;
    int64_t command;
    const char *syscall;
    const char *test; /* NULL if unknown */
    const char *path;
    Op op;
    const char *other; /* the name that it is renamed or linked from or to, or changed through */
    bool is_protected;
    State state;
    const void *record;
} Event;

/* Appends the line without its end. */
void event_format(const Event *event, Buffer *out);

/* Returns EVENT_KIND_COUNT for a keyword that is not known. */
EventKind event_kind_of(const char *line);

/* For a line with fields by position. The event points into the line, and into `argv`. */
bool event_parse(char *line, StringList *argv, Event *ret_event);

/* For a line with a record. Keys that are not known are passed over. */
void event_parse_record(char *line, void *ret_record);
