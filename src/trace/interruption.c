#include "trace/interruption.h"

#include "base/file.h"
#include "syscall/decode.h"
#include "syscall/table.h"
#include "trace/transfer.h"
#include "tracee/memory.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/ptrace.h>

static bool is_ignored(const Task *task, int signal)
{
    ProcStatus status;
    if (signal == 0)
        return true;
    if (proc_status(task->tid, &status) < 0 || (status.caught_signals >> (signal - 1) & 1))
        return false;
    return signal == SIGCHLD || signal == SIGURG || signal == SIGWINCH || signal == SIGCONT ||
           (status.ignored_signals >> (signal - 1) & 1);
}

/* Whether the filter will stop the call again, for `interruption_time_wait`. */
static bool is_timed_wait(const RawCall *call)
{
    const Syscall *const syscall = syscall_by_number(call->abi, call->number);
    if (!syscall || syscall->decode != decode_timed_wait)
        return false;
    const uint64_t timeout = call->arguments[syscall->stop.operand - 1];
    return syscall->stop.when == STOP_IF_NOT_NULL ? timeout != 0 : (int)timeout > 0;
}

static void repeat(Task *task, const Registers *registers, const RawCall *call)
{
    Registers rewound = *registers;
    registers_repeat_call(&rewound, call);
    registers_write(task->tid, &rewound);
    task->saved = *registers;
    task->resumes_wait = is_timed_wait(call);
    task->awaiting = AWAIT_REPEAT;
}

/* Another signal came before the call began again, and decides afresh. */
static void take_back(Task *task)
{
    transfer_abandon(task);
    if (task->awaiting != AWAIT_REPEAT)
        return;
    registers_write(task->tid, &task->saved);
    task->resumes_wait = false;
    task->awaiting = AWAIT_NOTHING;
}

void interruption_keep(Task *task)
{
    take_back(task);
    task->was_stopped = true;
    task->resumes_wait = false;
}

void interruption_undo(Task *task, int signal)
{
    take_back(task);
    /* A handler returns to where the call ended, and that must not pass for a new interruption. */
    if (RESULT_REPLACES_FIRST_ARGUMENT && task->last_stopped.next_instruction &&
        !is_ignored(task, signal))
        task->last_stopped = (CallSite){0};
    struct __ptrace_syscall_info info = {0};
    Registers registers;
    if (task->was_stopped ||
        ptrace(PTRACE_GET_SYSCALL_INFO, task->tid, (void *)sizeof info, &info) < 0 ||
        registers_read(task->tid, &registers) < 0)
        return;
    const Abi abi = abi_from_audit_arch(info.arch);
    const RawCall call =
        registers_interrupted_call(task->tid, &registers, abi, &task->last_stopped);
    const long result = registers_result(&registers, abi);
    const Syscall *const row = syscall_by_number(abi, call.number);
    const bool has_failed =
        call.number >= 0 && result == -EINTR && !(row && row->is_done_despite_eintr);
    const bool is_short = call.number >= 0 && result > 0 && signal != SIGPIPE &&
                          transfer_is_cut_short(task, &call, (uint64_t)result);
    if ((!has_failed && !is_short) || !is_ignored(task, signal))
        return;
    if (has_failed)
        repeat(task, &registers, &call);
    else
        transfer_resume(task, &registers, &call);
}

static void shorten_timespec(Task *task, const Call *call, Operand operand, Nanoseconds elapsed)
{
    const bool is_narrow = call->raw.abi == ABI_I386 && call->syscall->layout == LAYOUT_TIMESPEC;
    const Abi layout = is_narrow ? ABI_I386 : ABI_NATIVE;
    uint64_t fields[2];
    Registers registers;
    if (memory_read_words(task->tid, layout, call->raw.arguments[operand - 1], fields, 2) < 0 ||
        fields[0] > INT32_MAX || registers_read(task->tid, &registers) < 0)
        return;
    const struct timespec wide =
        to_timespec(MAX(0, (Nanoseconds)fields[0] * SECOND + (uint32_t)fields[1] - elapsed));
    const int32_t narrow[2] = {(int32_t)wide.tv_sec, (int32_t)wide.tv_nsec};
    const uint64_t scratch = registers_scratch_address(&registers, sizeof wide);
    const bool is_reachable = call->raw.abi != ABI_I386 || scratch <= UINT32_MAX;
    if (is_reachable && memory_write(task->tid, scratch, is_narrow ? (const void *)narrow : &wide,
                                     is_narrow ? sizeof narrow : sizeof wide) == 0)
        task_replace_argument(task, call->raw.abi, operand, scratch);
}

void interruption_time_wait(Task *task, const Call *call)
{
    const Trigger *const timeout = &call->syscall->stop;
    const bool resumes = task->resumes_wait;
    task->resumes_wait = false;
    if (!resumes) {
        task->wait_began = clock_now();
        return;
    }
    const Nanoseconds elapsed = clock_now() - task->wait_began;
    if (timeout->when == STOP_IF_NOT_NULL) {
        shorten_timespec(task, call, timeout->operand, elapsed);
    } else {
        const int64_t left = (int)call->raw.arguments[timeout->operand - 1] - elapsed / MILLISECOND;
        task_replace_argument(task, call->raw.abi, timeout->operand, (uint64_t)MAX(0, left));
    }
}
