#include "run/judgement.h"

#include "base/debug.h"
#include "base/memory.h"
#include "base/pathname.h"
#include "base/text.h"
#include "run/absent_sockets.h"
#include "run/generated_name.h"
#include "run/process_record.h"
#include "run/scratch_directories.h"

#include <errno.h>

static const Effect *other_half(const Call *call, size_t index)
{
    return op_starts_pair(call->effects[0].op) ? &call->effects[1 - index] : NULL;
}

static bool wants_stack(const Session *session, Ruling ruling)
{
    const StackChoice stacks = session->settings->stacks;
    return stacks == STACKS_ALL || (stacks == STACKS_ESCAPES && ruling == RULING_PROTECTED);
}

/* Reads that are not hidden leave no record. */
static bool is_recorded(const Effect *effect, Ruling ruling)
{
    return effect->op != OP_READ || ruling == RULING_PROTECTED;
}

/* To learn who made a name takes time, so only where a baseline or a verdict depends on it. */
static bool needs_maker(const Call *call, const Judgement *judgement)
{
    return call->effects[0].is_unique_name &&
           (judgement->worst == RULING_PROTECTED || judgement->verdicts[0].is_shared_temp);
}

/* What an effect may do with no test known, it may do in every test. */
static bool is_allowed_for_all(Policy *policy, const Subject *subject, const Call *call)
{
    const Actor actor = actor_of(subject, NULL);
    for (size_t i = 0; i < call->effect_count; i++)
        if (policy_judge(policy, &call->effects[i], other_half(call, i), &actor).ruling !=
            RULING_ALLOWED)
            return false;
    return true;
}

static void judge_hard_links(Session *session, const Subject *subject, const Call *call,
                             Judgement *judgement)
{
    Policy *const policy = session->settings->policy;
    const Actor actor = actor_of(subject, judgement->test.name);
    const Effect *const effect = &call->effects[0];
    judgement->hard_links =
        hard_links_find(&session->linked_files, policy, session->view, effect, &actor);
    if (effect->op == OP_LINK_FROM && policy_has_sections(policy) &&
        !is_allowed_for_all(policy, subject, call))
        hard_links_follow(&session->linked_files, effect, &call->effects[1]);
    if (judgement->hard_links.count > 0)
        judgement->worst = RULING_PROTECTED;
}

static void note_unfound_links(Session *session, const Subject *subject, const Call *call,
                               const Judgement *judgement)
{
    if (judgement->hard_links.unfound == 0 || call_predicted_error(call) != 0)
        return;
    AUTO_FREE char *detail = format_text(
        "a change to %s also changes its hard links, of which %d could not be found and "
        "judged; replace it with a copy of its own",
        call->effects[0].target, judgement->hard_links.unfound);
    journal_add_gap(&session->journal, GAP_UNRESOLVED_PATH, detail, command_of(subject));
}

static void debug_verdict(const Subject *subject, const Call *call, const Effect *effect,
                          const Verdict *verdict)
{
    static const char *const owners[] = {
        [OWNER_OUTSIDE] = "", [OWNER_RUN] = ", the run's own", [OWNER_NOBODY] = ", nobody's"};
    static const char *const rulings[] = {[RULING_ALLOWED] = "allowed",
                                          [RULING_REFUSED_QUIETLY] = "refused quietly",
                                          [RULING_PROTECTED] = "protected"};
    debug_print("syscall", "pid %d of command #%u calls %s: %s %s%s%s", subject->tracee.pid,
                command_of(subject), call->syscall->name, op_names[effect->op], effect->target,
                owners[effect->owner], effect->has_no_victim ? ", which is not there" : "");
    debug_print("policy", "%s %s is %s%s; rule: %s", op_names[effect->op], effect->target,
                rulings[verdict->ruling], verdict->is_denied ? " and denied" : "",
                verdict->rule ? verdict->rule : "none");
}

/* Reads are many and are not named otherwise, so only one that some test may not make is. */
static bool needs_test_first(Policy *policy, const Subject *subject, const Call *call)
{
    return policy_has_sections(policy) &&
           (call->effects[0].op != OP_READ || !is_allowed_for_all(policy, subject, call));
}

/* The stack also tells whether mkstemp made a name. */
static bool needs_stack(const Session *session, const Call *call, const Judgement *judgement)
{
    return wants_stack(session, judgement->worst) || needs_maker(call, judgement);
}

/* With `is_named`, the verdicts rest on the name that the judgement has, so that one stays. */
static void find_origin(Session *session, const Subject *subject, const Call *call, bool is_named,
                        Judgement *judgement)
{
    Namer *const namer = namer_of(subject);
    const bool is_protected = judgement->worst == RULING_PROTECTED;
    if (needs_stack(session, call, judgement))
        namer_stack(namer, &subject->tracee, &judgement->stack);
    TestName again = {0};
    if (!is_named || is_protected)
        namer_identify(&session->naming, namer, call, &judgement->stack,
                       is_named ? &again : &judgement->test,
                       is_protected ? &judgement->source : NULL);
    test_name_free(&again);
    const char *const version = is_protected ? namer_unknown_version(namer) : NULL;
    if (!version)
        return;
    AUTO_FREE char *note = format_text(
        "unscathed cannot read the frames of %s, so an escape may lack its line or its test",
        version);
    journal_add_note(&session->journal, note, NO_COMMAND);
}

