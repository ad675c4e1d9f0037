/*
 * One line of a run's history: a keyword and its fields, with tabs between them.
 *
 *   history  VERSION MODE
 *   command  ID ARGUMENT...
 *   call     NUMBER COMMAND SYSCALL TEST        a call is about to be let go,
 *   step     PATH OP OTHER IS_PROTECTED STATE   and will act on this path, which now holds STATE
 *   failed   NUMBER                             that call changed nothing
 *   final    PATH STATE                         what the path held once the run was over
 *   end      NANOSECONDS                        the time of day
 */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "model/effect.h"
#include "model/state.h"

typedef enum {
    RECORD_HISTORY,
    RECORD_COMMAND,
    RECORD_CALL,
    RECORD_STEP,
    RECORD_FAILED,
    RECORD_FINAL,
    RECORD_END,
    RECORD_KIND_COUNT,
} RecordKind;

enum {
    HISTORY_VERSION = 1
};

/* It has the members that its line has, and owns none of them. */
typedef struct {
    RecordKind kind;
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
} Record;

void record_format(const Record *record, Buffer *out);

/* Takes a line without its newline. The record points into the line, and into `argv`. */
bool record_parse(char *line, StringList *argv, Record *ret_record);
