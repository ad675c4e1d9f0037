#include "trace/stops.h"

#include "syscall/decode.h"
#include "syscall/filter.h"
#include "syscall/table.h"
#include "trace/argument_rewrite.h"
#include "trace/injected_call.h"
#include "trace/interruption.h"
#include "trace/late_result.h"
#include "trace/launch.h"
#include "trace/leak_check.h"
#include "trace/signal_relay.h"
#include "trace/udp_writes.h"
#include "tracee/memory.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>

static void task_restart(Tracer *tracer, Task *task, int request, int signal)
{
    /* A failure means that it was killed, and we shall hear of that. */
    if (task->held_by)
        leak_check_park(tracer, task, request, signal);
    else
        ptrace((enum __ptrace_request)request, task->tid, NULL, (void *)(intptr_t)signal);
}

void task_resume(Tracer *tracer, Task *task, int signal)
{
    const bool wants_boundary =
        (task->awaiting != AWAIT_NOTHING && task->awaiting != AWAIT_LATE_RESULT) ||
        task->was_stopped || task->injected_calls || task->owes_first_argument;
    task_restart(tracer, task, wants_boundary ? PTRACE_SYSCALL : PTRACE_CONT, signal);
}

static bool read_stop(const Task *task, struct __ptrace_syscall_info *ret_info)
{
    *ret_info = (struct __ptrace_syscall_info){0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, task->tid, (void *)sizeof *ret_info, ret_info) > 0)
        return true;
    if (errno != ESRCH)
        fatal(NO_SYSCALL_INFO "; " KERNEL_ADVICE);
    return false;
}

static void keep_in_flight(Tracer *tracer, Task *task, Call **call, Awaiting awaiting)
{
    tracer->file_calls += awaiting == AWAIT_RESULT && (*call)->effect_count > 0 &&
                          (*call)->effects[0].kind == TARGET_FILE;
    task->call = *call;
    task->awaiting = awaiting;
    *call = NULL;
}

/* Returns whether the call still runs. If not, `answer` holds its result. */
static bool redirect_call(Tracer *tracer, Task *task, Call *call)
{
    const Observer *const observer = tracer->observer;
    const CallKind kind = call->kind;
    if (!call->resources->redirection)
        return true;
    call->rewrite.scratch = task->scratch;
    observer->redirect(observer->context, call);
    if (call->kind == kind && argument_rewrite_apply(task, call))
        return true;
    if (call->kind == CALL_UNSEEN)
        task_report_gap(tracer, task, call->gap, call->gap_detail);
    return false;
}

static void let_run(Tracer *tracer, Task *task, Call **slot)
{
    const Call *const call = *slot;
    const bool had_failed = task->has_failed_injected_call;
    task->has_failed_injected_call = false;
    if (!redirect_call(tracer, task, *slot)) {
        const long answer = call->answer;
        (*slot)->settle = NULL;
        keep_in_flight(tracer, task, slot, AWAIT_RESULT);
        task_answer(task, task_finish_call(tracer, task, answer));
    } else if (call->rewrite.fresh_path && !had_failed) {
        injected_call_add(task, call->rewrite.stale_descriptor, call->rewrite.fresh_path);
        injected_call_begin(task, call->raw.abi);
    } else if (call->effect_count > 0 || call->settle || task->is_rewritten) {
        keep_in_flight(tracer, task, slot, AWAIT_RESULT);
    }
}

static void finish_exec(Tracer *tracer, Task *task, int error)
{
    const Subject subject = task_subject(task);
    if (task->awaiting == AWAIT_EXEC_FAILURE && !is_restart(-error))
        tracer->observer->executed(tracer->observer->context, &subject, &task->call->exec, error);
    task_finish_call(tracer, task, -error);
}

/* Returns whether the thread may go on now. */
static bool handle_plain(Tracer *tracer, Task *task, Call **slot)
{
    Call *const call = *slot;
    const Observer *const observer = tracer->observer;
    if (udp_writes_begin(task, call))
        return true;                        /* the call comes back once the filter is installed */
    const bool was_settled = !tracer->late; /* if not, what the call found may be out of date */
    late_result_await(tracer, call);
    const Subject subject = task_subject(task);
    const Decision decision = call->effect_count
                                  ? observer->decide(observer->context, &subject, call)
                                  : (Decision){.is_performed = true};
    task->waits_for_helper = decision.waits_for;
    task->waits_while = decision.waits_while;
    if (decision.waits_for || decision.waits_while) {
        task->waiting_call = call;
        *slot = NULL;
        tracer->has_polled_tasks |= decision.waits_while != NULL;
        return false;
    }
    task->ticket = decision.ticket;
    if (!decision.is_performed)
        task_answer(task, decision.result);
    else
        let_run(tracer, task, slot);
    if (decision.can_complete_late && was_settled && !task->was_stopped && !task->injected_calls &&
        !task->owes_first_argument)
        late_result_choose(tracer, task);
    return true;
}

