/* Writes what a run does to its log as it happens: redacted, and each repeat only counted. */
#pragma once

#include "base/clock.h"
#include "base/tally.h"
#include "store/log.h"
#include "store/redact.h"

/* Set the first four, and zero the rest. They must outlive it. */
typedef struct {
    Log log;
    RunHead *head;
    const StringList *inherited; /* the environment that the run inherited */
    bool redacts;

    Redactor redactor;
    Map variables;
    bool has_variables;
    Tally effects;
    Tally remarks; /* gaps and notes */
    CommandId command_count;
    int64_t last_seq;
    Nanoseconds began; /* the first command */
    Buffer key;
} Journal;

/* Logs the head as far as it is known, for a run that gets no further. */
void journal_begin(Journal *journal);

/* Fills in the id and the time. The environment only teaches which values are secret. */
CommandId journal_add_command(Journal *journal, CommandRecord record,
                              const StringList *environment);
void journal_end_command(Journal *journal, CommandId command, int wait_status);

Microseconds journal_elapsed(const Journal *journal);

/* Fills in `from_env`, and the time and `seq` unless the record has them. */
void journal_add_effect(Journal *journal, EffectRecord record);

void journal_add_change(Journal *journal, const char *path, const State *before,
                        const State *after);
void journal_add_sentinel(Journal *journal, SentinelRecord record);
void journal_add_leftover(Journal *journal, LeftoverRecord record);
void journal_add_input(Journal *journal, InputRecord record);

/* Repeats of these two are dropped. A note tells the reader something and changes no verdict. */
void journal_add_gap(Journal *journal, GapKind kind, const char *detail, CommandId command);
void journal_add_note(Journal *journal, const char *text, CommandId command);

/* Returns a copy, or NULL for NULL. */
char *journal_redact(const Journal *journal, const char *text);

/* Logs the head again and the end mark, and opens the log as a Run. */
int journal_finish(Journal *journal, Run *ret_run, Error *error);

void journal_free(Journal *journal);
