#include "trace/argument_rewrite.h"

#include "syscall/decode.h"
#include "syscall/table.h"
#include "tracee/memory.h"

#include <sys/mman.h>

/* Low, so that a 32-bit call can point at it too. */
#ifdef MAP_32BIT
#define MAP_LOW MAP_32BIT
#else
#define MAP_LOW 0
#endif

enum {
    LARGEST_ERRNO = 4095
};

/* The stack is no place for a path: goroutines have only a few hundred bytes to spare. */
bool argument_rewrite_provide_scratch(Task *task, Abi abi)
{
    if (task->scratch || task->lacks_scratch || registers_read(task->tid, &task->saved) < 0)
        return false;
    const int number = syscall_number(abi, abi == ABI_I386 ? "mmap2" : "mmap");
    const uint64_t low = task->wants_any_scratch ? 0 : MAP_LOW;
    const uint64_t flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | low;
    const RawCall call = {
        abi, number, {0, SCRATCH_SIZE, PROT_READ | PROT_WRITE, flags, (uint64_t)-1}};
    task_substitute_call(task, &call, AWAIT_SCRATCH);
    return true;
}

void argument_rewrite_take_scratch(Task *task, long result)
{
    const bool has_failed = result < 0 && result >= -LARGEST_ERRNO;
    task->scratch = has_failed                    ? 0
                    : task->saved_abi == ABI_I386 ? (uint32_t)result
                                                  : (uint64_t)result;
    task->lacks_scratch = has_failed && task->wants_any_scratch;
    task->wants_any_scratch = has_failed;
    task_repeat_saved_call(task);
}

void argument_rewrite_inherit(Task *child, const Task *parent)
{
    Process *const process = child->process;
    /* A fork has a copy, and the parent of a vfork sleeps. A leak checker's helper does neither. */
    if (process != parent->process)
        child->scratch = process->inspected ? 0 : parent->scratch;
    else if (process->spare_scratch_count > 0)
        child->scratch = process->spare_scratch[--process->spare_scratch_count];
}

void argument_rewrite_release(Task *task)
{
    if (task->scratch)
        APPEND(task->process->spare_scratch, task->process->spare_scratch_count, task->scratch);
}

void argument_rewrite_forget(Task *task)
{
    task->scratch = 0;
    task->lacks_scratch = task->wants_any_scratch = task->is_rewritten = false;
    task->process->spare_scratch_count = 0;
}

bool argument_rewrite_apply(Task *task, Call *call)
{
    const Rewrite *const rewrite = &call->rewrite;
    if (!rewrite->is_wanted || registers_read(task->tid, &task->saved) < 0)
        return true;
    const bool fits = task->scratch && rewrite->image.length <= SCRATCH_SIZE &&
                      (call->raw.abi != ABI_I386 || task->scratch <= UINT32_MAX);
    if (!fits) {
        call_refuse_as_gap(
            call, GAP_SHADOW_DIFFERS, ENOMEM,
            "%s was refused because the process has no room for its redirected arguments",
            call->syscall->name);
        return false;
    }
    if (!call_check_read(call, memory_write(task->tid, task->scratch, rewrite->image.data,
                                            rewrite->image.length)))
        return false;
    Registers registers = task->saved;
    registers_set_call(&registers, &rewrite->raw);
    registers_write(task->tid, &registers);
    task->is_rewritten = true;
    return true;
}

void argument_rewrite_undo(Task *task, long result)
{
    if (task->is_rewritten)
        task_restore_saved_call(task, result);
    task->is_rewritten = false;
}
