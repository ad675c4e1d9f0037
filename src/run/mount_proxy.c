#include "run/mount_proxy.h"

#include "base/file.h"
#include "base/program.h"
#include "base/text.h"
#include "syscall/table.h"
#include "tracee/memory.h"

#include <limits.h>
#include <linux/capability.h>
#include <sched.h>
#include <unistd.h>

static int copy_descriptor(const Call *call, int fd)
{
    return fd < 0 ? fd : proc_copy_descriptor(call->tracee.pid, fd);
}

/* This runs in a process that exits straight afterwards, and so frees nothing. */
static int copy_argument(const Call *call, ArgumentType type, uint64_t *argument)
{
    static char *texts[ARGUMENT_COUNT];
    static size_t text_count;
    if (type == ARGUMENT_DESCRIPTOR)
        *argument = (uint64_t)copy_descriptor(call, (int)*argument);
    if (type != ARGUMENT_STRING || *argument == 0)
        return 0;
    char **const text = &texts[text_count++];
    const int result = memory_read_string(call->tracee.tid, *argument, PATH_MAX, text);
    const char *const number = result < 0 ? NULL : after_prefix(*text, "/proc/self/fd/");
    if (number) {
        char *rest = NULL;
        const int fd = copy_descriptor(call, (int)strtol(number, &rest, 10));
        replace_text(text, format_text("/proc/self/fd/%d%s", fd, rest));
    }
    *argument = (uintptr_t)*text;
    return result;
}

static int join_caller(const Call *call)
{
    const pid_t tid = call->tracee.tid;
    int namespaces[NAMESPACE_COUNT];
    for (Namespace kind = NAMESPACE_USER; kind < NAMESPACE_COUNT; kind++)
        namespaces[kind] = namespace_of(tid, kind) == namespace_of(getpid(), kind)
                               ? -1
                               : proc_open(tid, namespace_entry(kind), O_RDONLY);
    const int root = proc_open(tid, "root", O_PATH);
    const int cwd = proc_open(tid, "cwd", O_PATH);
    for (Namespace kind = NAMESPACE_USER; kind < NAMESPACE_COUNT; kind++)
        if (namespaces[kind] != -1 && setns(namespaces[kind], 0) < 0)
            return or_errno(-1);
    return fchdir(root) < 0 || chroot(".") < 0 || fchdir(cwd) < 0 ? or_errno(-1) : 0;
}

typedef struct {
    long number;
    uint64_t arguments[ARGUMENT_COUNT];
} MountCall;

static int make_call(const void *argument)
{
    const MountCall *const copy = argument;
    const uint64_t *const words = copy->arguments;
    return or_errno(syscall(copy->number, words[0], words[1], words[2], words[3], words[4]));
}

static int act_as_caller(const void *argument)
{
    const Call *const call = argument;
    const Syscall *const row = call->syscall;
    MountCall copy = {.number = row->numbers[ABI_NATIVE]};
    if (copy.number == NO_NUMBER)
        copy.number = syscall_number(ABI_NATIVE, row->successor);
    int result = 0;
    for (size_t i = 0; result == 0 && i < ARGUMENT_COUNT && row->signature[i]; i++) {
        copy.arguments[i] = call->raw.arguments[i];
        result = copy_argument(call, row->signature[i], &copy.arguments[i]);
    }
    if (result == 0)
        result = join_caller(call);
    /* Only a child is really in the PID namespace, which a new /proc is to show. */
    return result < 0 ? result : run_in_child(make_call, &copy);
}

long mount_on_behalf(const Call *call)
{
    ProcStatus status;
    if (proc_status(call->tracee.tid, &status) < 0 || !(status.capabilities >> CAP_SYS_ADMIN & 1))
        return -EPERM;
    return run_in_child(act_as_caller, call);
}
