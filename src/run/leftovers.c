#include "run/leftovers.h"

#include "base/memory.h"
#include "base/pathname.h"
#include "syscall/resources.h"

#include <unistd.h>

/* Only where it would also stay if it were a file, and only if a later program can ask for it. */
static bool may_stay(const Session *session, const IpcObject *object, const Verdict *verdict)
{
    return !object->is_private && !session->shadow &&
           (verdict->ruling == RULING_ALLOWED || session->settings->mode == &watch_mode);
}

/* The object was let through on the understanding that it would not outlive the run. */
static void settle_ipc_object(Session *session, const IpcObject *object, const char *name)
{
    if (!ipc_exists(object, name))
        return;
    AUTO_FREE char *target = format_text("system:%s", object->made_by);
    AUTO_FREE char *detail = format_text("%s was never removed", name);
    const Effect effect = {.op = OP_SYSTEM,
                           .kind = TARGET_SYSTEM,
                           .target = target,
                           .detail = detail,
                           .place = PLACE_NOWHERE};
    const Verdict verdict = policy_judge(session->settings->policy, &effect, NULL, &(Actor){0});
    const bool is_removed = !may_stay(session, object, &verdict) && ipc_remove(object, name) == 0;
    EffectRecord record = effect_record_of(&effect);
    record.syscall = object->made_by;
    record.command = object->maker;
    record.is_escape = true;
    record.outcome = is_removed ? OUTCOME_BLOCKED : OUTCOME_PERFORMED;
    record.rule = verdict.rule;
    record.is_denied = verdict.is_denied;
    if (verdict.ruling == RULING_PROTECTED)
        journal_add_effect(&session->journal, record);
    journal_add_leftover(&session->journal, (LeftoverRecord){target, .command = object->maker});
}

void record_leaked_process(Session *session, pid_t pid, const char *program, CommandId command,
                           const TestName *test)
{
    AUTO_FREE char *target = format_text("pid:%d", pid);
    journal_add_leftover(&session->journal, (LeftoverRecord){target, command, .test = *test});
    if (session->settings->leaks != LEAKS_FAIL)
        return;
    const EffectRecord record = {
        .op = OP_LEAK,
        .target = target,
        .detail = program ? path_base(program) : NULL,
        .size = NOT_KNOWN,
        .syscall = "clone",

        .command = command,
        .is_escape = true,
        .outcome = OUTCOME_BLOCKED,
        .rule = "leaks fail",
        .is_denied = true,
        .test = *test,
    };
    journal_add_effect(&session->journal, record);
}

/* A git that was killed in a refresh would keep every later one out of the repository. */
static void remove_index_locks(const Session *session)
{
    AUTO_LIST StringList locks = {0};
    if (!session->shadow)
        policy_list_index_locks(session->settings->policy, &locks);
    for (size_t i = 0; i < locks.count; i++)
        unlink(locks.items[i]);
}

void settle_leftovers(Session *session)
{
    remove_index_locks(session);
    AUTO_LIST StringList paths = {0};
    policy_list_leftovers(session->settings->policy, &paths);
    policy_settle_leftovers(session->settings->policy);
    for (size_t i = 0; i < paths.count; i++)
        journal_add_leftover(&session->journal, (LeftoverRecord){.target = paths.items[i]});
    for (const MapEntry *entry = map_first(&session->resources.ipc_objects); entry;
         entry = map_next(entry))
        settle_ipc_object(session, map_value(entry), map_key_text(entry));
}
