#include "trace/ending.h"

#include <signal.h>
#include <sys/param.h>

#define TIME_TO_FINISH SECOND
#define TIME_TO_CLEAN_UP SECOND

static void enter_phase(Tracer *tracer, Phase phase, Nanoseconds duration)
{
    tracer->phase = phase;
    tracer->phase_ends = duration ? clock_now() + duration : 0;
}

static bool is_leader(const Task *task)
{
    return task->process && task->process->pid == task->tid;
}

void ending_signal_all(const Tracer *tracer, int signal)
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

void ending_note_root_exit(Tracer *tracer, int wait_status)
{
    tracer->result.wait_status = wait_status;
    tracer->has_root_ended = true;
    if (tracer->phase != PHASE_RUNNING)
        return;
    const Nanoseconds now = clock_now();
    tracer->phase = PHASE_GRACE;
    tracer->phase_ends = now + tracer->setup->linger;
    /* The timeout cuts lingering short, but a suite that exited just in time still gets to finish.
     */
    if (tracer->deadline)
        tracer->phase_ends = MIN(tracer->phase_ends, MAX(tracer->deadline, now + TIME_TO_FINISH));
}

void ending_advance(Tracer *tracer)
{
    if (!tracer->phase_ends || clock_now() < tracer->phase_ends)
        return;
    if (tracer->phase == PHASE_TERMINATING) {
        enter_phase(tracer, PHASE_KILLING, 0);
        ending_signal_all(tracer, SIGKILL);
        return;
    }
    if (tracer->phase == PHASE_RUNNING)
        tracer->result.timed_out = true;
    else
        list_leftovers(tracer);
    enter_phase(tracer, PHASE_TERMINATING, TIME_TO_CLEAN_UP);
    ending_signal_all(tracer, SIGTERM);
    ending_signal_all(tracer, SIGCONT);
}
