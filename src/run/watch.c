/* The watch: everything happens for real, once what it would destroy has been saved. */
#include "run/mode.h"

#include "base/file.h"
#include "base/pathname.h"
#include "fs/reach.h"
#include "run/changed_paths.h"
#include "run/run_history.h"

static int set_up(Session *session, Error *error)
{
    return history_start(session, true, error);
}

/* The inventory is put together in the workspace, so that must last as long as the run. */
static bool displaces_workspace(const Session *session, const Effect *effect)
{
    return effect->place.path && path_below(session->workspace, effect->place.path) &&
           (effect->op == OP_RMDIR || effect->op == OP_RENAME_FROM || effect->op == OP_RENAME_TO);
}

static bool must_refuse(const Session *session, const Call *call, const Judgement *judgement)
{
    for (size_t i = 0; i < call->effect_count; i++)
        if (judgement->verdicts[i].is_store || displaces_workspace(session, &call->effects[i]))
            return true;
    for (size_t i = 0; i < judgement->hard_links.count; i++)
        if (judgement->hard_links.items[i].verdict.is_store)
            return true;
    return judgement->worst == RULING_REFUSED_QUIETLY;
}

/* To save a big file takes seconds, in which the other processes are to go on. */
static pid_t save_big_file(Session *session, const Call *call, const Judgement *judgement)
{
    for (size_t i = 0; call_can_wait(call) && i < call->effect_count; i++) {
        const Effect *const effect = &call->effects[i];
        const bool destroys = effect->op == OP_DELETE || effect->op == OP_WRITE ||
                              effect->op == OP_TRUNCATE || effect->op == OP_RENAME_TO;
        if (!destroys || judgement->verdicts[i].ruling != RULING_PROTECTED ||
            !place_is(&effect->place, S_IFREG) || effect->place.info.st_size < SLOW_TO_SAVE)
            continue;
        AUTO_CLOSE int file = reach_path(session->view, effect->place.path);
        const pid_t child = saver_begin_early(&session->history->recorder.saver, file);
        if (child)
            return child;
    }
    return 0;
}

static Decision decide(Session *session, const Subject *subject, Call *call, Judgement *judgement)
{
    if (call->group.is_mixed)
        return deliver_to_group(session, subject, call, judgement, OUTCOME_PERFORMED);
    const pid_t saver =
        must_refuse(session, call, judgement) ? 0 : save_big_file(session, call, judgement);
    if (saver) {
        judgement_free(judgement);
        return (Decision){.waits_for = saver};
    }
    if (must_refuse(session, call, judgement) ||
        !history_before_call(session, subject, call, judgement))
        return refuse_call(session, subject, call, judgement, blocking_error(call));
    return perform_call(session, call, judgement);
}

static long complete(Session *session, const Subject *subject, Call *call, Judgement *judgement,
                     long result)
{
    history_after_call(session, call, judgement, has_succeeded(result));
    conclude_call(session, subject, call, judgement, result, OUTCOME_PERFORMED);
    return result;
}

const Mode watch_mode = {
    .name = "watch",
    .only_records = true,
    .set_up = set_up,

    .decide = decide,
    .complete = complete,
};