/* Returns false if it has to wait for the stack. It has recorded nothing by then. */
static bool judge(Session *session, const Subject *subject, const Call *call, bool can_wait,
                  Judgement *judgement)
{
    Naming *const naming = &session->naming;
    Namer *const namer = namer_of(subject);
    const bool is_named = needs_test_first(session->settings->policy, subject, call);
    if (is_named && can_wait &&
        !namer_take_stack_if_quick(naming, namer, &subject->tracee, false, &judgement->stack))
        return false;
    if (is_named)
        namer_identify(naming, namer, call, &judgement->stack, &judgement->test, NULL);
    const Actor actor = actor_of(subject, judgement->test.name);
    judgement->at = journal_elapsed(&session->journal);
    for (size_t i = 0; i < call->effect_count; i++) {
        judgement->verdicts[i] =
            policy_judge(session->settings->policy, &call->effects[i], other_half(call, i), &actor);
        if (judgement->verdicts[i].ruling > judgement->worst)
            judgement->worst = judgement->verdicts[i].ruling;
    }
    if (judgement->worst == RULING_ALLOWED)
        judge_hard_links(session, subject, call, judgement);
    if (!is_recorded(&call->effects[0], judgement->worst))
        return true;
    if (can_wait &&
        !namer_take_stack_if_quick(naming, namer, &subject->tracee,
                                   needs_stack(session, call, judgement), &judgement->stack))
        return false;
    /* Now, because by the time that the call ends, the next test may have begun. */
    find_origin(session, subject, call, is_named, judgement);
    return true;
}

Judgement *judge_call(Session *session, const Subject *subject, const Call *call, bool can_wait)
{
    Judgement *const judgement = NEW(Judgement);
    judgement->verdicts = allocate_zeroed(call->effect_count, sizeof(Verdict));
    judgement->stack.is_taken = call->is_abandoned; /* there is none any more */
    if (!judge(session, subject, call, can_wait, judgement)) {
        judgement_free(judgement);
        return NULL;
    }
    for (size_t i = 0; is_debugging && i < call->effect_count; i++)
        debug_verdict(subject, call, &call->effects[i], &judgement->verdicts[i]);
    for (size_t i = 0; i < judgement->hard_links.count; i++) {
        const ProtectedHardLink *const link = &judgement->hard_links.items[i];
        DEBUG("policy", "%s is a hard link of %s, which is protected; rule: %s",
              call->effects[0].target, link->effect.target,
              link->verdict.rule ? link->verdict.rule : "none");
    }
    note_unfound_links(session, subject, call, judgement);
    return judgement;
}

void judgement_free(Judgement *judgement)
{
    test_name_free(&judgement->test);
    frame_free(&judgement->source);
    stack_free(&judgement->stack.stack);
    hard_links_free(&judgement->hard_links);
    free(judgement->verdicts);
    free(judgement);
}

static NameClues name_clues_of(const Subject *subject)
{
    const pid_t *const above = record_of(subject)->ancestors;
    return (NameClues){time(NULL),
                       {subject->tracee.tid, subject->tracee.pid, above[0], above[1], above[2]}};
}

char *absent_name_pattern(Session *session, const Subject *subject, const char *path)
{
    return made_paths_absent_pattern(&session->made_paths, path, name_clues_of(subject),
                                     &session->settings->command);
}

/* Returns NULL for a name that is the same in each run, or of which nobody will ask that. */
static char *name_pattern_of(Session *session, const Subject *subject, const Call *call,
                             const Judgement *judgement, const Effect *effect,
                             const Verdict *verdict)
{
    const char *const path = target_path(effect->target);
    const bool is_protected = verdict->ruling == RULING_PROTECTED;
    /* Rust makes its temp directories with any mode. */
    const bool is_exclusive =
        effect->is_unique_name || (verdict->is_shared_temp && effect->op == OP_MKDIR);
    /* An allowed directory can hold a denied file. */
    const bool may_escape = is_protected || (effect->op == OP_MKDIR && !verdict->is_private);
    if (!path)
        return NULL;
    if (!is_exclusive && !(may_escape && effect_adds_name(effect)))
        return is_protected && effect->kind == TARGET_FILE && effect->place.presence == PLACE_VACANT
                   ? absent_name_pattern(session, subject, path)
                   : NULL;
    const NameMaking making = {
        .is_exclusive = is_exclusive,
        .open_flags = call->flags,
        .mode = call->mode,
        .tid = needs_maker(call, judgement) ? subject->tracee.tid : 0,
        .exe = record_of(subject)->exe,
        .argv = argv_of(subject),
        .stack = &judgement->stack.stack,
        .run_argv = &session->settings->command,
        .clues = name_clues_of(subject),
    };
    return made_paths_name_pattern(&session->made_paths, path, making);
}

