/*
 * What is recorded of a run. doc/inventory.md describes each member under its key, and records.c
 * has the keys. A text that is unknown is NULL. `unknown` holds the keys of a later release.
 */
#pragma once

#include "base/memory.h"
#include "model/effect.h"
#include "model/gap.h"
#include "model/origin.h"
#include "model/schema.h"
#include "model/state.h"

/* Commands count from 1. */
typedef uint32_t CommandId;
enum {
    NO_COMMAND = 0,
    NOT_KNOWN = -1, /* for a size, a time or an exit code */
};

typedef enum {
    COMMAND_RAN,
    COMMAND_STUBBED,
    COMMAND_FAILED,
    COMMAND_OUTCOME_COUNT,
} CommandOutcome;

/* From the best. One that a later release added counts as the worst. */
typedef enum {
    VERDICT_CLEAN,
    VERDICT_INCOMPLETE,
    VERDICT_ESCAPED,
    VERDICT_COUNT,
} RunVerdict;

typedef enum {
    LEAKS_WARN,
    LEAKS_FAIL,
    LEAKS_IGNORE,
    LEAK_CHOICE_COUNT,
} LeakChoice;

/* The rules by which two escapes are the same. */
typedef enum {
    /* Every write is the same, and every name that was made exclusively has a generated part. */
    IDENTITY_FIRST_RELEASE = 0,
    IDENTITY_CURRENT = 2,
} IdentityRules;

typedef struct {
    int64_t code;
    int64_t signal; /* or 0 */
    char *unknown;
} Exit;

typedef struct {
    CommandId id;
    CommandId parent;
    pid_t pid;
    const char *exe;
    const char *cwd;
    StringList argv;
    StringList added;
    CommandOutcome outcome;
    const char *error;
    bool mentions_home;
    TestName test;
    Microseconds began;
    Microseconds ended;
    Exit exit;
    char *unknown;
} CommandRecord;

typedef struct {
    int64_t seq;
    Op op;
    Access access;
    const char *target; /* a reader gives "unknown" for one that is missing */
    const char *other;
    const char *syscall;
    const char *as_written;
    const char *detail;
    FileType type;
    int64_t size;
    bool truncates;
    bool appends;
    bool exchanges;
    bool is_unique_name;
    const char *name_pattern;
    bool is_made_by_run;
    bool is_escape;
    Outcome outcome;
    const char *error;
    const char *rule;
    bool is_denied;
    CommandId command;
    TestName test;
    Frame source; /* it has no module, and its file starts at the root */
    StringList from_env;
    Stack stack;
    Microseconds at;
    bool is_known;
    int64_t count;
    const char *by; /* in a survey, which may not have the command */
    char *unknown;
} EffectRecord;

/* A State, as far as it is published. */
typedef struct {
    FileType type;
    int64_t size;
    const char *mode;
    const char *sha256;
    const char *target;
    int64_t owner;
    int64_t group;
    char *unknown;
} StateRecord;

typedef struct {
    const char *path; /* as an effect's `target` */
    Change change;
    StateRecord before;
    StateRecord after;
    char *unknown;
} ChangeRecord;

typedef struct {
    const char *variable;
    const char *path;
    const char *state;
    char *unknown;
} SentinelRecord;

typedef struct {
    const char *target; /* as an effect's */
    CommandId command;
    TestName test;
    char *unknown;
} LeftoverRecord;

typedef struct {
    Access access;
    const char *target; /* as an effect's */
    bool is_found;
    const char *made_by;
    bool is_escape;
    CommandId command;
    TestName test;
    Frame source;
    char *unknown;
} InputRecord;

typedef struct {
    GapKind kind;
    const char *detail;
    CommandId command;
    char *unknown;
} GapRecord;

typedef struct {
    const char *text;
    CommandId command;
    char *unknown;
} NoteRecord;

/* An escape in the words that hold on any machine. `escape_key` tells if two are the same. */
typedef struct {
    Op op;
    bool appends;
    bool truncates;
    char *test;
    char *target;
    char *unknown;
} Escape;

typedef ARRAY_OF(Escape) Escapes;

/* A mutant that a baseline knows not to be killed. Its place and its name can change. */
typedef struct {
    char *file;
    char *original; /* NULL from a survey of the first release */
    char *replacement;
    char *name;
} Survivor;

typedef ARRAY_OF(Survivor) Survivors;

typedef struct {
    StringList argv;
    const char *root;
    const char *home;
    const char *tmpdir;
    Exit exit;
    RunVerdict verdict;
    char *unknown;
} ShardRecord;

/* All of a run that does not grow with it. */
typedef struct {
    const char *format;
    int64_t version;
    IdentityRules identity;
    const char *id;
    const char *mode;
    const char *shadow;
    StringList live;
    StringList kept;
    StringList scratch;
    StringList argv;
    const char *root;
    const char *home;
    const char *tmpdir;
    const char *started;
    Microseconds seconds;
    Exit exit;
    bool timed_out;
    LeakChoice leaks;
    bool has_landlock;
    bool lists_inputs;
    bool is_hermetic;
    RunVerdict verdict;
    int64_t escape_count;
    bool has_loose_baseline;
    Escapes gone;           /* missing without a baseline */
    StringList directories; /* in the home: the run would have made them, had they been missing */
    Survivors survivors;    /* only in a survey's baseline */
    ARRAY_OF(ShardRecord) shards;
    char *unknown;
} RunHead;

#define INVENTORY_FORMAT "unscathed-inventory"
#define BASELINE_FORMAT "unscathed-baseline"

extern const Schema exit_schema, command_schema, effect_schema, state_schema, change_schema,
    sentinel_schema, leftover_schema, input_schema, gap_schema, note_schema, escape_schema,
    survivor_schema, shard_schema, head_schema;

extern const char *const command_outcome_names[COMMAND_OUTCOME_COUNT + 1];
extern const char *const verdict_names[VERDICT_COUNT + 1];

/* Appends to an array a copy of a record. */
#define APPEND_COPY(array, schema, record)                                   \
    do {                                                                     \
        APPEND((array).items, (array).count, *(record));                     \
        record_copy(&(schema), (record), &(array).items[(array).count - 1]); \
    } while (0)

#define FREE_ARRAY(array, schema)                                    \
    do {                                                             \
        while ((array).count > 0)                                    \
            record_free(&(schema), &(array).items[--(array).count]); \
        free((array).items);                                         \
        (array).items = NULL;                                        \
    } while (0)

/* In order of target, test and op. */
int compare_escapes(const void *left_item, const void *right_item);
void sort_escapes(Escapes *escapes);

Exit exit_of(int wait_status);

/* An end that is not known is no failure. */
static inline bool exit_is_failure(Exit exit)
{
    return exit.code > 0 || exit.signal > 0;
}

/* Such as "ENOENT", or NULL for 0. It lasts until the next call. */
const char *errno_name(int error);

/* The part of a record that the effect itself tells. It borrows the effect's texts. */
EffectRecord effect_record_of(const Effect *effect);

/* As `effect_adds_name`. */
static inline bool record_adds_name(const EffectRecord *effect)
{
    return op_can_add_name(effect->op) && effect->type == TYPE_NONE && effect->target[0] == '/';
}

/* The result owns its texts. */
StateRecord state_record_of(const State *state);

/* The form of "started". */
char *utc_text(time_t time);
