#include "trace/stops.h"

#include "trace/interruption.h"
#include "trace/signal_relay.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>

static bool dumps_core(int signal)
{
    return signal == SIGQUIT || signal == SIGILL || signal == SIGTRAP || signal == SIGABRT ||
           signal == SIGBUS || signal == SIGFPE || signal == SIGSEGV || signal == SIGXCPU ||
           signal == SIGXFSZ || signal == SIGSYS;
}

/* The kernel writes a core file with no call to stop, so it is judged before the signal lands. */
static void judge_core_file(Tracer *tracer, Task *task, int signal)
{
    const Observer *const observer = tracer->observer;
    ProcStatus status;
    if (proc_status(task->tid, &status) < 0 ||
        ((status.caught_signals | status.ignored_signals) >> (signal - 1) & 1))
        return;
    const Subject subject = task_subject(task);
    Call *const call = call_decode_core_dump(tracer->setup->resources, &subject.tracee);
    Decision decision = {.is_performed =
                             call->kind == CALL_PLAIN && !task->process->hides_dumpable};
    if (decision.is_performed && call->effect_count > 0) {
        decision = observer->decide(observer->context, &subject, call);
        if (decision.is_performed)
            observer->completed(observer->context, &subject, call, decision.ticket, 0);
    }
    /* The kernel hands a collector a core whatever the limit, unless that is 1. */
    const rlim_t limit = call->effect_count > 0;
    call_free(call);
    task->process->has_judged_core = true;
    if (!decision.is_performed &&
        prlimit(task->process->pid, RLIMIT_CORE, &(struct rlimit){limit, limit}, NULL) < 0)
        kill(task->process->pid, SIGKILL);
}

void on_signal_delivery(Tracer *tracer, Task *task, int signal)
{
    if (task->process->pid == tracer->root)
        relay_note_delivery(signal);
    if (dumps_core(signal))
        judge_core_file(tracer, task, signal);
    interruption_undo(task, signal);
    task_resume(tracer, task, signal);
}

void on_group_stop(Tracer *tracer, Task *task, int signal)
{
    const bool is_stopped = signal != SIGTRAP;
    if (task->process->pid == tracer->root)
        tracer->root_stop_signal = is_stopped ? signal : 0;
    if (is_stopped) {
        interruption_keep(task);
        task_restart(tracer, task, PTRACE_LISTEN, 0);
        relay_follow_stop(tracer);
    } else {
        /* A new thread, a SIGCONT or our own interrupt: nothing that the program should notice. */
        interruption_undo(task, 0);
        task_resume(tracer, task, 0);
    }
}
