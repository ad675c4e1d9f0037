/* The process tree, how it is brought to its end, and the loop: wait for a stop, act on it. */
#include "trace/trace.h"

#include "syscall/decode.h"
#include "trace/argument_rewrite.h"
#include "trace/descriptor_reserve.h"
#include "trace/injected_call.h"
#include "trace/late_result.h"
#include "trace/launch.h"
#include "trace/leak_check.h"
#include "trace/signal_relay.h"
#include "trace/stops.h"
#include "trace/tracer.h"

#include <sched.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

/* A parent that is killed in its fork never reports it. Its child waits no longer than this. */
#define NEWBORN_TIMEOUT (500 * MILLISECOND)

#define TIME_TO_FINISH SECOND
#define TIME_TO_CLEAN_UP SECOND
#define POLL_INTERVAL (MILLISECOND / 10)
#define BURST_INTERVAL (MILLISECOND * 2 / 5)

/* wait always prefers the same threads, so every so often all that are waiting get their turn. */
enum {
    FAIRNESS_PERIOD = 16,
    LARGEST_ROUND = 1024
};

typedef struct {
    pid_t tid;
    int status;
} WaitEvent;

static Tracer *active_tracer;

static void on_stop(Tracer *tracer, Task *task, int status);

static void enter_phase(Tracer *tracer, Phase phase, Nanoseconds duration)
{
    tracer->phase = phase;
    tracer->phase_ends = duration ? clock_now() + duration : 0;
}

static bool is_leader(const Task *task)
{
    return task->process && task->process->pid == task->tid;
}

static void signal_all(const Tracer *tracer, int signal)
{
    /* A pid that we have not reaped cannot have passed to another process. */
    for (const MapEntry *entry = map_first(&tracer->tasks); entry; entry = map_next(entry)) {
        const Task *const task = map_value(entry);
        if (is_leader(task) || (!task->process && signal == SIGKILL))
            kill(task->tid, signal);
    }
}

static void list_leftovers(const Tracer *tracer)
{
    for (const MapEntry *entry = map_first(&tracer->tasks); entry; entry = map_next(entry)) {
        Task *const task = map_value(entry);
        if (!is_leader(task))
            continue;
        const Subject subject = task_subject(task);
        tracer->observer->left_over(tracer->observer->context, &subject);
    }
}

static void note_root_exit(Tracer *tracer, int wait_status)
{
    tracer->result.wait_status = wait_status;
    tracer->has_root_ended = true;
    if (tracer->phase != PHASE_RUNNING)
        return;
    const Nanoseconds now = clock_now();
    tracer->phase = PHASE_GRACE;
    tracer->phase_ends = now + tracer->setup->linger;
    /* The timeout cuts lingering short, but a suite that exited just in time gets to finish. */
    if (tracer->deadline)
        tracer->phase_ends = MIN(tracer->phase_ends, MAX(tracer->deadline, now + TIME_TO_FINISH));
}

/* Moves on to the next phase if its time has come. */
static void advance_phase(Tracer *tracer)
{
    if (!tracer->phase_ends || clock_now() < tracer->phase_ends)
        return;
    if (tracer->phase == PHASE_TERMINATING) {
        enter_phase(tracer, PHASE_KILLING, 0);
        signal_all(tracer, SIGKILL);
        return;
    }
    if (tracer->phase == PHASE_RUNNING)
        tracer->result.timed_out = true;
    else
        list_leftovers(tracer);
    enter_phase(tracer, PHASE_TERMINATING, TIME_TO_CLEAN_UP);
    signal_all(tracer, SIGTERM);
    signal_all(tracer, SIGCONT);
}

static Task *task_add(Tracer *tracer, pid_t tid)
{
    Task *const task = NEW(Task);
    task->tid = tid;
    map_put(&tracer->tasks, NUMBER_KEY(tid), task);
    resources_claim_pid(tracer->setup->resources, tid);
    return task;
}

