/* The arm: everything seems to succeed, and the host stays untouched. */
#include "run/mode.h"

#include "base/file.h"
#include "base/text.h"
#include "run/allowed_files.h"
#include "run/coverage.h"
#include "run/inheritance.h"
#include "run/keep_option.h"
#include "run/process_record.h"
#include "run/replaced_files.h"
#include "run/run_history.h"
#include "shadow/owners.h"

#include <errno.h>
#include <unistd.h>

/* From the mildest. A call gets the severest of its effects' fates. */
typedef enum {
    TREATMENT_REAL,
    TREATMENT_SHADOWED,
    TREATMENT_FAKED,
    TREATMENT_BLOCKED
} Treatment;

static int build_landlock(Session *session, Error *error)
{
    AUTO_LIST StringList writable = {0};
    if (!session->shadow->only_writable || !session->settings->uses_landlock)
        return 0;
    list_add(&writable, session->shadow->only_writable);
    return landlock_build(&writable, &session->resources.host_mounts, true, &session->landlock,
                          error);
}

static int set_up(Session *session, Error *error)
{
    const RunSettings *const settings = session->settings;
    AUTO_FREE char *cwd = getcwd(NULL, 0);
    if (!cwd)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot find the working directory");
    AUTO_LIST StringList vital = {0};
    AUTO_LIST StringList sockets = {0};
    AUTO_LIST StringList outputs = {0};
    const char *const directories[] = {settings->home, settings->root, cwd, session->workspace};
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        list_add(&vital, directories[i]);
    policy_list_live_sockets(settings->policy, &sockets);
    list_inherited_outputs(&outputs);
    const ShadowSetup setup = {
        .kind = settings->shadow,
        .workspace = session->workspace,
        .working_directory = cwd,
        .vital = &vital,
        .sockets = &sockets,
        .outputs = &outputs,
        .resources = &session->resources,
    };
    if (keep_check_patterns(settings, error) < 0 ||
        shadow_make(&setup, &session->shadow, error) < 0)
        return -1;
    session->shadow->follow = trace_follow_move;
    session->view = &session->shadow->view;
    policy_set_view(settings->policy, session->view);
    if (replace_files(session->shadow, &session->journal, settings->replaced,
                      settings->replaced_count, error) < 0 ||
        build_landlock(session, error) < 0)
        return -1;
    coverage_watch_replaced(session);
    return history_start(session, false, error);
}

static int confine(Session *session, Error *error)
{
    const Shadow *const shadow = session->shadow;
    return shadow->kind->enter ? shadow->kind->enter(shadow, error)
                               : landlock_enforce(&session->landlock, error);
}

static Treatment treatment_of_file(const Session *session, const Call *call, Effect *effect,
                                   const Verdict *verdict)
{
    Place *const place = &effect->place;
    Shadow *const shadow = session->shadow;
    const bool is_inherited = policy_is_inherited(session->settings->policy, effect);
    if (shadow->kind->withdraw && effect->op != OP_READ && (!is_inherited || verdict->is_denied))
        shadow->kind->withdraw(shadow, effect);
    const bool is_held = shadow->kind->holds(shadow, &call->tracee, place);
    const Tally *const spared = session->settings->spared;
    if (verdict->shows_hidden || (verdict->is_optional && verdict->is_denied) ||
        (spared && verdict->ruling == RULING_PROTECTED &&
         tally_find(spared, text_key(effect->target)) != NOT_TALLIED))
        return TREATMENT_BLOCKED;
    if (effect->op == OP_READ || effect->owner == OWNER_RUN ||
        (is_inherited && !(verdict->is_denied && is_held)))
        return TREATMENT_REAL;
    /* A shadow has a node of its own for a device, but that leads to the same hardware. */
    const bool opens_device = (place_is(place, S_IFCHR) || place_is(place, S_IFBLK)) &&
                              (effect->op == OP_WRITE || effect->op == OP_TRUNCATE);

    return is_held && !opens_device ? TREATMENT_SHADOWED : TREATMENT_BLOCKED;
}

static Treatment treatment_of(const Session *session, const Call *call, Effect *effect,
                              const Verdict *verdict)
{
    if (effect->kind == TARGET_FILE)
        return treatment_of_file(session, call, effect, verdict);
    if (verdict->ruling == RULING_ALLOWED &&
        (effect->owner != OWNER_OUTSIDE || verdict->is_live || verdict->is_standard))
        return TREATMENT_REAL;
    return effect->kind == TARGET_SOCKET || call->syscall->is_unfakeable ? TREATMENT_BLOCKED
                                                                         : TREATMENT_FAKED;
}

static void note_live_targets(Session *session, const Call *call, const Judgement *judgement)
{
    for (size_t i = 0; i < call->effect_count; i++)
        if (judgement->verdicts[i].is_live &&
            !list_contains(&session->head.live, call->effects[i].target))
            list_add(&session->head.live, call->effects[i].target);
}

static void note_difference(Session *session, const Subject *subject, const Call *call,
                            const char *difference)
{
    if (!difference)
        return;
    AUTO_FREE char *detail = format_text("%s of %s went otherwise than on a real disk: %s",
                                         call->syscall->name, call->effects[0].target, difference);
    journal_add_gap(&session->journal, GAP_SHADOW_DIFFERS, detail, command_of(subject));
}

