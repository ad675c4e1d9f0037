/* Calls that act on another process. The row's `subject` names it. */
#include "syscall/decode.h"

#include "base/pathname.h"

#include <linux/capability.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    EVERY_PROCESS = -1,
    INIT_PROCESS = 1,
    PIDFD_TO_GROUP = 4
};

static bool may_reach(const Call *call, const ProcStatus *target, int capability)
{
    ProcStatus caller;
    if (target->pid == 0 || proc_status(call->tracee.tid, &caller) < 0)
        return true;
    for (IdKind theirs = ID_REAL; theirs <= ID_SAVED; theirs++)
        if (target->uids[theirs] == caller.uids[ID_REAL] ||
            target->uids[theirs] == caller.uids[ID_EFFECTIVE])
            return true;
    return (caller.capabilities >> capability & 1) && call_has_capability(call, capability);
}

static Effect *add_process_effect(Call *call, pid_t pid, Owner owner, int signal)
{
    Effect *const effect = call_add_effect(call, signal ? OP_SIGNAL : OP_SYSTEM, TARGET_PROCESS,
                                           format_text("pid:%d", pid));
    effect->pid = pid;
    effect->owner = owner;
    AUTO_FREE char *name = owner == OWNER_OUTSIDE && pid > 0 ? proc_thread_name(pid) : NULL;
    AUTO_BUFFER Buffer detail = {0};
    if (signal && sigabbrev_np(signal))
        buffer_printf(&detail, "SIG%s", sigabbrev_np(signal));
    else if (signal)
        buffer_printf(&detail, "signal %d", signal);
    else
        buffer_append_text(&detail, call->syscall->name);
    if (name)
        buffer_printf(&detail, " %s %s", signal ? "to" : "on", name);
    effect->detail = buffer_take(&detail);
    return effect;
}

/* An id that the run never had came from elsewhere, such as a pid file, and may be somebody's. */
static void add_missed(Call *call, pid_t target, int signal, int error)
{
    const bool is_possible = abs(target) <= HIGHEST_PID;
    add_process_effect(call, target, is_possible ? OWNER_OUTSIDE : OWNER_NOBODY, signal)
        ->has_no_victim = is_possible;
    call->refusal = error;
}

/* `pid` is as we count. */
static void add_one(Call *call, pid_t pid, int signal)
{
    ProcStatus status = {0};
    const bool is_self = pid == call->tracee.pid || pid == call->tracee.tid;
    Owner owner = is_self ? OWNER_RUN : process_owner(pid, &status);
    /* /proc may be mounted so that it hides other users' processes. */
    if (owner == OWNER_NOBODY && status.pid == 0 && getpgid(pid) >= 0)
        owner = OWNER_OUTSIDE;

    if (owner == OWNER_NOBODY && !resources_had_pid(call->resources, pid)) {
        add_missed(call, pid, signal, ESRCH);
        return;
    }
    Effect *const effect = add_process_effect(call, pid, owner, signal);
    if (owner == OWNER_OUTSIDE && !may_reach(call, &status, signal ? CAP_KILL : CAP_SYS_NICE)) {
        call->refusal = EPERM;
        effect->has_no_victim = pid != INIT_PROCESS;
    }
}

static bool has_own_pids(const Call *call)
{
    return resources_confine(call->resources, call->tracee.tid, NAMESPACE_PID);
}

/* `pid` is as the caller counts. From inside a PID namespace, nothing outside has a number. */
static void add_named(Call *call, pid_t pid, int signal)
{
    if (pid != call->tracee.pid && has_own_pids(call))
        add_process_effect(call, pid, OWNER_RUN, signal);
    else
        add_one(call, pid, signal);
}

/* Sorts the members of a group into the run's own and those outside that the caller can reach. */
static bool sort_members(Call *call, pid_t group, int signal)
{
    GroupSignal *const members = &call->group;
    PidList all;
    const int result = proc_list(&all);
    for (size_t i = 0; i < all.count; i++) {
        const pid_t pid = all.pids[i];
        if (group == EVERY_PROCESS ? pid == INIT_PROCESS || pid == call->tracee.pid
                                   : getpgid(pid) != group)
            continue;
        ProcStatus status;
        const Owner owner = process_owner(pid, &status);
        if (pid == getpid())
            members->includes_tracer = true;
        else if (owner == OWNER_RUN)
            APPEND(members->own.pids, members->own.count, pid);
        else if (owner == OWNER_OUTSIDE &&
                 may_reach(call, &status, signal ? CAP_KILL : CAP_SYS_NICE))
            APPEND(members->outside.pids, members->outside.count, pid);
    }
    free(all.pids);
    members->signal = signal;
    members->is_mixed = signal && (members->includes_tracer || members->outside.count > 0 ||
                                   group == EVERY_PROCESS);
    return call_check_read(call, result);
}

