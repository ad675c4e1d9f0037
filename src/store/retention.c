#include "store/retention.h"

#include "base/text.h"
#include "store/log.h"
#include "store/objects.h"
#include "store/timeline.h"

#include <errno.h>
#include <stdio.h>

LogSummary history_summarize(const char *store, const char *id)
{
    LogSummary summary = {.is_being_written = log_is_being_written(store, id)};
    AUTO_FREE char *path = log_path(store, id);
    AUTO_LOG_READER LogReader reader;
    Error ignored;
    summary.is_unreadable = log_reader_open(&reader, path, path, &ignored) < 0;
    snprintf(summary.mode, sizeof summary.mode, "%s", reader.mode);
    summary.has_ended = log_has_ended(store, id);
    return summary;
}

bool history_holds_lost_data(const char *store, const char *id)
{
    if (same_text(history_summarize(store, id).mode, "arm"))
        return false;
    AUTO_HISTORY History history = {0};
    Error ignored;
    if (history_load(store, id, NULL, &history, &ignored) < 0)
        return true;
    for (size_t i = 0; i < history.count; i++) {
        const Timeline *const timeline = history.timelines[i];
        if (state_exists(&timeline->versions[0].state) && timeline_may_differ(timeline))
            return true;
    }
    return false;
}

static bool mark_objects(const Event *event, void *marks)
{
    if (event->state.is_saved) {
        map_put(marks, (Key){&event->state.content, sizeof(Digest)}, NULL);
        map_put(marks, (Key){&event->state.attributes, sizeof(Digest)}, NULL);
    }
    return true;
}

static int mark_all(const char *store, Map *marks, Error *error)
{
    AUTO_LIST StringList ids = {0};
    int result = list_runs(store, &ids, error);
    for (size_t i = 0; i < ids.count && result == 0; i++)
        result = log_read(store, ids.items[i], mark_objects, marks, error);
    return result;
}

int history_sweep(const char *store, Sweep *ret_sweep, Error *error)
{
    AUTO_OBJECTS Objects *objects = NULL;
    int result = objects_open_alone(store, &objects);
    *ret_sweep = (Sweep){.was_busy = result == -EWOULDBLOCK};
    if (result == -EWOULDBLOCK || result == -ENOENT)
        return 0;
    Map marks = {0};
    const bool is_marked = result < 0 || mark_all(store, &marks, error) == 0;
    if (result == 0 && is_marked)
        result = objects_sweep(objects, &marks, &ret_sweep->dropped);
    map_free(&marks, NULL);
    if (!is_marked)
        return -1;
    return result < 0 ? FAIL_ERRNO(error, STAGE_CLEAN_UP, result, "cannot sweep %s/objects", store)
                      : 0;
}
