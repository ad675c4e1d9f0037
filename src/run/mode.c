#include "run/mode.h"

#include "analysis/run_directories.h"
#include "base/text.h"
#include "run/changed_paths.h"
#include "run/coverage.h"
#include "run/hooks.h"
#include "run/inputs.h"
#include "run/other_tests.h"
#include "run/process_record.h"
#include "stack/background_walk.h"
#include "syscall/socket.h"
#include "tracee/registers.h"

#include <errno.h>
#include <signal.h>

Decision answer_call(Judgement *judgement, long result)
{
    judgement_free(judgement);
    return (Decision){.result = result};
}

int blocking_error(const Call *call)
{
    const TargetKind kind = call->effects[0].kind;
    return kind == TARGET_FILE || kind == TARGET_SOCKET ? EACCES : EPERM;
}

Decision refuse_call(Session *session, const Subject *subject, const Call *call,
                     Judgement *judgement, int error)
{
    const int foreseen = call_predicted_error(call);
    record_call(session, subject, call, judgement, foreseen ? OUTCOME_FAILED : OUTCOME_BLOCKED,
                foreseen);
    return answer_call(judgement, -(foreseen ? foreseen : error));
}

/* What `watch` lets a run move there from a protected place must not become the next run's. */
static bool uses_shared_temp(const Judgement *judgement, size_t index)
{
    return judgement->verdicts[index].is_shared_temp && judgement->worst == RULING_ALLOWED;
}

Decision perform_call(Session *session, const Call *call, Judgement *judgement)
{
    Policy *const policy = session->settings->policy;
    for (size_t i = 0; i < call->effect_count; i++) {
        const Effect *const effect = &call->effects[i];
        const bool is_brought =
            effect->op == OP_RENAME_TO || effect->op == OP_LINK_TO || effect->exchanges;
        if (judgement->verdicts[i].ruling == RULING_ALLOWED)
            policy_effect_begins(policy, effect);
        if (uses_shared_temp(judgement, i))
            policy_temp_use_begins(policy, effect, is_brought ? &call->effects[1 - i] : NULL,
                                   !session->shadow);
    }
    const bool is_tracked = judgement->saved && judgement->saved->call.track_count > 0;
    return (Decision){.is_performed = true,
                      .ticket = judgement,
                      .can_complete_late = judgement->verdicts[0].is_private && !is_tracked};
}

bool has_succeeded(long result)
{
    return result >= 0 || result == RESULT_UNKNOWN || result == -EINPROGRESS;
}

void conclude_call(Session *session, const Subject *subject, const Call *call, Judgement *judgement,
                   long result, Outcome outcome)
{
    const bool succeeded = has_succeeded(result);
    Policy *const policy = session->settings->policy;
    for (size_t i = 0; i < call->effect_count; i++) {
        if (judgement->verdicts[i].ruling != RULING_ALLOWED)
            continue;
        policy_effect_ends(policy, &call->effects[i], succeeded);
        if (!session->shadow && uses_shared_temp(judgement, i))
            policy_temp_use_ends(policy, &call->effects[i], succeeded);
    }
    if (succeeded)
        other_tests_note_changes(session, subject, call, judgement);
    /* A call that is started again stops again, and counts once. */
    if (!is_restart(result) && result != RESULT_REPEAT)
        record_call(session, subject, call, judgement, succeeded ? outcome : OUTCOME_FAILED,
                    succeeded ? 0 : (int)-result);
    judgement_free(judgement);
}

/* The kernel drops such a signal at once, but for a tracee it waits, and may yet find a handler. */
static bool would_drop(pid_t pid, int signal)
{
    ProcStatus status;
    return signal != SIGCONT && proc_status(pid, &status) == 0 &&
           ((status.ignored_signals & ~status.blocked_signals) >> (signal - 1) & 1);
}

static void signal_each(const PidList *members, int signal)
{
    for (size_t i = 0; i < members->count; i++)
        if (!would_drop(members->pids[i], signal))
            kill(members->pids[i], signal);
}

Decision deliver_to_group(Session *session, const Subject *subject, const Call *call,
                          Judgement *judgement, Outcome outside)
{
    const GroupSignal *const group = &call->group;
    for (size_t i = 0; i < call->effect_count; i++)
        record_effect(session, subject, call, judgement, i,
                      call->effects[i].owner == OWNER_OUTSIDE ? outside : OUTCOME_PERFORMED, 0);
    signal_each(&group->own, group->signal);
    if (outside == OUTCOME_PERFORMED)
        signal_each(&group->outside, group->signal);
    /* A program that suspends its own job expects the shell to notice, and the shell watches us. */
    if (group->includes_tracer && group->signal == SIGTSTP)
        raise(SIGTSTP);
    return answer_call(judgement, outside != OUTCOME_BLOCKED || group->own.count > 0 ? 0 : -EPERM);
}

