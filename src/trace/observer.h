/* What the tracer is given, and what it tells and asks its observer. */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "syscall/call.h"

/* A thread as the observer knows it. The slot is the observer's own. */
typedef struct {
    Tracee tracee;
    void **process_data;
    bool gave_up_privileges; /* it set no_new_privs itself, as it would with no tracer */
} Subject;

typedef struct {
    bool is_performed;
    long result;     /* what it returns if it is not performed */
    void *ticket;    /* handed back when it completes */
    pid_t waits_for; /* if set, the call is decided again once this child of ours has ended */
    bool (*waits_while)(void); /* or once this returns false */
    bool can_complete_late; /* its result is only recorded, and can neither be changed nor be told
                               to anyone */
} Decision;

typedef enum {
    EXEC_RUNS,
    EXEC_REFUSED, /* with the call's `answer` */
    EXEC_STUBBED, /* the process exits with 0 */
} ExecTreatment;

enum {
    RESULT_UNKNOWN = INT32_MIN, /* its thread was killed in the call, which may have taken effect */
    RESULT_REPEAT,              /* in place of a result: the call is to be made again */
};

typedef struct {
    void *context;

    /* Runs in the new process before its filter is installed. */
    int (*confine)(void *context, Error *error);

    /* A process began. `parent` is stopped in its fork, or NULL for COMMAND. */
    void (*process_started)(void *context, const Subject *parent, const Subject *child);
    /* It is about to exec. Unless that is stubbed, `executed` follows with 0 or the errno. */
    ExecTreatment (*executing)(void *context, const Subject *subject, Call *call);
    void (*executed)(void *context, const Subject *subject, const ExecRequest *request, int error);
    void (*thread_started)(void *context, const Subject *parent, const Subject *child);
    void (*thread_ended)(void *context, const Subject *subject);
    void (*process_ended)(void *context, const Subject *subject, int wait_status);
    /* It outlived COMMAND, and is about to be killed. */
    void (*left_over)(void *context, const Subject *subject);

    /* A call has effects. `completed` follows if it is performed, and returns its result. */
    Decision (*decide)(void *context, const Subject *subject, Call *call);
    long (*completed)(void *context, const Subject *subject, Call *call, void *ticket, long result);

    /* A child of ours that is not the run's has ended. */
    void (*helper_ended)(void *context, pid_t helper);

    /* A mkdir found its name taken, and so has no effect here. */
    void (*found_directory)(void *context, const Subject *subject, const Effect *effect);

    /* Under redirection, before any call runs. This may plan a rewrite, or answer it after all. */
    void (*redirect)(void *context, Call *call);

    /* It named its current test, or with "" said that there is none. */
    void (*marked)(void *context, const Subject *subject, const char *name);

    void (*tripped)(void *context, const Subject *subject, const Call *call);

    /* A hook said where a notice is. Returns the call's result. */
    long (*notice_placed)(void *context, const Subject *subject, const NoticePlace *place);

    void (*found_gap)(void *context, const Subject *subject, GapKind kind, const char *detail);
    void (*noticed)(void *context, const Subject *subject, const char *note);
} Observer;

typedef struct {
    const StringList *command;
    const StringList *environment;
    Nanoseconds timeout; /* 0 for none */
    Nanoseconds linger;  /* how long the others may go on once COMMAND has exited */
    RunResources *resources;
    const Observer *observer;
} TraceSetup;

typedef struct {
    int wait_status;
    int exec_error; /* why COMMAND could not be run, or 0 */
    bool timed_out;
} TraceResult;
