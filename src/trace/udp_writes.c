#include "trace/udp_writes.h"

#include "base/file.h"
#include "syscall/filter.h"
#include "syscall/socket.h"
#include "syscall/table.h"
#include "tracee/memory.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>

/* The kernel limits how many filters a process can have, and runs each of them on every write. */
enum {
    MOST_SINGLE_FILTERS = 16
};

static bool is_intercepted(const Process *process, int fd)
{
    for (size_t i = 0; i < process->intercepted_count; i++)
        if (process->intercepted[i] == fd)
            return true;
    return false;
}

/* Puts a struct sock_fprog and its code below the stack, and returns their address or 0. */
static uint64_t place_filter(const Task *task, Abi abi)
{
    const Filter filter = filter_build_writes(abi, task->descriptor_to_intercept);
    const size_t word = abi_word_size(abi);
    const size_t size = 2 * word + filter.length * sizeof *filter.code;
    const uint64_t address = registers_scratch_address(&task->saved, size);
    const uint64_t length = filter.length;
    const uint64_t code = address + 2 * word;
    AUTO_BUFFER Buffer image = {0};
    buffer_append(&image, &length, word);
    buffer_append(&image, &code, word);
    buffer_append(&image, filter.code, size - 2 * word);
    free(filter.code);
    const bool is_reachable = abi != ABI_I386 || address <= UINT32_MAX;
    return is_reachable && memory_write(task->tid, address, image.data, size) == 0 ? address : 0;
}

bool udp_writes_begin(Task *task, const Call *call)
{
    const Abi abi = call->raw.abi;
    int fd = call->descriptor_to_intercept;
    if (fd == INTERCEPT_NOTHING || task->process->intercepts_everything)
        return false;
    if (task->needs_no_new_privs && call->may_skip_interception) {
        task->needs_no_new_privs = false;
        return false;
    }
    /* This looks at every descriptor, so it comes after the cheap ways out. */
    if (fd >= 0 && socket_is_duplicated(task->tid, fd))
        fd = INTERCEPT_EVERYTHING;
    if (is_intercepted(task->process, fd))
        return false;
    if (registers_read(task->tid, &task->saved) < 0)
        return true;
    task->descriptor_to_intercept =
        task->process->intercepted_count < MOST_SINGLE_FILTERS ? fd : INTERCEPT_EVERYTHING;
    RawCall injected_call = {abi, syscall_number(abi, "prctl"), {PR_SET_NO_NEW_PRIVS, 1}};
    if (!task->needs_no_new_privs) {
        const unsigned flags = SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        injected_call = (RawCall){abi,
                                  syscall_number(abi, "seccomp"),
                                  {SECCOMP_SET_MODE_FILTER, flags, place_filter(task, abi)}};
    }
    task_substitute_call(task, &injected_call, AWAIT_WRITE_FILTER);
    return true;
}

void udp_writes_finish(Tracer *tracer, Task *task, long result)
{
    Process *const process = task->process;
    const bool was_prctl = task->needs_no_new_privs;
    task->awaiting = AWAIT_NOTHING;
    task->needs_no_new_privs = !was_prctl && result == -EACCES;
    if (result != 0 && !task->needs_no_new_privs) {
        task_report_gap(tracer, task, GAP_UNSEEN_SOCKET,
                        "a socket was refused because the process would not take the "
                        "filter that stops writes to it");
        registers_set_result(&task->saved, -EACCES);
        registers_write(task->tid, &task->saved);
        return;
    }
    if (result == 0 && !was_prctl && task->descriptor_to_intercept == INTERCEPT_EVERYTHING)
        process->intercepts_everything = true;
    else if (result == 0 && !was_prctl)
        APPEND(process->intercepted, process->intercepted_count, task->descriptor_to_intercept);
    task_repeat_saved_call(task);
}