/* Makes the task the first thread of a new process. `parent` may be NULL. */
static void task_start_process(Tracer *tracer, Task *task, Task *parent)
{
    Process *const process = NEW(Process);
    process->pid = task->tid;
    process->thread_count = 1;
    task->process = process;
    Subject elder;
    if (parent) {
        const Process *const source = parent->process;
        process->hides_dumpable = source->hides_dumpable;
        process->gave_up_privileges = source->gave_up_privileges;
        process->inspected = parent->starts_inspector ? source->pid : 0;
        argument_rewrite_inherit(task, parent);
        elder = task_subject(parent);
    }
    const Subject child = task_subject(task);
    tracer->observer->process_started(tracer->observer->context, parent ? &elder : NULL, &child);
}

static void task_start_thread(Tracer *tracer, Task *task, Task *parent)
{
    task->process = parent->process;
    task->process->thread_count++;
    argument_rewrite_inherit(task, parent);
    const Subject elder = task_subject(parent);
    const Subject child = task_subject(task);
    tracer->observer->thread_started(tracer->observer->context, &elder, &child);
}

static void end_thread(Tracer *tracer, Task *task)
{
    const Subject subject = task_subject(task);
    late_result_look(tracer, task);
    task_finish_call(tracer, task, RESULT_UNKNOWN);
    abandon_waiting_call(tracer, task);
    leak_check_forget(tracer, task);
    injected_calls_free(task);
    task->process->thread_count--;
    argument_rewrite_release(task);
    tracer->observer->thread_ended(tracer->observer->context, &subject);
}

/* A thread that is killed as it takes the leader's id in an exec is never reported by its own. */
static void end_unreported_threads(Tracer *tracer, const Process *process)
{
    const MapEntry *next = map_first(&tracer->tasks);
    while (process->thread_count > 0 && next) {
        Task *const task = map_value(next);
        next = map_next(next);
        if (task->process != process)
            continue;
        map_remove(&tracer->tasks, NUMBER_KEY(task->tid));
        end_thread(tracer, task);
        free(task);
    }
}

/* Forgets a thread, and its process if it is the leader, which is the last to be reported. */
static void task_remove(Tracer *tracer, Task *task, int wait_status)
{
    Process *const process = task->process;
    map_remove(&tracer->tasks, NUMBER_KEY(task->tid));
    if (process)
        end_thread(tracer, task);
    else
        tracer->newborn_count--;
    if (process && process->pid == task->tid) {
        end_unreported_threads(tracer, process);
        const Subject subject = task_subject(task);
        /* A process that its own seccomp filter kills, for one, does not stop for the signal. */
        if (WIFSIGNALED(wait_status) && WCOREDUMP(wait_status) && !process->has_judged_core &&
            cores_are_files())
            task_report_gap(tracer, task, GAP_UNRESOLVED_PATH,
                            "the kernel wrote a core file that could not be judged; "
                            "'ulimit -c 0' prevents that");
        tracer->observer->process_ended(tracer->observer->context, &subject, wait_status);
        free(process->intercepted);
        free(process->spare_scratch);
        free(process);
    }
    free(task);
}

