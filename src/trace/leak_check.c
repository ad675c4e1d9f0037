#include "trace/leak_check.h"

#include "base/file.h"
#include "tracee/memory.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum {
    LARGEST_REGISTER_SET = 64 * 1024
};

/* `tid` is as the helper counts, which may be in a PID namespace. */
static Task *find_inspected(const Tracer *tracer, const Task *helper, pid_t tid)
{
    const pid_t inspected = helper->process->inspected;
    Task *const direct = task_find(tracer, tid);
    if (direct && direct->process && direct->process->pid == inspected)
        return direct;
    for (const MapEntry *entry = map_first(&tracer->tasks); inspected && entry;
         entry = map_next(entry)) {
        Task *const task = map_value(entry);
        ProcStatus status;
        if (task->process && task->process->pid == inspected &&
            proc_status(task->tid, &status) == 0 && status.innermost_tid == tid)
            return task;
    }
    return NULL;
}

static void release(Task *task)
{
    task->held_by = 0;
    if (task->is_parked)
        ptrace((enum __ptrace_request)task->parked_request, task->tid, NULL,
               (void *)(intptr_t)task->parked_signal);
    task->is_parked = false;
}

static long copy_register_set(const Task *helper, const Task *target, const RawCall *raw)
{
    uint64_t vector[2];
    int result =
        memory_read_words(helper->tid, raw->abi, raw->arguments[3], vector, COUNT_OF(vector));
    if (result < 0)
        return result;
    AUTO_FREE char *bytes = allocate_zeroed(1, LARGEST_REGISTER_SET);
    struct iovec local = {bytes, MIN(vector[1], LARGEST_REGISTER_SET)};
    result = or_errno(
        ptrace(PTRACE_GETREGSET, target->tid, (void *)(uintptr_t)raw->arguments[2], &local));
    const size_t word = abi_word_size(raw->abi);
    if (result == 0)
        result = memory_write(helper->tid, vector[0], bytes, local.iov_len);
    return result < 0 ? result
                      : memory_write(helper->tid, raw->arguments[3] + word, &local.iov_len, word);
}

static long emulate(const Task *helper, Task *target, const RawCall *raw)
{
    const uint64_t request = raw->arguments[0];
    if (request == PTRACE_ATTACH && !target->held_by) {
        /* A leader that has exited will never stop, and the kernel refuses it too. */
        struct stat info;
        if (stat(proc_path(target->tid, "root").text, &info) < 0 ||
            ptrace(PTRACE_INTERRUPT, target->tid, NULL, NULL) < 0)
            return -EPERM;
        target->held_by = helper->tid;
        return 0;
    }
    if (target->held_by != helper->tid)
        return -ESRCH;
    if (request == PTRACE_DETACH) {
        release(target);
        return 0;
    }
    if (request == PTRACE_GETREGSET)
        return copy_register_set(helper, target, raw);
#ifdef PT_GETREGS
    Registers registers;
    if (request == PTRACE_GETREGS && raw->abi == ABI_NATIVE &&
        registers_read(target->tid, &registers) == 0)
        return memory_write(helper->tid, raw->arguments[3], &registers.raw, sizeof registers.raw);
#endif
    return -EIO;
}

void leak_check_ptrace(Tracer *tracer, Task *task, const Call *call)
{
    const uint64_t request = call->raw.arguments[0];
    Task *const target = find_inspected(tracer, task, (pid_t)call->raw.arguments[1]);
    const bool attaches =
        request == PTRACE_TRACEME || request == PTRACE_ATTACH || request == PTRACE_SEIZE;
    if (target) {
        task_answer(task, emulate(task, target, &call->raw));
    } else if (attaches && !task->process->inspected) {
        const Subject subject = task_subject(task);
        tracer->observer->noticed(tracer->observer->context, &subject,
                                  "ptrace failed with EPERM: a process can have one tracer only, "
                                  "so gdb, strace and the like do not work inside a run");
    }
}

/* The helper is stopped at the entry of wait4. */
static void answer_wait(Task *helper, int wait_status)
{
    struct __ptrace_syscall_info info = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, helper->tid, (void *)sizeof info, &info);
    if (info.seccomp.args[1])
        memory_write(helper->tid, info.seccomp.args[1], &wait_status, sizeof wait_status);
    task_answer(helper, (pid_t)info.seccomp.args[0]);
    helper->waits_for = 0;
}

bool leak_check_wait(Tracer *tracer, Task *task, const Call *call)
{
    const Task *const target = find_inspected(tracer, task, (pid_t)call->raw.arguments[0]);
    if (!target || target->held_by != task->tid)
        return true;
    if (target->is_parked)
        answer_wait(task, W_STOPCODE(SIGSTOP));
    else
        task->waits_for = target->tid;
    return target->is_parked;
}

static void wake_helper(const Tracer *tracer, const Task *target, int wait_status)
{
    Task *const helper = task_find(tracer, target->held_by);
    if (helper && helper->waits_for == target->tid) {
        answer_wait(helper, wait_status);
        ptrace(PTRACE_CONT, helper->tid, NULL, NULL);
    }
}

void leak_check_park(Tracer *tracer, Task *task, int request, int signal)
{
    task->is_parked = true;
    task->parked_request = request;
    task->parked_signal = signal;
    wake_helper(tracer, task, W_STOPCODE(SIGSTOP));
}

void leak_check_forget(Tracer *tracer, Task *task)
{
    if (task->held_by)
        wake_helper(tracer, task, W_EXITCODE(0, 0));
    for (const MapEntry *entry = map_first(&tracer->tasks); task->process->inspected && entry;
         entry = map_next(entry)) {
        Task *const other = map_value(entry);
        if (other->held_by == task->tid)
            release(other);
    }
}
