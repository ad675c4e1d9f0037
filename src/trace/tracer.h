/* The tracer's state: its process tree, and what each thread is in the middle of. */
#pragma once

#include "trace/observer.h"
#include "tracee/registers.h"

typedef struct {
    pid_t pid;
    void *data;

    size_t thread_count;
    bool hides_dumpable;
    bool gave_up_privileges; /* it set no_new_privs itself */
    bool has_judged_core;
    unsigned name_changes; /* in a row that succeeded; see late_result.c */

    /* Not inherited: a fork can come just before its parent's filter, and be heard of after it. */
    bool intercepts_everything;
    int *intercepted; /* descriptors on which writes stop */
    size_t intercepted_count;

    pid_t inspected;         /* for a leak checker's helper, the process that it may look at */
    uint64_t *spare_scratch; /* left by threads that have exited */
    size_t spare_scratch_count;
} Process;

/* Why the thread's next stop at a call's entry or exit is wanted. */
typedef enum {
    AWAIT_NOTHING,
    AWAIT_RESULT,
    AWAIT_LATE_RESULT, /* it wants no stop */
    AWAIT_EXEC_FAILURE,
    AWAIT_ARGUMENT_REPAIR,
    AWAIT_WRITE_FILTER,
    AWAIT_INJECTED_CALL,
    AWAIT_SCRATCH,
    AWAIT_REPEAT,
    AWAIT_TRANSFER_ENTRY,
    AWAIT_TRANSFER_EXIT,
} Awaiting;

typedef struct {
    pid_t tid;
    Process *process; /* NULL for a newborn whose parent has not been heard from */
    Nanoseconds born;
    int first_status;

    Awaiting awaiting;
    pid_t waits_for_helper; /* with either of these two, it is still at the entry of its call */
    bool (*waits_while)(void);
    Call *waiting_call; /* as it was decoded before that wait */
    Call *call;
    void *ticket;
    Registers saved; /* as the program expects them, while the tracer has changed them */
    Abi saved_abi;
    bool owes_first_argument; /* to a call that the kernel is about to start again */

    /* interruption.c */
    CallSite last_stopped;
    RawCall interrupted;
    Nanoseconds wait_began;
    bool resumes_wait;
    bool was_stopped; /* since it last began a call, so that an EINTR is a real one */
    uint64_t transferred;

    /* udp_writes.c */
    int descriptor_to_intercept;
    bool needs_no_new_privs;

    /* injected_call.c */
    struct InjectedCall *injected_calls;
    bool has_failed_injected_call;

    /* argument_rewrite.c */
    uint64_t scratch;
    bool wants_any_scratch;
    bool lacks_scratch;
    bool is_rewritten;

    /* leak_check.c */
    bool starts_inspector;
    pid_t held_by;
    pid_t waits_for;
    bool is_parked;
    int parked_request;
    int parked_signal;
} Task;

typedef enum {
    PHASE_RUNNING,
    PHASE_GRACE,
    PHASE_TERMINATING,
    PHASE_KILLING
} Phase;

typedef struct {
    const TraceSetup *setup;
    const Observer *observer;
    TraceResult result;
    Map tasks; /* by tid */
    size_t newborn_count;
    bool has_polled_tasks; /* whether any may have a `waits_while` */
    size_t file_calls;     /* in flight */
    Task *late;            /* the one thread that awaits a late result, or NULL */

    pid_t root;
    bool has_root_ended;
    int root_stop_signal;

    Phase phase;
    Nanoseconds phase_ends; /* 0 for never */
    Nanoseconds deadline;   /* of the whole run; 0 for none */
} Tracer;

Task *task_find(const Tracer *tracer, pid_t tid);
Subject task_subject(Task *task);
void task_report_gap(const Tracer *tracer, Task *task, GapKind kind, const char *detail);

/* Tells the observer how the call in flight ended, and drops it. Returns what it is to return. */
long task_finish_call(Tracer *tracer, Task *task, long result);

/* At a call's entry: it does not run, and returns `result`. */
void task_answer(const Task *task, long result);

/* At a call's entry, with `saved` just read: `call` runs in its place. */
void task_substitute_call(Task *task, const RawCall *call, Awaiting awaiting);

/* At a call's entry: it runs with another argument, and the program never sees the change. */
void task_replace_argument(Task *task, Abi abi, Operand operand, uint64_t value);

/* At the exit of a call that ran with other arguments than those in `saved`: puts them back. */
void task_restore_saved_call(Task *task, long result);

/* At the first stop after that. */
void task_settle_restart(Task *task);

/* At the exit of a call that ran in place of the one in `saved`: now that one is made. */
void task_repeat_saved_call(Task *task);
