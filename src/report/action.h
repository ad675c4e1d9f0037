/* What an effect did or tried, read from an inventory and put into words. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/tally.h"
#include "model/effect.h"

#include <jansson.h>

/* Most destructive first. */
typedef enum {
    HARM_DELETES,
    HARM_OVERWRITES,
    HARM_MOVES,
    HARM_SIGNALS,
    HARM_ALTERS_SYSTEM,
    HARM_RUNS,
    HARM_WRITES,
    HARM_ALTERS_METADATA,
    HARM_CREATES,
    HARM_COMMUNICATES,
    HARM_READS,
    HARM_LEAKS,
    HARM_UNKNOWN,
} Harm;

enum {
    SIZE_UNKNOWN = -1
};

typedef struct {
    Op op;           /* OP_COUNT for one that a later release added */
    Outcome outcome; /* likewise OUTCOME_COUNT */
    Harm harm;
    char *error; /* these two may be NULL */
    char *other;
    StringList details; /* the first few of `all_details` */
    Tally all_details;
    int64_t size; /* of the file that was there */
    bool existed;
    bool is_directory;
    bool exchanges;
    bool appends;
} Action;

void action_read(const json_t *effect, Action *ret_action);

/* For a like effect on the same target: a DNS server is one target, whatever it is asked. */
void action_add_detail(Action *action, const json_t *effect);

Op read_op(const json_t *effect);

/* Returns "unknown" for an effect that has none. */
char *read_target(const json_t *effect) NEVER_NULL;

/* Returns the rule that denies the effect, or NULL. */
char *read_denial(const json_t *effect);

/* The little of an action that ranking and folding go by. It is kept for every target. */
typedef struct {
    Harm harm : 4;
    Outcome outcome : 4;
    bool has_missed : 1; /* the call found no target, or no directory for it */
    bool is_directory : 1;
    bool is_mkdir : 1;
    bool was_not_empty : 1; /* the call failed for that reason */
} Severity;

Severity action_severity(const Action *action);

/* Negative if `left` is the worse. */
int severity_compare(Severity left, Severity right);

/* What follows the target in a sentence, such as "would have been deleted". */
void action_describe(Buffer *out, const Action *action, const char *target);

/* The same for several targets that have only their Harm in common. */
void action_describe_many(Buffer *out, const Action *action);

void action_free(Action *action);
