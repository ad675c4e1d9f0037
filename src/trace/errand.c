#include "trace/errand.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "tracee/memory.h"

#include <sys/ptrace.h>
#include <unistd.h>

typedef enum {
    STEP_OPEN,
    STEP_SEEK,
    STEP_REPLACE,
    STEP_CLOSE,
    STEP_DONE
} Step;

/* To point a descriptor, or with AT_FDCWD the working directory, at a path. */
struct Errand {
    struct Errand *next;
    int fd;
    char *path;
    long flags;
    long position;
    Step step;
    long opened;
};

static RawCall next_call(const struct Errand *errand, Abi abi, uint64_t path)
{
    const uint64_t opened = (uint64_t)errand->opened;
    if (errand->fd == AT_FDCWD)
        return (RawCall){abi, syscall_number(abi, "chdir"), {path}};
    switch (errand->step) {
    case STEP_OPEN:
        return (RawCall){abi,
                         syscall_number(abi, "openat"),
                         {(uint64_t)AT_FDCWD, path, (uint64_t)errand->flags | O_CLOEXEC}};
    case STEP_SEEK:
        return (RawCall){
            abi, syscall_number(abi, "lseek"), {opened, (uint64_t)errand->position, SEEK_SET}};
    case STEP_REPLACE:
        return (RawCall){abi,
                         syscall_number(abi, "dup3"),
                         {opened, (uint64_t)errand->fd, (uint64_t)errand->flags & O_CLOEXEC}};
    default:
        return (RawCall){abi, syscall_number(abi, "close"), {opened}};
    }
}

void errand_begin(Task *task, Abi abi)
{
    const char *const path = task->errands->path;
    if (registers_read(task->tid, &task->saved) < 0)
        return;
    const uint64_t scratch = registers_scratch_address(&task->saved, strlen(path) + 1);
    const RawCall call =
        next_call(task->errands, abi,
                  memory_write(task->tid, scratch, path, strlen(path) + 1) < 0 ? 0 : scratch);
    Registers registers = task->saved;
    registers_set_call(&registers, &call);
    registers_write(task->tid, &registers);
    task->saved_abi = abi;
    task->awaiting = AWAIT_ERRAND;
}

static void drop_first(Task *task)
{
    struct Errand *const errand = task->errands;
    task->errands = errand->next;
    free(errand->path);
    free(errand);
}

void errand_finish(Task *task, long result)
{
    struct Errand *const errand = task->errands;
    if (errand->step == STEP_OPEN)
        errand->opened = result;
    if (errand->fd == AT_FDCWD || errand->opened < 0 || ++errand->step == STEP_DONE)
        drop_first(task);
    const RawCall original = registers_call(&task->saved, task->saved_abi);
    registers_repeat_call(&task->saved, &original);
    registers_write(task->tid, &task->saved);
    task->awaiting = AWAIT_NOTHING;
}

void errands_free(Task *task)
{
    while (task->errands)
        drop_first(task);
}

static void follow_one(Task *task, int fd, const char *from, const char *to)
{
    static const char deleted[] = " (deleted)";
    AUTO_FREE char *held = NULL;
    if (read_link_at(AT_FDCWD, proc_descriptor_path(task->tid, fd).text, &held) < 0 ||
        !ends_with(held, deleted))
        return;
    held[strlen(held) - strlen(deleted)] = '\0';
    const char *const rest = path_below(held, from);
    if (!rest)
        return;
    struct Errand *const errand = NEW(struct Errand);
    *errand = (struct Errand){.fd = fd, .path = path_join(to, rest)};
    proc_descriptor_field(task->tid, fd, "flags", &errand->flags);
    proc_descriptor_field(task->tid, fd, "pos", &errand->position);
    struct Errand **end = &task->errands;
    while (*end)
        end = &(*end)->next;
    *end = errand;
    /* It may be running, and would then make its next call without stopping. */
    ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
}

void errands_follow_move(Tracer *tracer, const char *from, const char *to)
{
    /* Threads share these, but whichever of them runs first must find them mended. */
    for (const MapEntry *entry = map_first(&tracer->tasks); entry; entry = map_next(entry)) {
        Task *const task = map_value(entry);
        AUTO_LIST StringList descriptors = {0};
        follow_one(task, AT_FDCWD, from, to);
        if (task->process && task->tid != task->process->pid && task->awaiting != AWAIT_RESULT)
            continue; /* a descriptor's number may be another file's by the time that it wakes */
        list_directory_at(AT_FDCWD, proc_path(task->tid, "fd").text, &descriptors);
        for (size_t i = 0; i < descriptors.count; i++)
            follow_one(task, (int)strtol(descriptors.items[i], NULL, 10), from, to);
    }
}
