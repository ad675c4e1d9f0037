#include "trace/tracer.h"

Task *task_find(const Tracer *tracer, pid_t tid)
{
    return map_get(&tracer->tasks, NUMBER_KEY(tid));
}

Subject task_subject(Task *task)
{
    return (Subject){{task->tid, task->process->pid},

                     &task->process->data,
                     task->process->gave_up_privileges};
}

void task_report_gap(const Tracer *tracer, Task *task, GapKind kind, const char *detail)
{
    const Subject subject = task_subject(task);
    tracer->observer->found_gap(tracer->observer->context, &subject, kind, detail);
}

long task_finish_call(Tracer *tracer, Task *task, long result)
{
    Call *const call = task->call;
    if (task->awaiting == AWAIT_RESULT) {
        const Subject subject = task_subject(task);
        tracer->file_calls -= call->effect_count > 0 && call->effects[0].kind == TARGET_FILE;
        if (call->settle && (result >= 0 || call->makes_ipc_object))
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

void task_answer(const Task *task, long result)
{
    Registers registers;
    if (registers_read(task->tid, &registers) < 0)
        return;
    registers_skip_call(&registers, result);
    registers_write(task->tid, &registers);
}

void task_substitute_call(Task *task, const RawCall *call, Awaiting awaiting)
{
    Registers registers = task->saved;
    registers_set_call(&registers, call);
    registers_write(task->tid, &registers);
    task->saved_abi = call->abi;
    task->awaiting = awaiting;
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
