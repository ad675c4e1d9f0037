#include "run/judgement.h"

#include "base/memory.h"
#include "run/commands.h"
#include "run/decoys.h"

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

Judgement *judge_call(Session *session, const Subject *subject, const Call *call)
{
    Judgement *const judgement = NEW(Judgement);
    const Actor actor = actor_of(subject);
    judgement->verdicts = allocate_zeroed(call->effect_count, sizeof(Verdict));
    for (size_t i = 0; i < call->effect_count; i++) {
        const Verdict verdict =
            policy_judge(session->settings->policy, &call->effects[i], other_half(call, i), &actor);
        judgement->verdicts[i] = verdict;
        if (verdict.ruling > judgement->worst)
            judgement->worst = verdict.ruling;
    }
    /* Now, because by the time that the call ends, the next test may have begun. */
    if (is_recorded(&call->effects[0], judgement->worst)) {
        namer_current(&session->naming, namer_of(subject), &subject->tracee, &judgement->stack,
                      &judgement->test);
        if (wants_stack(session, judgement->worst))
            namer_stack(namer_of(subject), &subject->tracee, &judgement->stack);
    }
    return judgement;
}

void judgement_free(Judgement *judgement)
{
    test_name_free(&judgement->test);
    stack_free(&judgement->stack.stack);
    free(judgement->verdicts);
    free(judgement);
}

void record_effect(Session *session, const Subject *subject, const Call *call,
                   const Judgement *judgement, size_t index, Outcome outcome, int error)
{
    const Effect *const effect = &call->effects[index];
    const Effect *const other = other_half(call, index);
    const Verdict *const verdict = &judgement->verdicts[index];
    const bool is_protected = verdict->ruling == RULING_PROTECTED;
    const bool takes_free_address =
        effect->op == OP_BIND && effect->kind == TARGET_SOCKET && error != EADDRINUSE;
    if (!is_recorded(effect, verdict->ruling) || takes_free_address)
        return;
    const EffectRecord record = {
        .effect = effect,
        .other = other ? other->target : NULL,
        .syscall = call->syscall->name,
        .seq = other && index == 1 ? session->last_seq : ++session->last_seq,
        .command = command_of(subject),
        .is_escape = is_protected && (outcome != OUTCOME_FAILED ||
                                      policy_would_harm_elsewhere(session->settings->policy, effect,
                                                                  effect->place.error)),
        .outcome = outcome,
        .error = error,
        .rule = verdict->rule,
        .is_denied = verdict->is_denied,
        .test = &judgement->test,
        .stack = wants_stack(session, verdict->ruling) ? &judgement->stack.stack : NULL,
    };
    journal_add_effect(session->journal, &record);
    if (record.is_escape && effect->place.path &&
        (outcome == OUTCOME_BLOCKED || outcome == OUTCOME_FAILED))
        sentinels_note_attempt(session, effect->place.path);
}

void record_call(Session *session, const Subject *subject, const Call *call,
                 const Judgement *judgement, Outcome outcome, int error)
{
    for (size_t i = 0; i < call->effect_count; i++)
        record_effect(session, subject, call, judgement, i, outcome, error);
}
