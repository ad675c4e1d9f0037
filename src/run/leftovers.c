#include "run/leftovers.h"

#include "base/memory.h"
#include "syscall/ipc.h"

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
    const EffectRecord record = {
        .effect = &effect,
        .syscall = target + strlen("system:"),
        .seq = ++session->last_seq,
        .command = object->maker,
        .is_escape = true,
        .outcome = OUTCOME_BLOCKED,
        .rule = verdict.rule,
        .is_denied = verdict.is_denied,
    };
    if (verdict.ruling == RULING_PROTECTED)
        journal_add_effect(session->journal, &record);
    journal_add_leftover(session->journal, target, object->maker, NULL);
}

void record_leaked_process(Session *session, pid_t pid, CommandId command, const TestName *test)
{
    const LeakChoice leaks = session->settings->leaks;
    AUTO_FREE char *target = format_text("pid:%d", pid);
    journal_add_leftover(session->journal, target, command, test);
    session->has_leaked = leaks != LEAKS_IGNORE;
    if (leaks != LEAKS_FAIL)
        return;
    const Effect effect = {
        .op = OP_LEAK, .kind = TARGET_PROCESS, .target = target, .place = PLACE_NOWHERE};
    const EffectRecord record = {
        .effect = &effect,
        .syscall = "clone",
        .seq = ++session->last_seq,
        .command = command,
        .is_escape = true,
        .outcome = OUTCOME_BLOCKED,
        .rule = "leaks fail",
        .is_denied = true,
        .test = test,
    };
    journal_add_effect(session->journal, &record);
}

void settle_leftovers(Session *session)
{
    AUTO_LIST StringList paths = {0};
    policy_list_leftovers(session->settings->policy, &paths);
    for (size_t i = 0; i < paths.count; i++)
        journal_add_leftover(session->journal, paths.items[i], NO_COMMAND, NULL);
    for (const MapEntry *entry = map_first(&session->resources.ipc_objects); entry;
         entry = map_next(entry))
        if (map_value(entry))
            remove_ipc_object(session, map_value(entry), map_key_text(entry));
}
