/* The audit: what is allowed happens, and everything else is refused. */
#include "run/mode.h"

#include "base/memory.h"
#include "run/mount_proxy.h"
#include "run/process_record.h"

static int set_up(Session *session, Error *error)
{
    const RunSettings *const settings = session->settings;
    AUTO_LIST StringList writable = {0};
    if (!settings->uses_landlock)
        return 0;
    policy_list_writable_trees(settings->policy, &writable);
    return landlock_build(&writable, &session->resources.host_mounts,
                          policy_has_strict_temp(settings->policy), &session->landlock, error);
}

static int confine(Session *session, Error *error)
{
    return landlock_enforce(&session->landlock, error);
}

static long complete(Session *session, const Subject *subject, Call *call, Judgement *judgement,
                     long result)
{
    if (!judgement->verdicts[0].is_optional && landlock_refused(&session->landlock, call, result)) {
        AUTO_FREE char *detail = format_text(
            "Landlock refused %s of %s, which was allowed: either the path changed under the call, "
            "or it is on a mount that the run made or in another git repository, and the suite "
            "needs --no-landlock",
            call->syscall->name, call->effects[0].target);
        journal_add_gap(&session->journal, GAP_LANDLOCK_REFUSED, detail, command_of(subject));
    }
    conclude_call(session, subject, call, judgement, result, OUTCOME_PERFORMED);
    return result;
}

static Decision decide(Session *session, const Subject *subject, Call *call, Judgement *judgement)
{
    const bool is_allowed =
        judgement->worst == RULING_ALLOWED && judgement->hard_links.unfound == 0;
    if (call->group.is_mixed)
        return deliver_to_group(session, subject, call, judgement,
                                is_allowed ? OUTCOME_PERFORMED : OUTCOME_BLOCKED);
    if (!is_allowed)
        return refuse_call(session, subject, call, judgement, blocking_error(call));
    const Decision decision = perform_call(session, call, judgement);
    if (call->changes_mounts && session->landlock.ruleset >= 0)
        return (Decision){.result =
                              complete(session, subject, call, judgement, mount_on_behalf(call))};
    return decision;
}

const Mode audit_mode = {
    .name = "audit",
    .set_up = set_up,
    .confine = confine,
    .decide = decide,
    .complete = complete,
};