static Decision block(Session *session, const Subject *subject, const Call *call,
                      Judgement *judgement)
{
    const Effect *const effect = &call->effects[0];
    /* An escape is reported as it is. That an allowed write failed must be said too. */
    if (effect->kind == TARGET_FILE && judgement->worst == RULING_ALLOWED &&
        !call_predicted_error(call)) {
        AUTO_FREE char *detail = format_text(
            "%s of %s is allowed, but was refused because it would not stay in the shadow",
            call->syscall->name, effect->target);
        journal_add_gap(&session->journal, GAP_UNSHADOWED, detail, command_of(subject));
    }
    return refuse_call(session, subject, call, judgement,
                       effect->kind == TARGET_SOCKET ? ECONNREFUSED : blocking_error(call));
}

static Decision send_to_shadow(Session *session, const Subject *subject, Call *call,
                               Judgement *judgement)
{
    Shadow *const shadow = session->shadow;
    Admission admission = {.refusal = owners_refusal(call)};
    if (!admission.refusal && shadow->kind->admit)
        admission = shadow->kind->admit(shadow, call, judgement->worst != RULING_ALLOWED);
    note_difference(session, subject, call, admission.difference);
    if (!admission.refusal)
        history_before_call(session, subject, call, judgement);
    if (!admission.refusal && shadow->kind->prepare) {
        admission = shadow->kind->prepare(shadow, call);
        note_difference(session, subject, call, admission.difference);
    }
    if (admission.refusal) {
        history_after_call(session, call, judgement, false);
        record_call(session, subject, call, judgement,
                    admission.difference ? OUTCOME_BLOCKED : OUTCOME_FAILED, admission.refusal);
        return answer_call(judgement, -admission.refusal);
    }
    call->is_shadowed = true;
    return perform_call(session, call, judgement);
}

static Decision decide(Session *session, const Subject *subject, Call *call, Judgement *judgement)
{
    Treatment treatment = TREATMENT_REAL;
    for (size_t i = 0; i < call->effect_count; i++) {
        const Treatment own =
            treatment_of(session, call, &call->effects[i], &judgement->verdicts[i]);
        treatment = own > treatment ? own : treatment;
    }
    if (treatment == TREATMENT_REAL)
        note_live_targets(session, call, judgement);
    if (call->group.is_mixed)
        return deliver_to_group(session, subject, call, judgement,
                                treatment == TREATMENT_REAL ? OUTCOME_PERFORMED : OUTCOME_FAKED);
    /* We own what stands in for other people's directories, which must not gain us anything. */
    if (treatment == TREATMENT_BLOCKED ||
        ((treatment == TREATMENT_FAKED || judgement->worst == RULING_PROTECTED) &&
         call_predicted_error(call)))
        return block(session, subject, call, judgement);
    if (treatment == TREATMENT_FAKED) {
        record_call(session, subject, call, judgement, OUTCOME_FAKED, 0);
        return answer_call(judgement, 0);
    }
    return treatment == TREATMENT_SHADOWED ? send_to_shadow(session, subject, call, judgement)
                                           : perform_call(session, call, judgement);
}

/* The overlay shows the host's own socket only if that was there when the run started. */
static bool has_missed_live_socket(const Shadow *shadow, const Effect *effect)
{
    const char *const path = after_prefix(effect->target, "unix:");
    if (!path || path[0] != '/')
        return false;
    AUTO_CLOSE int held = view_open(&shadow->view, path, O_PATH);
    struct stat ours;
    struct stat hosts;
    return held >= 0 && fstat(held, &ours) == 0 && lstat(path, &hosts) == 0 &&
           S_ISSOCK(hosts.st_mode) && !same_inode(&ours, &hosts);
}

static long complete(Session *session, const Subject *subject, Call *call, Judgement *judgement,
                     long result)
{
    if (!call->is_shadowed) {
        if (result == -ECONNREFUSED && judgement->verdicts[0].is_live &&
            has_missed_live_socket(session->shadow, &call->effects[0]))
            note_difference(session, subject, call, "the socket was made after the run started");
        conclude_call(session, subject, call, judgement, result, OUTCOME_PERFORMED);
        return result;
    }
    const ShadowedResult shadowed = session->shadow->kind->repair(session->shadow, call, result);
    result = shadowed.is_to_repeat ? RESULT_REPEAT : shadowed.result;
    note_difference(session, subject, call, shadowed.difference);
    for (size_t i = 0; shadowed.has_moved_by_copy && i <= call->effects[0].exchanges; i++)
        trace_follow_move(call->effects[i].place.path, call->effects[1 - i].place.path, true);
    history_after_call(session, call, judgement, has_succeeded(result));
    if (session->settings->keeps_allowed && has_succeeded(result))
        allowed_files_note(session, subject, call, judgement);
    conclude_call(session, subject, call, judgement, result, OUTCOME_SHADOWED);
    return result;
}

const Mode arm_mode = {
    .name = "arm",
    .only_records = true,
    .set_up = set_up,
    .confine = confine,
    .finish = keep_files,
    .decide = decide,
    .complete = complete,
};