static bool is_escape(const Policy *policy, const Call *call, const Effect *effect, Outcome outcome,
                      int error)
{
    if (outcome != OUTCOME_FAILED || policy_would_harm_elsewhere(policy, effect))
        return true;
    /* In `watch` it was tried for real, and a peer that is down today may be up tomorrow. */
    if (effect->kind == TARGET_SOCKET)
        return call_predicted_error(call) == 0;
    return error == EROFS && policy_is_on_read_only_mount(policy, effect) &&
           call_needs_only_writable_mount(call);
}

/* As when `touch` sets the times of a file that it was not let make. That is one escape. */
static bool only_follows_refusal(const Session *session, const Effect *effect, Outcome outcome)
{
    return outcome == OUTCOME_FAILED && op_changes_file_itself(effect->op) &&
           effect->place.error == ENOENT &&
           made_paths_was_refused(&session->made_paths, effect->target);
}

static void note_made_path(Session *session, const Judgement *judgement, EffectRecord *record)
{
    MadePaths *const made = &session->made_paths;
    const bool brings_old_file = record->op == OP_RENAME_TO && record->other &&
                                 judgement->verdicts[0].ruling == RULING_PROTECTED &&
                                 !made_paths_has(made, record->other);
    record->is_made_by_run =
        record->type != TYPE_NONE && !record->exchanges && made_paths_has(made, record->target);
    made_paths_note(made, record, brings_old_file);
}

/* `index` is that of one of the call's effects, or counts on through its protected hard links. */
void record_effect(Session *session, const Subject *subject, const Call *call,
                   const Judgement *judgement, size_t index, Outcome outcome, int error)
{
    const ProtectedHardLink *const link =
        index < call->effect_count ? NULL
                                   : &judgement->hard_links.items[index - call->effect_count];
    const Effect *const effect = link ? &link->effect : &call->effects[index];
    const Effect *const other = link ? NULL : other_half(call, index);
    const Verdict *const verdict = link ? &link->verdict : &judgement->verdicts[index];
    const bool takes_free_address =
        effect->op == OP_BIND && effect->kind == TARGET_SOCKET && error != EADDRINUSE;
    if (!is_recorded(effect, verdict->ruling) || takes_free_address)
        return;

    EffectRecord record = effect_record_of(effect);
    record.seq = other && index == 1 ? session->journal.last_seq : ++session->journal.last_seq;
    record.other = other ? other->target : NULL;
    record.outcome = outcome;
    record.error = outcome == OUTCOME_FAILED ? errno_name(error) : NULL;
    record.syscall = call->syscall->name;
    record.at = judgement->at;
    record.command = command_of(subject);
    record.is_escape = verdict->ruling == RULING_PROTECTED &&
                       !only_follows_refusal(session, effect, outcome) &&
                       is_escape(session->settings->policy, call, effect, outcome, error);
    if (record.is_escape)
        policy_note_escape(session->settings->policy, effect);
    record.rule = verdict->rule;
    record.is_denied = verdict->is_denied;
    record.test = judgement->test;
    record.source = judgement->source;
    record.stack = wants_stack(session, verdict->ruling) ? judgement->stack.stack : (Stack){0};
    AUTO_FREE char *pattern = name_pattern_of(session, subject, call, judgement, effect, verdict);
    record.name_pattern = pattern;
    if (verdict->ruling == RULING_PROTECTED)
        note_made_path(session, judgement, &record);
    if (pattern && verdict->is_shared_temp)
        policy_note_generated(session->settings->policy, effect->target);
    DEBUG(session->head.mode, "%s %s: %s%s%s, %s", op_names[effect->op], effect->target,
          outcome_names[outcome], record.error ? " with " : "", record.error ? record.error : "",
          record.is_escape                      ? "an escape"
          : verdict->ruling == RULING_PROTECTED ? "no escape, as it fails and adds no harm"
                                                : "no escape");
    if (record.is_escape && effect->has_no_victim && effect->kind == TARGET_SOCKET &&
        !verdict->is_denied)
        absent_socket_hold(session, &record);
    else
        journal_add_effect(&session->journal, record);
    if (record.is_escape && effect->place.path &&
        (record.outcome == OUTCOME_BLOCKED || record.outcome == OUTCOME_FAILED))
        sentinels_note_attempt(session, effect->place.path);
}

void record_call(Session *session, const Subject *subject, const Call *call,
                 const Judgement *judgement, Outcome outcome, int error)
{
    for (size_t i = 0; i < call->effect_count + judgement->hard_links.count; i++)
        record_effect(session, subject, call, judgement, i, outcome, error);
}
