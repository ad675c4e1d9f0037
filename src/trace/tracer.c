#include "trace/tracer.h"

#include "base/memory.h"
#include "trace/argument_rewrite.h"
#include "trace/injected_call.h"
#include "trace/leak_check.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

Task *task_find(const Tracer *tracer, pid_t tid)
{
    return map_get(&tracer->tasks, NUMBER_KEY(tid));
}

Task *task_add(Tracer *tracer, pid_t tid)
{
    Task *const task = NEW(Task);
    task->tid = tid;
    map_put(&tracer->tasks, NUMBER_KEY(tid), task);
    resources_claim_pid(tracer->setup->resources, tid);
    return task;
}

Subject task_subject(Task *task)
{
    return (Subject){{task->tid, task->process->pid},
                     &task->data,
                     &task->process->data,
                     task->process->gave_up_privileges};
}

void task_start_process(Tracer *tracer, Task *task, Task *parent)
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

void task_start_thread(Tracer *tracer, Task *task, Task *parent)
{
    task->process = parent->process;
    task->process->thread_count++;
    argument_rewrite_inherit(task, parent);
    const Subject elder = task_subject(parent);
    const Subject child = task_subject(task);
    tracer->observer->thread_started(tracer->observer->context, &elder, &child);
}

long task_finish_call(Tracer *tracer, Task *task, long result)
{
    Call *const call = task->call;
    if (task->awaiting == AWAIT_RESULT) {
        const Subject subject = task_subject(task);
        if (call->settle && result >= 0)
            call->settle(call, result);
        if (call->effect_count > 0)
            result = tracer->observer->completed(tracer->observer->context, &subject, call,
                                                 task->ticket, result);
    }
    call_free(call);
    task->call = NULL;
    task->awaiting = AWAIT_NOTHING;
    return result;
}

static void end_thread(Tracer *tracer, Task *task)
{
    const Subject subject = task_subject(task);
    task_finish_call(tracer, task, RESULT_UNKNOWN);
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

void task_remove(Tracer *tracer, Task *task, int wait_status)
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
            tracer->observer->lost_sight(tracer->observer->context, &subject, GAP_UNRESOLVED_PATH,
                                         "the kernel wrote a core file that could not be judged; "
                                         "'ulimit -c 0' prevents that");
        tracer->observer->process_ended(tracer->observer->context, &subject, wait_status);
        free(process->watched);
        free(process->spare_scratch);
        free(process);
    }
    free(task);
}

void task_take_over(Tracer *tracer, Task *task, pid_t leader)
{
    map_remove(&tracer->tasks, NUMBER_KEY(task->tid));
    Task *const former = map_put(&tracer->tasks, NUMBER_KEY(leader), task);
    task->tid = leader;
    if (former)
        end_thread(tracer, former);
    free(former);
}

void task_restart(Tracer *tracer, Task *task, int request, int signal)
{
    /* A failure means that it was killed, and we shall hear of that. */
    if (task->held_by)
        leak_check_park(tracer, task, request, signal);
    else
        ptrace((enum __ptrace_request)request, task->tid, NULL, (void *)(intptr_t)signal);
}

void task_resume(Tracer *tracer, Task *task, int signal)
{
    const bool wants_boundary = task->awaiting != AWAIT_NOTHING || task->was_stopped ||
                                task->injected_calls || task->owes_first_argument;
    task_restart(tracer, task, wants_boundary ? PTRACE_SYSCALL : PTRACE_CONT, signal);
}

void task_answer(const Task *task, long result)
{
    Registers registers;
    if (registers_read(task->tid, &registers) < 0)
        return;
    registers_skip_call(&registers, result);
    registers_write(task->tid, &registers);
}

void task_replace_argument(Task *task, Abi abi, Operand operand, uint64_t value)
{
    if (registers_read(task->tid, &task->saved) < 0)
        return;
    Registers changed = task->saved;
    registers_set_argument(&changed, abi, operand - 1U, value);
    registers_write(task->tid, &changed);
    task->saved_abi = abi;
    task->awaiting = AWAIT_ARGUMENT_REPAIR;
}

void task_restore_saved_call(Task *task, long result)
{
    Registers registers = task->saved;
    registers_set_result(&registers, result);
    registers_write(task->tid, &registers);
    task->owes_first_argument = RESULT_REPLACES_FIRST_ARGUMENT && is_restart(result);
}

/* The kernel has its own copy of that argument for a restart. On newer ones, ours went into it. */
void task_settle_restart(Task *task)
{
    Registers registers;
    if (task->owes_first_argument && registers_read(task->tid, &registers) == 0) {
        const RawCall original = registers_call(&task->saved, ABI_NATIVE);
        registers_set_argument(&registers, ABI_NATIVE, 0, original.arguments[0]);
        registers_write(task->tid, &registers);
    }
    task->owes_first_argument = false;
}

void task_repeat_saved_call(Task *task)
{
    const RawCall original = registers_call(&task->saved, task->saved_abi);
    registers_repeat_call(&task->saved, &original);
    registers_write(task->tid, &task->saved);
    task->awaiting = AWAIT_NOTHING;
}
