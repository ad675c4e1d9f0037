#include "run/audit.h"

#include "base/memory.h"
#include "run/commands.h"
#include "run/judgement.h"
#include "run/mount_proxy.h"
#include "tracee/registers.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static Decision answer(Judgement *judgement, long result)
{
    judgement_free(judgement);
    return (Decision){.result = result};
}

static void signal_each(const PidList *members, int signal)
{
    for (size_t i = 0; i < members->count; i++)
        kill(members->pids[i], signal);
}

/* The run's own members get the signal whatever else is in the group. */
static Decision deliver_to_group(Session *session, const Subject *subject, const Call *call,
                                 Judgement *judgement)
{
    const GroupSignal *const group = &call->group;
    const bool reaches_outside = judgement->worst == RULING_ALLOWED;
    for (size_t i = 0; i < call->effect_count; i++) {
        const bool is_sent = reaches_outside || call->effects[i].owner != OWNER_OUTSIDE;
        record_effect(session, subject, call, judgement, i,
                      is_sent ? OUTCOME_PERFORMED : OUTCOME_BLOCKED, 0);
    }
    signal_each(&group->own, group->signal);
    if (reaches_outside)
        signal_each(&group->outside, group->signal);
    /* A program that suspends its own job expects the shell to notice, and the shell watches us. */
    if (group->includes_tracer && group->signal == SIGTSTP)
        raise(SIGTSTP);
    return answer(judgement, reaches_outside || group->own.count > 0 ? 0 : -EPERM);
}

static Decision refuse(Session *session, const Subject *subject, const Call *call,
                       Judgement *judgement)
{
    const int foreseen = call_forecast(call);
    record_call(session, subject, call, judgement, foreseen ? OUTCOME_FAILED : OUTCOME_BLOCKED,
                foreseen);
    const TargetKind kind = call->effects[0].kind;
    const int refusal = kind == TARGET_FILE || kind == TARGET_SOCKET ? EACCES : EPERM;
    return answer(judgement, -(foreseen ? foreseen : refusal));
}

static void on_completed(void *context, const Subject *subject, Call *call, void *ticket,
                         long result)
{
    Session *const session = context;
    const bool succeeded = result >= 0 || result == RESULT_UNKNOWN || result == -EINPROGRESS;
    for (size_t i = 0; i < call->effect_count; i++)
        policy_effect_ends(session->settings->policy, &call->effects[i], succeeded);
    /* A call that is started again stops again, and counts once. */
    if (!is_restart(result))
        record_call(session, subject, call, ticket, succeeded ? OUTCOME_PERFORMED : OUTCOME_FAILED,
                    succeeded ? 0 : (int)-result);
    if (wall_stopped(&session->wall, call, result)) {
        AUTO_FREE char *detail = format_text(
            "Landlock refused %s of %s, which was allowed: either the path changed under the call, "
            "or it is on a mount that the run made and the suite needs --no-landlock",
            call->syscall->name, call->effects[0].target);
        journal_add_gap(session->journal, GAP_SECOND_WALL, detail, command_of(subject));
    }
    judgement_free(ticket);
}

static Decision on_decide(void *context, const Subject *subject, Call *call)
{
    Session *const session = context;
    Judgement *const judgement = judge_call(session, subject, call);
    call->maker = command_of(subject);
    if (call->group.is_mixed)
        return deliver_to_group(session, subject, call, judgement);
    if (judgement->worst != RULING_ALLOWED)
        return refuse(session, subject, call, judgement);
    for (size_t i = 0; i < call->effect_count; i++)
        policy_effect_begins(session->settings->policy, &call->effects[i]);
    if (call->changes_mounts && session->wall.ruleset >= 0) {
        const long result = mount_on_behalf(call);
        on_completed(session, subject, call, judgement, result);
        return (Decision){.result = result};
    }
    return (Decision){.is_performed = true, .ticket = judgement};
}

static int on_confine(void *context, Error *error)
{
    const Session *const session = context;
    return wall_raise(&session->wall, error);
}

void audit_observe(Observer *observer)
{
    observer->confine = on_confine;
    observer->decide = on_decide;
    observer->completed = on_completed;
}
