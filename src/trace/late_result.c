#include "trace/late_result.h"

#include "base/pathname.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/statvfs.h>

enum {
    SHORTEST_ROW = 32
};

static bool changes_one_name(const Call *call)
{
    const Effect *const effect = call->effects;
    if (call->effect_count != 1 || effect->kind != TARGET_FILE || call->settle ||
        effect->place.ending != ENDS_IN_NAME || !effect->place.name || !*effect->place.name)
        return false;
    return effect->place.presence == PLACE_OCCUPIED
               ? effect_removes_name(effect)
               : effect_adds_name(effect) && effect->op != OP_BIND;
}

void late_result_choose(Tracer *tracer, Task *task)
{
    /* With another call in flight, a change could be that one's. */
    if (task->awaiting != AWAIT_RESULT || task->process->name_changes < SHORTEST_ROW ||
        tracer->file_calls > 1 || task->call->resources->redirection || task->held_by ||
        !changes_one_name(task->call))
        return;
    task->awaiting = AWAIT_LATE_RESULT;
    tracer->late = task;
}

void late_result_count(Task *task, long result)
{
    /* Programs try rmdir to learn whether a directory is empty. That error can be told later. */
    if (task->awaiting == AWAIT_RESULT && changes_one_name(task->call) && result != -ENOTEMPTY)
        task->process->name_changes = result >= 0 ? task->process->name_changes + 1 : 0;
}

static bool has_happened(const Call *call)
{
    const Place *const place = &call->effects[0].place;
    struct stat info;
    const bool is_there = fstatat(place->directory, place->name, &info, AT_SYMLINK_NOFOLLOW) == 0;
    return place->presence == PLACE_OCCUPIED ? !is_there && errno == ENOENT : is_there;
}

static long failure_of(const Call *call)
{
    const int predicted = call_predicted_error(call);
    struct statvfs space;
    if (predicted)
        return -predicted;
    const bool is_full = effect_adds_name(call->effects) &&
                         fstatvfs(call->effects[0].place.directory, &space) == 0 &&
                         (space.f_bavail == 0 || (space.f_files > 0 && space.f_favail == 0));
    return is_full ? -ENOSPC : -UNSEEN_ERROR;
}

static void finish(Tracer *tracer, long result)
{
    Task *const task = tracer->late;
    tracer->late = NULL;
    task->awaiting = AWAIT_RESULT;
    late_result_count(task, result);
    task_finish_call(tracer, task, result);
}

void late_result_look(Tracer *tracer, const Task *task)
{
    if (!tracer->late)
        return;
    if (has_happened(tracer->late->call))
        finish(tracer, 0);
    else if (task == tracer->late)
        finish(tracer, failure_of(task->call));
}

/* wait could not tell: the loop may have collected the thread's next stop already. */
static bool has_left_call(pid_t tid)
{
    ProcStatus status;
    return proc_status(tid, &status) < 0 || status.is_halted;
}

void late_result_await(Tracer *tracer, const Call *other)
{
    const Task *const task = tracer->late;
    bool meets = false;
    for (size_t i = 0; task && i < other->effect_count; i++)
        meets |= same_text(path_base(other->effects[i].target), task->call->effects[0].place.name);
    if (!meets)
        return;
    /* Its stop stays for the loop to take. */
    if (!has_happened(task->call))
        ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
    while (!has_happened(task->call) && !has_left_call(task->tid))
        sched_yield();
    late_result_look(tracer, task);
}
