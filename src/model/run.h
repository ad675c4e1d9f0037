/* A run of any size, read one record at a time from a log, an inventory, a survey or shards. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "model/records.h"

#include <unistd.h>

/* The parts of a run that can be of any length. */
typedef enum {
    SECTION_COMMANDS,
    SECTION_EFFECTS,
    SECTION_CHANGES,
    SECTION_SENTINELS,
    SECTION_LEFTOVERS,
    SECTION_GAPS,
    SECTION_NOTES,
    SECTION_INPUTS,
    SECTION_COUNT,
} Section;

extern const char *const section_names[SECTION_COUNT];
extern const Schema *const section_schemas[SECTION_COUNT];

typedef union {
    CommandRecord command;
    EffectRecord effect;
    ChangeRecord change;
    SentinelRecord sentinel;
    LeftoverRecord leftover;
    GapRecord gap;
    NoteRecord note;
    InputRecord input;
} AnyRecord;

typedef struct Run Run;

/* Set `run` and `section`, and zero the rest. */
typedef struct {
    Run *run;
    Section section;
    bool wants_only_escapes; /* a source may then leave any other effect's record empty */
    size_t position;         /* how many records are behind it */
    bool is_over;
    AnyRecord record;
    void *state; /* the source's */
} Cursor;

typedef struct {
    /* Passes one record, and reads it unless `ret_record` is NULL. False at the end or a failure.
     */
    bool (*next)(Cursor *cursor, AnyRecord *ret_record);
    void (*end)(Cursor *cursor); /* these two may be NULL */
    void (*close)(Run *run);
} RunSource;

enum {
    LARGEST_CACHED_RUN = 8 * 1024 * 1024,
    MOST_CACHED_ESCAPES = 10000,
};

/* A report reads the escapes many times, so a run notes where they are. */
typedef struct {
    bool *is_escape; /* for each of the first effects */
    size_t count;
    bool is_complete;
    bool caches; /* for a file up to LARGEST_CACHED_RUN: each escape is parsed only once */
    Map cached;  /* from an effect's index to its record */
} EscapeIndex;

/* A zeroed Run is a closed one. As with a FILE, a failure to read ends the reading and stays. */
struct Run {
    RunHead head;
    const RunSource *source;
    void *state;
    bool *is_known;      /* if set, it replaces what each effect says */
    size_t effect_count; /* in `is_known` */
    EscapeIndex escapes;
    bool has_failed;
    Error failure;
};

/* A record lasts until the cursor moves on. These return NULL past the last. */
const void *cursor_next(Cursor *cursor);
const void *cursor_skip_to(Cursor *cursor, size_t index);
const EffectRecord *cursor_next_escape(Cursor *cursor);

void cursor_close(Cursor *cursor);
#define AUTO_CURSOR __attribute__((cleanup(cursor_close)))

/* clang-format off */
#define SECTION_OF(Type) _Generic((Type *)0, \
    CommandRecord *: SECTION_COMMANDS, EffectRecord *: SECTION_EFFECTS, \
    ChangeRecord *: SECTION_CHANGES, SentinelRecord *: SECTION_SENTINELS, \
    LeftoverRecord *: SECTION_LEFTOVERS, GapRecord *: SECTION_GAPS, NoteRecord *: SECTION_NOTES, \
    InputRecord *: SECTION_INPUTS)

/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a name take none */
#define FOR_EACH_WITH(next, Type, name, of_run) \
    for (AUTO_CURSOR Cursor name##_cursor = {.run = (of_run), .section = SECTION_OF(Type)}; \
         !name##_cursor.is_over; name##_cursor.is_over = true) \
        for (const Type *name; (name = next(&name##_cursor));)
#define FOR_EACH(Type, name, run) FOR_EACH_WITH(cursor_next, Type, name, run)
#define FOR_EACH_ESCAPE(name, run) FOR_EACH_WITH(cursor_next_escape, EffectRecord, name, run)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

size_t run_count(Run *run, Section section);

/* Whether any program of the run was started. */
bool run_has_started(Run *run);

/* Fails if any reading of the run so far has. */
int run_check(const Run *run, Error *error);

void run_close(Run *run);
#define AUTO_RUN __attribute__((cleanup(run_close)))
