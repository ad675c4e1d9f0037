/* A run's record as it happens, kept on disk, and its final form as a JSON inventory. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/memory.h"
#include "model/effect.h"
#include "model/gap.h"
#include "model/origin.h"
#include "model/state.h"
#include "store/baseline.h"

#include <time.h>

typedef struct Journal Journal;

/* Commands count from 1. */
typedef uint32_t CommandId;
enum {
    NO_COMMAND = 0
};

typedef enum {
    COMMAND_RAN,
    COMMAND_STUBBED,
    COMMAND_FAILED
} CommandOutcome;

typedef enum {
    VERDICT_CLEAN,
    VERDICT_INCOMPLETE,
    VERDICT_ESCAPED
} RunVerdict;

/* All of it must outlive the journal. */
typedef struct {
    const char *mode;
    const StringList *argv;
    const char *root;
    const char *home;
    const StringList *inherited; /* the environment that the run inherited */
    const char *spool_directory;
    const char *leaks;
    bool redacts;
    const Baseline *baseline; /* or NULL */
} JournalSetup;

typedef struct {
    CommandId parent;
    pid_t pid;
    const char *exe; /* these two are NULL if they could not be read */
    const char *cwd;
    const StringList *argv;
    const StringList *environment; /* never recorded: it only teaches which values are secret */
    CommandOutcome outcome;
    int error;               /* the errno of one that failed */
    const TestName *test;    /* these two may be NULL */
    const StringList *added; /* the arguments and variables that the tracer gave it */
} CommandRecord;

typedef struct {
    const Effect *effect;
    const char *other;        /* the other half of a rename or link, or NULL */
    const char *name_pattern; /* the target's last name with a * for its generated part, or NULL */
    const char *syscall;
    uint64_t seq;
    CommandId command;
    bool is_escape;
    Outcome outcome;
    int error; /* the errno, for OUTCOME_FAILED */
    const char *rule;
    bool is_denied;       /* by a rule that no `allow` of this target would simply undo */
    const TestName *test; /* these two may be NULL */
    const Stack *stack;
} EffectRecord;

typedef struct {
    const char *id; /* in the store, or NULL if the run is not stored */
    struct timespec started;
    double seconds;
    int wait_status; /* COMMAND's */
    bool timed_out;
    bool has_landlock;
    const char *shadow;        /* these three are NULL but in the arm */
    const StringList *reached; /* the outside targets that --live let it reach */
    const StringList *kept_files;
} RunEnding;

int journal_open(const JournalSetup *setup, Journal **ret_journal, Error *error);

/* A failure to write is remembered, and `journal_write_inventory` reports it. */
CommandId journal_add_command(Journal *journal, const CommandRecord *record);
void journal_end_command(Journal *journal, CommandId command, int wait_status);
void journal_add_effect(Journal *journal, const EffectRecord *record);
void journal_add_sentinel(Journal *journal, const char *variable, const char *path,
                          const char *state);
void journal_add_change(Journal *journal, const char *path, const State *before,
                        const State *after);
void journal_add_leftover(Journal *journal, const char *target, CommandId command,
                          const TestName *test);

/* Repeats of these two are dropped. A note tells the reader something and changes no verdict. */
void journal_add_gap(Journal *journal, GapKind kind, const char *detail, CommandId command);
void journal_add_note(Journal *journal, const char *text, CommandId command);

/* For text that is kept beside the inventory: these redact it as the inventory would. */
char *journal_redact_text(const Journal *journal, const char *text) NEVER_NULL;
void journal_redact_arguments(const Journal *journal, const StringList *argv, StringList *redacted);

/* A baseline counts only once the inventory has been written. */
RunVerdict journal_verdict(const Journal *journal);
bool journal_has_notes(const Journal *journal);

/* Streams the inventory to `fd`. */
int journal_write_inventory(Journal *journal, const RunEnding *ending, int fd, Error *error);

void journal_free(Journal *journal);