static void add_group(Call *call, pid_t group, int signal)
{
    const GroupSignal *const members = &call->group;
    if (!sort_members(call, group, signal))
        return;
    if (group == EVERY_PROCESS) {
        add_process_effect(call, EVERY_PROCESS, OWNER_OUTSIDE, signal);
        return;
    }
    if (members->own.count + members->outside.count == 0 && !members->includes_tracer &&
        !resources_had_pid(call->resources, group)) {
        add_missed(call, -group, signal, kill(-group, 0) < 0 ? errno : EPERM);
        return;
    }
    if (members->own.count > 0 || members->outside.count == 0)
        add_process_effect(call, -group, members->own.count ? OWNER_RUN : OWNER_NOBODY, signal);
    for (size_t i = 0; i < members->outside.count; i++)
        add_process_effect(call, members->outside.pids[i], OWNER_OUTSIDE, signal);
}

void call_add_signal(Call *call, pid_t target, int signal)
{
    if (signal <= 0 || signal >= NSIG || target == INT32_MIN)
        return;
    if (target > 0)
        add_named(call, target, signal);
    else if (target == 0) /* its own group can reach beyond its PID namespace */
        add_group(call, getpgid(call->tracee.tid), signal);
    else if (has_own_pids(call))
        add_process_effect(call, target, OWNER_RUN, signal);
    else
        add_group(call, target == EVERY_PROCESS ? EVERY_PROCESS : -target, signal);
}

/* The signal is the operand that the filter checks. */
static int signal_of(const Call *call)
{
    return call_int(call, call->syscall->stop.operand);
}

void decode_kill(Call *call)
{
    call_add_signal(call, call_int(call, call->syscall->subject), signal_of(call));
}

void decode_thread_kill(Call *call)
{
    if (call_int(call, call->syscall->subject) > 0)
        decode_kill(call);
}

/* Returns the process that a pidfd or a /proc/PID directory stands for, as we count; else 0. */
static pid_t process_of_descriptor(Call *call)
{
    const int fd = call_int(call, call->syscall->subject);
    AUTO_FREE char *path = NULL;
    long pid = 0;
    if (fd < 0) /* an error, or a constant for the caller itself */
        return call->tracee.pid;
    if (proc_descriptor_field(call->tracee.tid, fd, "Pid", &pid))
        return (pid_t)pid;
    const int result =
        read_link_at(AT_FDCWD, proc_descriptor_path(call->tracee.tid, fd).text, &path);
    if (result != -ENOENT)
        call_check_read(call, result);
    return path ? (pid_t)strtol(path_base(path), NULL, 10) : 0;
}

void decode_pidfd_signal(Call *call)
{
    const pid_t pid = process_of_descriptor(call);
    const int signal = signal_of(call);
    if (pid <= 0 || signal >= NSIG)
        return;
    if (call_int(call, ARG(3)) & PIDFD_TO_GROUP)
        add_group(call, pid, signal);
    else
        add_one(call, pid, signal);
}

void decode_pidfd_change(Call *call)
{
    const pid_t pid = process_of_descriptor(call);
    if (pid > 0 && pid != call->tracee.pid)
        add_one(call, pid, 0);
}

void decode_process_change(Call *call)
{
    const pid_t pid = call_int(call, call->syscall->subject);
    if (pid > 0 && pid != call->tracee.pid && pid != call->tracee.tid)
        add_named(call, pid, 0);
}

/* `which` says what kind of thing `subject` is. */
static void add_priority_change(Call *call, int which)
{
    const pid_t who = call_int(call, call->syscall->subject);
    if (which == PRIO_PROCESS)
        decode_process_change(call);
    else if (which == PRIO_PGRP && who == 0)
        add_group(call, getpgid(call->tracee.tid), 0);
    else if (which == PRIO_PGRP && who > 0 && !has_own_pids(call))
        add_group(call, who, 0);
    else if (which == PRIO_USER && !has_own_pids(call))
        add_group(call, EVERY_PROCESS, 0);
}

void decode_priority(Call *call)
{
    add_priority_change(call, call_int(call, ARG(0)));
}

/* Each IOPRIO_WHO_ constant is one above its PRIO_ twin. */
void decode_io_priority(Call *call)
{
    add_priority_change(call, call_int(call, ARG(0)) - 1);
}

void decode_ptrace(Call *call)
{
    const uint64_t request = call_word(call, ARG(0));
    ProcStatus status;
    const pid_t pid = call_int(call, call->syscall->subject);
    const bool attaches = request == PTRACE_ATTACH || request == PTRACE_SEIZE;
    if (attaches && pid > 0 && !has_own_pids(call) &&
        (process_owner(pid, &status) == OWNER_OUTSIDE || !resources_had_pid(call->resources, pid)))
        add_one(call, pid, 0);
    else
        call->kind = CALL_PTRACE;
}