static void keep_child_traced(Task *task, const Call *call)
{
    const uint64_t flags = call->flags & ~(uint64_t)CLONE_UNTRACED;
    task->starts_inspector = flags & CLONE_VM;
    if (call->syscall->flags)
        task_replace_argument(task, call->raw.abi, call->syscall->flags, flags);
    else if (memory_write(task->tid, call->raw.arguments[0], &flags, sizeof flags) < 0)
        task_answer(task, -ENOSYS);
}

/* A process that is not dumpable cannot be read, so it only believes that it is not. */
static void pretend_dumpable(Task *task, const Call *call)
{
    Process *const process = task->process;
    if ((int)call->raw.arguments[0] != PR_GET_DUMPABLE)
        process->hides_dumpable = call->raw.arguments[1] == 0;
    if (process->hides_dumpable)
        task_answer(task, 0);
}

static void exit_instead(const Task *task, Abi abi)
{
    Registers registers;
    if (registers_read(task->tid, &registers) < 0)
        return;
    registers_set_call(&registers, &(RawCall){abi, syscall_number(abi, "exit_group"), {0}});
    registers_write(task->tid, &registers);
}

static void handle_exec(Tracer *tracer, Task *task, Call **slot)
{
    const Subject subject = task_subject(task);
    const ExecTreatment treatment =
        tracer->observer->executing(tracer->observer->context, &subject, *slot);
    if (treatment == EXEC_STUBBED) {
        exit_instead(task, (*slot)->raw.abi);
        return;
    }
    const bool runs = treatment == EXEC_RUNS && redirect_call(tracer, task, *slot);
    const long answer = (*slot)->answer;
    keep_in_flight(tracer, task, slot, AWAIT_EXEC_FAILURE);
    if (!runs) {
        finish_exec(tracer, task, (int)-answer);
        task_answer(task, answer);
    }
}

/* Returns whether the thread may go on now. */
static bool handle_call(Tracer *tracer, Task *task, Call **slot)
{
    const Call *const call = *slot;
    const Observer *const observer = tracer->observer;
    const Subject subject = task_subject(task);
    switch (call->kind) {
    case CALL_PLAIN:
        return handle_plain(tracer, task, slot);
    case CALL_UNSEEN:
        task_report_gap(tracer, task, call->gap, call->gap_detail);
        task_answer(task, call->answer);
        break;
    case CALL_ANSWERED:
        if (call->answer == -EEXIST && call->effect_count == 1 && call->effects[0].op == OP_MKDIR)
            observer->found_directory(observer->context, &subject, &call->effects[0]);
        task_answer(task, call->answer);
        break;
    case CALL_MARKER:
        observer->marked(observer->context, &subject, call->marker);
        task_answer(task, call->answer);
        break;
    case CALL_TRIP:
        observer->tripped(observer->context, &subject, call);
        task_answer(task, call->answer);
        break;
    case CALL_NOTICE:
        task_answer(task, observer->notice_placed(observer->context, &subject, &call->notice));
        break;
    case CALL_EXEC:
        handle_exec(tracer, task, slot);
        break;
    case CALL_UNTRACED_CLONE:
        keep_child_traced(task, call);
        break;
    case CALL_TIMED_WAIT:
        interruption_time_wait(task, call);
        break;
    case CALL_PTRACE:
        leak_check_ptrace(tracer, task, call);
        break;
    case CALL_WAIT_FOR_TRACEE:
        return leak_check_wait(tracer, task, call);
    case CALL_NO_NEW_PRIVS:
        task->process->gave_up_privileges = true;
        break;
    case CALL_DUMPABLE:
        pretend_dumpable(task, call);
        break;
    }
    return true;
}

/*
 * A thread that is killed while we look at it loses its namespaces and descriptors, so that what is
 * the run's own seems to be outside. Its call never happens. Paths do not depend on those looks.
 */
static bool was_killed_meanwhile(const Task *task, const Call *call)
{
    bool is_doubtful = call->kind == CALL_UNSEEN;
    for (size_t i = 0; i < call->effect_count; i++)
        is_doubtful = is_doubtful || (call->effects[i].kind != TARGET_FILE &&
                                      call->effects[i].owner == OWNER_OUTSIDE);
    struct __ptrace_syscall_info info;
    return is_doubtful && (!read_stop(task, &info) || info.op != PTRACE_SYSCALL_INFO_SECCOMP);
}

/* Not even its exit can be told from other calls. */
static void kill_foreign_program(Tracer *tracer, Task *task)
{
    task_report_gap(tracer, task, GAP_UNKNOWN_CALL,
                    "a program was killed because unscathed does not know the system "
                    "calls of 32-bit ARM");
    task_answer(task, -ENOSYS);
    kill(task->process->pid, SIGKILL);
}

static void note_call(Task *task, const CallSite *site)
{
    task->last_stopped = *site;
    /* Its twin on another descriptor would not stop, and could then be taken for it. */
    if (RESULT_REPLACES_FIRST_ARGUMENT && !filter_always_stops(&site->call))
        task->last_stopped.next_instruction = 0;
}

