#include "run/keeping.h"

#include "base/file.h"
#include "history/objects.h"
#include "run/commands.h"
#include "run/keeper.h"
#include "run/mode.h"

/* Nothing is lost in the arm, so it keeps only enough to show what would have happened. */
enum {
    ARM_LARGEST_FILE = 1024 * 1024,
    ARM_ROOM = 32 * 1024 * 1024,
};

static int open_history(const Session *session, Keeping *keeping)
{
    const char *const store = session->settings->store;
    Recorder *const recorder = &keeping->recorder;
    const int result = objects_open(store, &recorder->camera.objects);
    if (result < 0)
        return result;
    return log_create(store, session->id, session->settings->mode->name, &recorder->log);
}

int keeping_start(Session *session, int view, bool is_real, Error *error)
{
    const char *const store = session->settings->store;
    if (is_real && !session->id)
        return FAIL(error, STAGE_SET_UP,
                    "watch needs a store for what the run destroys, and %s cannot be written; "
                    "choose another with --store",
                    store);
    Keeping *const keeping = session->keeping = NEW(Keeping);
    keeping->is_real = is_real;
    keeping->aliases.takes_loans = true;
    keeping->recorder = (Recorder){
        .view = or_errno(fcntl(view, F_DUPFD_CLOEXEC, 0)),
        .camera = {.largest_file =
                       is_real ? session->settings->largest_saved_file : ARM_LARGEST_FILE,
                   .room = is_real ? NO_SIZE_LIMIT : ARM_ROOM},
        .log = NO_LOG,
    };
    if (keeping->recorder.view < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, keeping->recorder.view,
                          "cannot hold the run's root");
    const int result = session->id ? open_history(session, keeping) : 0;
    if (result < 0 && is_real)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot begin a history in the store %s",
                          store);
    if (result < 0) {
        objects_close(&keeping->recorder.camera.objects);
        log_close(&keeping->recorder.log);
    }
    return 0;
}

static void log_command(Session *session, const Subject *subject)
{
    Keeping *const keeping = session->keeping;
    const CommandId command = command_of(subject);
    if (map_contains(&keeping->logged_commands, NUMBER_KEY(command)))
        return;
    map_put(&keeping->logged_commands, NUMBER_KEY(command), NULL);
    AUTO_LIST StringList argv = {0};
    journal_redact_arguments(session->journal, argv_of(subject), &argv);
    log_add(&keeping->recorder.log,
            &(Record){.kind = RECORD_COMMAND, .number = command, .argv = &argv});
}

static void add_gap(Session *session, CommandId command, const KeptCall *kept)
{
    const char *const reason =
        kept->failure == -EFBIG ? "it is larger than --max-file-size" : strerror(-kept->failure);
    AUTO_FREE char *detail = format_text(
        session->keeping->is_real ? "%s could not be saved, so the call was refused: %s"
                                  : "%s could not be looked at, so changes may be missing: %s",
        kept->unsaved, reason);
    journal_add_gap(session->journal, GAP_UNSAVED, detail, command);
}

bool keeping_before(Session *session, const Subject *subject, const Call *call,
                    Judgement *judgement)
{
    Keeping *const keeping = session->keeping;
    const char *const name = judgement->test.name;
    AUTO_FREE char *test = name ? journal_redact_text(session->journal, name) : NULL;
    KeptCall *const kept = judgement->kept = NEW(KeptCall);
    kept->call.record = (Record){.kind = RECORD_CALL,
                                 .command = command_of(subject),
                                 .syscall = call->syscall->name,
                                 .test = test};
    keep_effects(session, subject, call, judgement, kept);
    if (kept->call.track_count > 0)
        log_command(session, subject);
    if (keeping->is_real && !kept->unsaved && kept->call.track_count > 0) {
        kept->failure = log_flush(&keeping->recorder.log);
        kept->unsaved = kept->failure < 0 ? copy_text(call->effects[0].target) : NULL;
    }
    if (!kept->unsaved)
        return true;
    /* Nothing is missed of a call that could not have succeeded. */
    if (call_forecast(call) == 0)
        add_gap(session, command_of(subject), kept);
    if (keeping->is_real)
        keeping_after(session, call, judgement, false);
    return !keeping->is_real;
}

void keeping_after(Session *session, const Call *call, Judgement *judgement, bool succeeded)
{
    KeptCall *const kept = judgement->kept;
    if (!kept)
        return;
    const Effect *const effects = call->effects;
    if (succeeded && kept->call.track_count > 0 && effects[0].op == OP_LINK_FROM &&
        effects[1].place.path)
        aliases_note(&session->keeping->aliases, effects[1].place.path, &effects[0].place.info);
    recorder_end_call(&session->keeping->recorder, &kept->call, succeeded);
    free(kept->unsaved);
    free(kept);
    judgement->kept = NULL;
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

void keeping_finish(Session *session)
{
    Keeping *const keeping = session->keeping;
    const int result =
        keeping ? recorder_finish(&keeping->recorder, add_change, session->journal) : 0;
    /* The old states are safe, and the inventory may yet have room elsewhere. */
    if (result < 0) {
        AUTO_FREE char *note =
            format_text("the end of the run's history could not be stored: %s", strerror(-result));
        journal_add_note(session->journal, note, NO_COMMAND);
    }
}

void keeping_free(Session *session)
{
    Keeping *const keeping = session->keeping;
    if (!keeping)
        return;
    close_descriptor(&keeping->recorder.view);
    recorder_free(&keeping->recorder);
    aliases_free(&keeping->aliases);
    map_free(&keeping->logged_commands, NULL);
    free(keeping);
    session->keeping = NULL;
}