static bool is_still_traced(pid_t tid)
{
    siginfo_t info;
    return waitid(P_PID, (id_t)tid, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/* NOLINTBEGIN(misc-no-recursion): a newborn's first stop is never a fork */
static void adopt(Tracer *tracer, Task *child, Task *parent, bool is_thread)
{
    if (is_thread)
        task_start_thread(tracer, child, parent);
    else
        task_start_process(tracer, child, parent);
    if (tracer->phase == PHASE_KILLING)
        kill(child->tid, SIGKILL);
    if (child->born) {
        tracer->newborn_count--;
        on_stop(tracer, child, child->first_status);
    }
}

static void on_fork(Tracer *tracer, Task *parent)
{
    unsigned long message = 0;
    if (ptrace(PTRACE_GETEVENTMSG, parent->tid, NULL, &message) < 0)
        return;
    const pid_t tid = (pid_t)message;
    Task *child = task_find(tracer, tid);
    if (!child && is_still_traced(tid))
        child = task_add(tracer, tid);
    if (child && !child->process)
        adopt(tracer, child, parent, tgkill(parent->process->pid, tid, 0) == 0 || errno == EPERM);
    task_resume(tracer, parent, 0);
}

/* A thread other than the leader has the leader's id after its exec. */
static Task *task_after_exec(Tracer *tracer, Task *leader)
{
    unsigned long former = 0;
    ptrace(PTRACE_GETEVENTMSG, leader->tid, NULL, &former);
    Task *const task = task_find(tracer, (pid_t)former);
    if (!task || task == leader)
        return leader;
    map_remove(&tracer->tasks, NUMBER_KEY(task->tid));
    map_put(&tracer->tasks, NUMBER_KEY(leader->tid), task);
    task->tid = leader->tid;
    end_thread(tracer, leader);
    free(leader);
    return task;
}

static void on_stop(Tracer *tracer, Task *task, int status)
{
    const int signal = WSTOPSIG(status);
    task->waits_for_helper = 0;
    task->waits_while = NULL;
    task_settle_restart(task);
    switch (status >> 16) {
    case PTRACE_EVENT_SECCOMP:
        descriptors_require_reserve();
        on_filter_stop(tracer, task);
        break;
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
    case PTRACE_EVENT_CLONE:
        on_fork(tracer, task);
        break;
    case PTRACE_EVENT_EXEC:
        on_exec(tracer, task_after_exec(tracer, task));
        break;
    case PTRACE_EVENT_STOP:
        on_group_stop(tracer, task, signal);
        break;
    default:
        if (signal == (SIGTRAP | 0x80))
            on_call_boundary(tracer, task);
        else
            on_signal_delivery(tracer, task, signal);
    }
}
/* NOLINTEND(misc-no-recursion) */

static void adopt_orphans(Tracer *tracer)
{
    for (const MapEntry *entry = map_first(&tracer->tasks); tracer->newborn_count && entry;
         entry = map_next(entry)) {
        Task *const task = map_value(entry);
        ProcStatus status;
        if (task->process || clock_now() - task->born < NEWBORN_TIMEOUT ||
            proc_status(task->tid, &status) < 0)
            continue;
        const bool is_thread = status.pid != task->tid;
        Task *const elder = task_find(tracer, is_thread ? status.pid : status.parent);
        if (!is_thread || (elder && elder->process))
            adopt(tracer, task, elder && elder->process ? elder : NULL, is_thread);
    }
}

static Nanoseconds earliest(Nanoseconds first, Nanoseconds second)
{
    return first && (!second || first < second) ? first : second;
}

/* Decides again the calls whose wait is over. An alarm for that would interrupt our own calls. */
static void poll_waiting_tasks(Tracer *tracer)
{
    bool is_any_left = false;
    for (const MapEntry *entry = map_first(&tracer->tasks); entry; entry = map_next(entry)) {
        Task *const task = map_value(entry);
        if (task->waits_while && !task->waits_while()) {
            task->waits_while = NULL;
            late_result_look(tracer, task);
            on_filter_stop(tracer, task);
        }
        is_any_left = is_any_left || task->waits_while;
    }
    tracer->has_polled_tasks = is_any_left;
}

static void keep_time(Tracer *tracer)
{
    const Nanoseconds next_signal = relay_forward(tracer);
    advance_phase(tracer);
    adopt_orphans(tracer);
    const Nanoseconds next_orphan = tracer->newborn_count ? clock_now() + NEWBORN_TIMEOUT : 0;
    relay_set_alarm(earliest(earliest(next_signal, next_orphan), tracer->phase_ends));
}

static void on_helper_ended(Tracer *tracer, pid_t helper)
{
    tracer->observer->helper_ended(tracer->observer->context, helper);
    for (const MapEntry *entry = map_first(&tracer->tasks); entry; entry = map_next(entry)) {
        Task *const task = map_value(entry);
        if (task->waits_for_helper != helper)
            continue;
        task->waits_for_helper = 0;
        on_filter_stop(tracer, task);
    }
}

static void on_event(Tracer *tracer, WaitEvent event)
{
    Task *task = task_find(tracer, event.tid);
    late_result_look(tracer, task);
    if (!WIFSTOPPED(event.status)) {
        if (task)
            task_remove(tracer, task, event.status);
        else
            on_helper_ended(tracer, event.tid);
        if (event.tid == tracer->root && !tracer->has_root_ended) {
            note_root_exit(tracer, event.status);
            relay_ask_for_attention();
        }
    } else if (task && task->process) {
        on_stop(tracer, task, event.status);
    } else if (!task) {
        /* It stays stopped until its parent's fork event says whose it is. */
        task = task_add(tracer, event.tid);
        task->born = clock_now();
        task->first_status = event.status;
        if (tracer->newborn_count++ == 0)
            relay_ask_for_attention();
    }
}

static size_t collect_waiting(WaitEvent *events, size_t room)
{
    size_t count = 0;
    for (; count < room; count++) {
        events[count].tid = waitpid(-1, &events[count].status, __WALL | WNOHANG);
        if (events[count].tid <= 0)
            break;
    }
    return count;
}

/* To wake the tracer costs more than to handle a stop, so in a burst of stops it stays awake. */
static WaitEvent wait_for_event(bool *is_in_burst)
{
    const Nanoseconds began = clock_now();
    WaitEvent event = {0};
    while (*is_in_burst && clock_now() - began < BURST_INTERVAL &&
           (event.tid = waitpid(-1, &event.status, __WALL | WNOHANG)) == 0)
        sched_yield();
    if (event.tid == 0)
        event.tid = waitpid(-1, &event.status, __WALL);
    *is_in_burst = clock_now() - began < BURST_INTERVAL;
    return event;
}

/* Its `tid` is 0 if there was none. */
static WaitEvent poll_for_event(void)
{
    WaitEvent event = {0};
    if (collect_waiting(&event, 1) == 0 && event.tid == 0)
        nanosleep(&(struct timespec){.tv_nsec = POLL_INTERVAL}, NULL);
    return event;
}

static void follow(Tracer *tracer)
{
    bool is_in_burst = false;
    WaitEvent events[LARGEST_ROUND];
    for (unsigned turn = 1;; turn++) {
        while (relay_needs_attention())
            keep_time(tracer);
        if (tracer->has_polled_tasks)
            poll_waiting_tasks(tracer);
        /* Children that we inherited are not the run's, and are not waited for. */
        if (map_count(&tracer->tasks) == 0)
            return;
        events[0] = tracer->has_polled_tasks ? poll_for_event() : wait_for_event(&is_in_burst);
        if (events[0].tid < 0 && errno != EINTR)
            return;
        size_t count = events[0].tid > 0;
        if (count && turn % FAIRNESS_PERIOD == 0)
            count += collect_waiting(events + 1, COUNT_OF(events) - 1);
        for (size_t i = 0; i < count; i++)
            on_event(tracer, events[i]);
    }
}

void trace_follow_move(const char *from, const char *to, bool is_deleted)
{
    if (active_tracer)
        injected_calls_follow_move(active_tracer, from, to, is_deleted);
}

void trace_abort(void)
{
    if (!active_tracer)
        return;
    signal_all(active_tracer, SIGKILL);
    /* Not until no child is left: one that we inherited may live for ever. */
    for (const MapEntry *entry = map_first(&active_tracer->tasks); entry; entry = map_next(entry)) {
        while (is_still_traced(((const Task *)map_value(entry))->tid)) {
            int status = 0;
            const pid_t tid = waitpid(-1, &status, __WALL);
            if (tid > 0 && WIFSTOPPED(status))
                kill(tid, SIGKILL);
        }
    }
}

int trace_command(const TraceSetup *setup, TraceResult *ret_result, Error *error)
{
    Launch launch;
    if (launch_start(setup, &launch, error) < 0)
        return -1;
    Tracer tracer = {
        .setup = setup,
        .observer = setup->observer,
        .root = launch.pid,
        .deadline = setup->timeout ? clock_now() + setup->timeout : 0,
    };
    tracer.phase_ends = tracer.deadline;
    active_tracer = &tracer;
    task_start_process(&tracer, task_add(&tracer, launch.pid), NULL);
    int result = relay_start(error);
    if (result == 0) {
        follow(&tracer);
        relay_stop();
    } else {
        trace_abort();
    }
    active_tracer = NULL;
    while (map_first(&tracer.tasks))
        task_remove(&tracer, map_value(map_first(&tracer.tasks)), W_EXITCODE(0, SIGKILL));
    if (launch_finish(&launch, &tracer.result.exec_error, error) < 0)
        result = -1;
    *ret_result = tracer.result;
    return result;
}