static CallSite site_of(const struct __ptrace_syscall_info *info)
{
    const Abi abi = abi_from_audit_arch(info->arch);
    CallSite site = {
        {abi, (int)info->seccomp.nr, {0}}, info->instruction_pointer, info->stack_pointer};
    for (size_t i = 0; i < ARGUMENT_COUNT; i++)
        site.call.arguments[i] =
            abi == ABI_I386 ? (uint32_t)info->seccomp.args[i] : info->seccomp.args[i];
    return site;
}

/* Returns whether the thread may go on now. */
static bool handle_stopped_call(Tracer *tracer, Task *task, const RawCall *raw)
{
    RunResources *const resources = tracer->setup->resources;
    if (resources->redirection && argument_rewrite_provide_scratch(task, raw->abi))
        return true;
    Call *call = call_decode(resources, &(Tracee){task->tid, task->process->pid}, raw);
    const bool is_alive = !was_killed_meanwhile(task, call);
    if (is_alive) {
        call_free(task->waiting_call);
        task->waiting_call = NULL;
    }
    const bool may_go_on = is_alive && handle_call(tracer, task, &call);
    call_free(call);
    return may_go_on;
}

/* Without the wait it would have been judged, so an escape must not go unseen. */
void abandon_waiting_call(Tracer *tracer, Task *task)
{
    if (!task->waiting_call)
        return;
    const Subject subject = task_subject(task);
    task->waiting_call->is_abandoned = true;
    tracer->observer->decide(tracer->observer->context, &subject, task->waiting_call);
    call_free(task->waiting_call);
    task->waiting_call = NULL;
}

void on_filter_stop(Tracer *tracer, Task *task)
{
    struct __ptrace_syscall_info info;
    /* While a call waited, another thread's exec may have taken its thread's id. */
    if (!read_stop(task, &info) || info.op != PTRACE_SYSCALL_INFO_SECCOMP)
        return;
    const CallSite site = site_of(&info);
    const uint32_t mark = info.seccomp.ret_data;
    const bool is_our_call =
        task->awaiting == AWAIT_TRANSFER_EXIT || task->awaiting == AWAIT_INJECTED_CALL;
    bool may_go_on = true;
    if (!abi_is_present(site.call.abi)) {
        kill_foreign_program(tracer, task);
        return;
    }
    if (!is_our_call)
        note_call(task, &site);
    if (mark != FILTER_MARK && mark != FILTER_MARK_INTERRUPTIBLE)
        task_answer(task, -ENOSYS); /* the tracee's own filter asks for a tracer, and has none */
    else if (mark == FILTER_MARK && !is_our_call)
        may_go_on = handle_stopped_call(tracer, task, &site.call);
    if (may_go_on)
        task_resume(tracer, task, 0);
}

static void finish_call(Tracer *tracer, Task *task, long result)
{
    late_result_count(task, result);
    const long wanted = task_finish_call(tracer, task, result);
    Registers registers;
    if (wanted == result || registers_read(task->tid, &registers) < 0)
        return;
    task->owes_first_argument = false;
    if (wanted == RESULT_REPEAT)
        registers_repeat_call(&registers, &task->last_stopped.call);
    else
        registers_set_result(&registers, wanted);
    registers_write(task->tid, &registers);
}

void on_call_boundary(Tracer *tracer, Task *task)
{
    struct __ptrace_syscall_info info;
    if (!read_stop(task, &info))
        return;
    const long result = info.exit.rval;
    if (info.op == PTRACE_SYSCALL_INFO_EXIT)
        argument_rewrite_undo(task, result);
    if (info.op != PTRACE_SYSCALL_INFO_EXIT) {
        task->was_stopped = false;
        if (task->awaiting == AWAIT_REPEAT)
            task->awaiting = AWAIT_NOTHING;
        if (task->awaiting == AWAIT_TRANSFER_ENTRY)
            task->awaiting = AWAIT_TRANSFER_EXIT;
        else if (task->awaiting == AWAIT_NOTHING && task->injected_calls)
            injected_call_begin(task, abi_from_audit_arch(info.arch));
    } else if (task->awaiting == AWAIT_SCRATCH) {
        argument_rewrite_take_scratch(task, result);
    } else if (task->awaiting == AWAIT_INJECTED_CALL) {
        injected_call_finish(task, result);
    } else if (task->awaiting == AWAIT_EXEC_FAILURE) {
        finish_exec(tracer, task, (int)-result);
    } else if (task->awaiting == AWAIT_ARGUMENT_REPAIR) {
        task_restore_saved_call(task, result);
        task->awaiting = AWAIT_NOTHING;
        task->starts_inspector = false;
    } else if (task->awaiting == AWAIT_WRITE_FILTER) {
        udp_writes_finish(tracer, task, result);
    } else if (task->awaiting == AWAIT_TRANSFER_EXIT) {
        interruption_advance_transfer(task, result);
    } else {
        finish_call(tracer, task, result);
    }
    task_resume(tracer, task, 0);
}

void on_exec(Tracer *tracer, Task *task)
{
    task->process->hides_dumpable = false;
    task->process->inspected = 0;
    task->last_stopped = (CallSite){0};
    argument_rewrite_forget(task);
    finish_exec(tracer, task, 0);
    task_resume(tracer, task, 0);
}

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
