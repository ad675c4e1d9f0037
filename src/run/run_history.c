#include "run/run_history.h"

#include "base/file.h"
#include "run/changed_paths.h"
#include "run/mode.h"
#include "run/process_record.h"
#include "store/objects.h"

/* Nothing is lost in the arm, so it keeps only enough to show what would have happened. */
enum {
    ARM_LARGEST_FILE = 1024 * 1024,
    ARM_ROOM = 32 * 1024 * 1024,
};

int history_start(Session *session, bool is_real, Error *error)
{
    const char *const store = session->settings->store;
    if (is_real && !session->id)
        return FAIL(error, STAGE_SET_UP,
                    "watch needs a store for what the run destroys, and %s cannot be written; "
                    "choose another with --store",
                    store);
    RunHistory *const history = session->history = NEW(RunHistory);
    history->is_real = is_real;
    history->aliases.opens_closed_directories = true;
    history->recorder = (Recorder){
        .view = session->view,
        .saver = {.largest_file =
                      is_real ? session->settings->largest_saved_file : ARM_LARGEST_FILE,
                  .room = is_real ? NO_SIZE_LIMIT : ARM_ROOM},
        .log = &session->journal.log,
    };

    const int result = session->id ? objects_open(store, &history->recorder.saver.objects) : 0;
    if (result < 0 && is_real)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot begin a history in the store %s",
                          store);
    return 0;
}

static void add_gap(Session *session, CommandId command, const SavedCall *saved)
{
    const char *const reason =
        saved->failure == -EFBIG ? "it is larger than --max-file-size" : strerror(-saved->failure);
    AUTO_FREE char *detail = format_text(
        session->history->is_real ? "%s could not be saved, so the call was refused: %s"
                                  : "%s could not be looked at, so changes may be missing: %s",
        saved->unsaved, reason);
    journal_add_gap(&session->journal, GAP_UNSAVED, detail, command);
}

bool history_before_call(Session *session, const Subject *subject, const Call *call,
                         Judgement *judgement)
{
    RunHistory *const history = session->history;
    AUTO_FREE char *test = journal_redact(&session->journal, judgement->test.name);
    SavedCall *const saved = judgement->saved = NEW(SavedCall);
    saved->call.event = (Event){.kind = EVENT_CALL,
                                .command = command_of(subject),
                                .syscall = call->syscall->name,
                                .test = test};
    save_changed_paths(session, subject, call, judgement, saved);

    if (history->is_real && !saved->unsaved && saved->call.track_count > 0) {
        saved->failure = recorder_make_durable(&history->recorder);
        saved->unsaved = saved->failure < 0 ? copy_text(call->effects[0].target) : NULL;
    }
    if (!saved->unsaved)
        return true;
    /* Nothing is missed of a call that could not have succeeded. */
    if (call_predicted_error(call) == 0)
        add_gap(session, command_of(subject), saved);
    if (history->is_real)
        history_after_call(session, call, judgement, false);
    return !history->is_real;
}

void history_after_call(Session *session, const Call *call, Judgement *judgement, bool succeeded)
{
    SavedCall *const saved = judgement->saved;
    if (!saved)
        return;
    const Effect *const effects = call->effects;
    if (succeeded && saved->call.track_count > 0 && effects[0].op == OP_LINK_FROM &&
        effects[1].place.path)
        aliases_note(&session->history->aliases, effects[1].place.path, &effects[0].place.info);
    recorder_end_call(&session->history->recorder, &saved->call, succeeded);
    free(saved->unsaved);
    free(saved);
    judgement->saved = NULL;
}

static void add_change(const char *path, const Track *track, const State *after, void *journal)
{
    if (!track->is_protected)
        return;
    if (!after) {
        AUTO_FREE char *detail = format_text("what the run left at %s cannot be looked at", path);
        journal_add_gap(journal, GAP_UNSAVED, detail, NO_COMMAND);
    } else if (state_compare(&track->origin, after) != CHANGE_NONE) {
        journal_add_change(journal, path, &track->origin, after);
    }
}

void history_finish(Session *session)
{
    if (session->history)
        recorder_finish(&session->history->recorder, add_change, &session->journal);
}

void run_history_free(Session *session)
{
    RunHistory *const history = session->history;
    if (!history)
        return;
    /* Nothing is refused by now, and what a sync could still save is only what the run made. */
    if (history->is_real && history->recorder.call_count > 0)
        recorder_sync(&history->recorder);

    recorder_free(&history->recorder);
    aliases_free(&history->aliases);

    free(history);
    session->history = NULL;
}