static int on_confine(void *context, Error *error)
{
    Session *const session = context;
    const Mode *const mode = session->settings->mode;
    return mode->confine ? mode->confine(session, error) : 0;
}

/* It fails as if the file were not there. What it would have done is still an escape. */
static Decision withhold_call(Session *session, const Subject *subject, const Call *call,
                              Judgement *judgement)
{
    if (judgement->worst == RULING_PROTECTED)
        refuse_call(session, subject, call, judgement, ENOENT);
    else
        judgement_free(judgement);
    return (Decision){.result = -ENOENT};
}

/* Nothing depends on how a free read ends, and a call with no effect has no second stop. */
static Decision let_read_go(Call *call, Judgement *judgement)
{
    judgement_free(judgement);
    effect_free(&call->effects[--call->effect_count]);
    return (Decision){.is_performed = true};
}

static Decision on_decide(void *context, const Subject *subject, Call *call)
{
    Session *const session = context;
    if (hooks_are_target_of(session, call))
        return (Decision){.result = -EROFS};
    call->maker = command_of(subject);
    if (session->settings->lists_project_reads)
        coverage_note_reads(session, call);
    inputs_mark_hidden_probe(session, subject, call);
    Judgement *const judgement = judge_call(session, subject, call, call_can_wait(call));
    if (!judgement)
        return (Decision){.waits_while = background_walk_is_running};
    if (call->is_abandoned || inputs_withhold(session, subject, call, judgement))
        return withhold_call(session, subject, call, judgement);
    if (session->resources.read_filter.wants && call->effects[0].op == OP_READ &&
        judgement->worst == RULING_ALLOWED)
        return let_read_go(call, judgement);
    return session->settings->mode->decide(session, subject, call, judgement);
}

static long on_completed(void *context, const Subject *subject, Call *call, void *ticket,
                         long result)
{
    Session *const session = context;
    if (socket_undo_forwarded_connect(call, result))
        result = RESULT_REPEAT;
    if (landlock_refused_queue(&session->landlock, call, result))
        journal_add_gap(&session->journal, GAP_LANDLOCK_REFUSED,
                        "Landlock refused to open a POSIX message queue, which was allowed: "
                        "mount /dev/mqueue before the run, or use --no-landlock",
                        command_of(subject));
    return session->settings->mode->complete(session, subject, call, ticket, result);
}

/* In an emptier home this mkdir would be an escape, so a baseline has to know of it. */
static void on_found_directory(void *context, const Subject *subject, const Effect *effect)
{
    enum {
        MOST_DIRECTORIES = 1000
    };
    Session *const session = context;
    const RunSettings *const settings = session->settings;
    StringList *const found = &session->head.directories;
    const RunDirectories directories = {.root = settings->root, .home = settings->home};
    if (!place_is(&effect->place, S_IFDIR) || found->count == MOST_DIRECTORIES ||
        !same_text(shorten_path(&directories, effect->target).anchor, "~/") ||
        holds_root_or_home(&directories, effect->target) || list_contains(found, effect->target) ||
        made_paths_has(&session->made_paths, effect->target))
        return;
    Effect making = *effect;
    making.place.presence = PLACE_VACANT;
    const Actor actor = actor_of(subject, NULL);
    if (policy_judge(settings->policy, &making, NULL, &actor).ruling == RULING_PROTECTED)
        list_add(found, effect->target);
}

static void on_helper_ended(void *context, pid_t helper)
{
    const Session *const session = context;
    if (session->history)
        saver_end_early(&session->history->recorder.saver, helper);
}

static void on_tripped(void *context, const Subject *subject, const Call *call)
{
    coverage_note_trip(context, subject, call);
}

static void on_redirect(void *context, Call *call)
{
    Shadow *const shadow = ((Session *)context)->shadow;
    shadow->kind->redirect(shadow, call);
}

void mode_observe(Observer *observer)
{
    observer->redirect = on_redirect;
    observer->found_directory = on_found_directory;
    observer->tripped = on_tripped;
    observer->helper_ended = on_helper_ended;
    observer->confine = on_confine;
    observer->decide = on_decide;
    observer->completed = on_completed;
}
