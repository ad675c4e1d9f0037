#include "run/leftovers.h"

#include "base/memory.h"
#include "base/pathname.h"
#include "syscall/resources.h"

/* A private object was let through on the understanding that it would not outlive the run. */
static void remove_ipc_object(Session *session, const IpcObject *object, const char *name)
{
    if (!object->is_private || !ipc_remove_leftover(object))
        return;
    AUTO_FREE char *target = format_text("system:%sget", object->family);
    AUTO_FREE char *detail = format_text("%s was never removed", name);
    const Effect effect = {.op = OP_SYSTEM,
                           .kind = TARGET_SYSTEM,
                           .target = target,
                           .detail = detail,
                           .place = PLACE_NOWHERE};
    const Verdict verdict = policy_judge(session->settings->policy, &effect, NULL, &(Actor){0});
    EffectRecord record = effect_record_of(&effect);
    record.syscall = target + strlen("system:");
    record.command = object->maker;
    record.is_escape = true;
    record.outcome = OUTCOME_BLOCKED;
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
    const TestName name = test ? *test : (TestName){0};
    journal_add_leftover(&session->journal, (LeftoverRecord){target, command, .test = name});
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
        .test = name,
    };
    journal_add_effect(&session->journal, record);
}

void settle_leftovers(Session *session)
{
    AUTO_LIST StringList paths = {0};
    policy_list_leftovers(session->settings->policy, &paths);
    for (size_t i = 0; i < paths.count; i++)
        journal_add_leftover(&session->journal, (LeftoverRecord){.target = paths.items[i]});
    for (const MapEntry *entry = map_first(&session->resources.ipc_objects); entry;
         entry = map_next(entry))
        if (map_value(entry))
            remove_ipc_object(session, map_value(entry), map_key_text(entry));
}
