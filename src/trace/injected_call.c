#include "trace/injected_call.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "syscall/table.h"
#include "tracee/memory.h"

#include <sys/ptrace.h>

typedef enum {
    STEP_OPEN,
    STEP_SEEK,
    STEP_REPLACE,
    STEP_CLOSE,
    STEP_DONE
} Step;

/* To point a descriptor, or with AT_FDCWD the working directory, at a path. */
struct InjectedCall {
    struct InjectedCall *next;
    int fd;
    char *path;
    char *held; /* what the descriptor led to when this was queued */
    long flags;
    long position;
    Step step;
    long opened;
};

static RawCall next_call(const struct InjectedCall *injected_call, Abi abi, uint64_t path)
{
    const uint64_t opened = (uint64_t)injected_call->opened;
    if (injected_call->fd == AT_FDCWD)
        return (RawCall){abi, syscall_number(abi, "chdir"), {path}};
    switch (injected_call->step) {
    case STEP_OPEN:
        return (RawCall){abi,
                         syscall_number(abi, "openat"),
                         {(uint64_t)AT_FDCWD, path, (uint64_t)injected_call->flags | O_CLOEXEC}};
    case STEP_SEEK:
        return (RawCall){abi,
                         syscall_number(abi, "lseek"),
                         {opened, (uint64_t)injected_call->position, SEEK_SET}};
    case STEP_REPLACE:
        return (RawCall){
            abi,
            syscall_number(abi, "dup3"),
            {opened, (uint64_t)injected_call->fd, (uint64_t)injected_call->flags & O_CLOEXEC}};
    default:
        return (RawCall){abi, syscall_number(abi, "close"), {opened}};
    }
}

void injected_call_begin(Task *task, Abi abi)
{
    struct InjectedCall *const injected_call = task->injected_calls;
    const char *const path = injected_call->path;
    if (registers_read(task->tid, &task->saved) < 0)
        return;
    /* Another thread may have read on, or closed the descriptor and got its number again. */
    AUTO_FREE char *held = proc_descriptor_link(task->tid, injected_call->fd);
    if (!same_optional(held, injected_call->held) && injected_call->step != STEP_OPEN)
        injected_call->step = STEP_CLOSE;
    proc_descriptor_field(task->tid, injected_call->fd, "pos", &injected_call->position);
    const uint64_t scratch =
        task->scratch ? task->scratch : registers_scratch_address(&task->saved, strlen(path) + 1);
    const RawCall call =
        next_call(task->injected_calls, abi,
                  memory_write(task->tid, scratch, path, strlen(path) + 1) < 0 ? 0 : scratch);
    task_substitute_call(task, &call, AWAIT_INJECTED_CALL);
}

static void drop_first(Task *task)
{
    struct InjectedCall *const injected_call = task->injected_calls;
    task->injected_calls = injected_call->next;
    free(injected_call->path);
    free(injected_call->held);
    free(injected_call);
}

void injected_call_finish(Task *task, long result)
{
    struct InjectedCall *const injected_call = task->injected_calls;
    if (injected_call->step == STEP_OPEN)
        injected_call->opened = result;
    task->has_failed_injected_call = injected_call->opened < 0;
    if (injected_call->fd == AT_FDCWD || injected_call->opened < 0 ||
        ++injected_call->step == STEP_DONE)
        drop_first(task);
    task_repeat_saved_call(task);
}

void injected_calls_free(Task *task)
{
    while (task->injected_calls)
        drop_first(task);
}

void injected_call_add(Task *task, int fd, const char *path)
{
    struct InjectedCall *const injected_call = NEW(struct InjectedCall);
    *injected_call = (struct InjectedCall){
        .fd = fd, .path = copy_text(path), .held = proc_descriptor_link(task->tid, fd)};
    proc_descriptor_field(task->tid, fd, "flags", &injected_call->flags);
    struct InjectedCall **end = &task->injected_calls;
    while (*end)
        end = &(*end)->next;
    *end = injected_call;
}

static void follow_one(Task *task, int fd, const char *from, const char *to, bool is_deleted)
{
    static const char deleted[] = " (deleted)";
    AUTO_FREE char *held = proc_descriptor_link(task->tid, fd);
    if (!held || ends_with(held, deleted) != is_deleted)
        return;
    if (is_deleted)
        held[strlen(held) - strlen(deleted)] = '\0';
    const char *const rest = path_below(held, from);
    long flags = 0;
    if (!rest || (!is_deleted && proc_descriptor_field(task->tid, fd, "flags", &flags) &&
                  (flags & O_ACCMODE) != O_RDONLY))
        return;
    AUTO_FREE char *path = path_join(to, rest);
    injected_call_add(task, fd, path);
    /* It may be running, and would then make its next call without stopping. */
    ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
}

void injected_calls_follow_move(Tracer *tracer, const char *from, const char *to, bool is_deleted)
{
    /* Threads share these. The leader mends them, and so does the thread that is about to go on. */
    for (const MapEntry *entry = map_first(&tracer->tasks); entry; entry = map_next(entry)) {
        Task *const task = map_value(entry);
        AUTO_LIST StringList descriptors = {0};
        if (task->process && task->tid != task->process->pid && task->awaiting != AWAIT_RESULT)
            continue;
        follow_one(task, AT_FDCWD, from, to, is_deleted);
        list_directory_at(AT_FDCWD, proc_path(task->tid, "fd").text, &descriptors);
        for (size_t i = 0; i < descriptors.count; i++)
            follow_one(task, (int)strtol(descriptors.items[i], NULL, 10), from, to, is_deleted);
    }
}
