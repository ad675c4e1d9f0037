#include "run/coverage.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "run/process_record.h"
#include "run/replaced_files.h"

#include <sys/inotify.h>

static EffectRecord read_of(const char *target, const char *syscall)
{
    return (EffectRecord){.op = OP_READ,
                          .target = target,
                          .syscall = syscall,
                          .size = NOT_KNOWN,
                          .outcome = OUTCOME_PERFORMED,
                          .rule = "survey"};
}

/* inotify costs the run no stop, as reads otherwise would. */
void coverage_watch_replaced(Session *session)
{
    const RunSettings *const settings = session->settings;
    if (settings->replaced_count == 0 || settings->lists_project_reads)
        return;
    session->opens = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    session->watches = allocate_zeroed(settings->replaced_count, sizeof(int));
    for (size_t i = 0; i < settings->replaced_count; i++) {
        AUTO_CLOSE int held = shadow_open(session->shadow, settings->replaced[i].path, O_PATH);
        session->watches[i] =
            inotify_add_watch(session->opens, descriptor_path(held).text, IN_OPEN | IN_ONESHOT);
    }
}

void coverage_record_replaced(Session *session)
{
    const RunSettings *const settings = session->settings;
    if (!session->watches)
        return;
    Tally opened = {0};
    bool has_lost_events = false;
    for (struct inotify_event event; read(session->opens, &event, sizeof event) > 0;) {
        has_lost_events |= (event.mask & IN_Q_OVERFLOW) != 0;
        if (event.mask & IN_OPEN)
            tally_add(&opened, NUMBER_KEY(event.wd));
    }
    for (size_t i = 0; i < settings->replaced_count; i++)
        if (has_lost_events || session->watches[i] < 0 ||
            tally_find(&opened, NUMBER_KEY(session->watches[i])) != NOT_TALLIED)
            journal_add_effect(&session->journal, read_of(settings->replaced[i].path, "open"));
    tally_free(&opened);
    close_descriptor(&session->opens);
    free(session->watches);
    session->watches = NULL;
}

/* Python takes a source's compiled form after only a look at the source. */
static bool reads_file(const Effect *effect)
{
    return effect->op == OP_READ && place_is(&effect->place, S_IFREG) &&
           (!effect->only_looks || ends_with(effect->target, ".py"));
}

static void note_read(Session *session, const Call *call, const char *path)
{
    if (path_below(path, session->settings->root))
        journal_add_effect(&session->journal, read_of(path, call->syscall->name));
}

/* What is moved or linked may be read by its new name. A symbolic link may be pointed elsewhere. */
void coverage_note_reads(Session *session, const Call *call)
{
    for (size_t i = 0; i < call->effect_count; i++) {
        const Effect *const effect = &call->effects[i];
        if (!reads_file(effect) &&
            !(op_starts_pair(effect->op) && effect->place.presence == PLACE_OCCUPIED))
            continue;
        note_read(session, call, effect->target);
        for (size_t k = 0; k < effect->place.links.count; k++)
            note_read(session, call, effect->place.links.items[k]);
    }
}

void coverage_note_trip(Session *session, const Subject *subject, const Call *call)
{
    AUTO_FREE char *target = format_text(TRIP_TARGET "%s", call->marker);
    EffectRecord record = read_of(target, call->syscall->name);
    LazyStack stack = {0};
    record.command = command_of(subject);
    namer_identify(&session->naming, namer_of(subject), call, &stack, &record.test, NULL);
    journal_add_effect(&session->journal, record);
    test_name_free(&record.test);
    stack_free(&stack.stack);
}
