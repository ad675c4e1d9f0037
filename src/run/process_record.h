/* What the run knows of one process. commands.c keeps it up to date. */
#pragma once

#include "run/session.h"
#include "run/stubs.h"

typedef struct {
    CommandId command;  /* its parent's, until it execs */
    pid_t ancestors[3]; /* the nearest first, and 0 above COMMAND */
    StringList argv;
    char *exe;
    char *cwd;
    Role role;
    bool is_runner; /* or started by one, and no program of the project's; only with --reads */
    LaunchStage stage;
    bool seeks_interpreter; /* its next exec is that of a #! line */
    Namer *namer;

    CommandId *started; /* the commands that end when this process does */
    size_t started_count;

    char *next_cwd; /* read before an exec, after which the process may be unreadable */
    ExecRequest failed;
    int failed_error;
    StringList added; /* to the program that has just started */
} ProcessRecord;

static inline ProcessRecord *record_of(const Subject *subject)
{
    return *subject->process_data;
}

static inline CommandId command_of(const Subject *subject)
{
    return record_of(subject)->command;
}

static inline const StringList *argv_of(const Subject *subject)
{
    return &record_of(subject)->argv;
}

static inline Namer *namer_of(const Subject *subject)
{
    return record_of(subject)->namer;
}

static inline Actor actor_of(const Subject *subject, const char *test)
{
    const ProcessRecord *const record = record_of(subject);
    return (Actor){record->exe, record->cwd,   record->role,
                   test,        &record->argv, subject->tracee.tid};
}
