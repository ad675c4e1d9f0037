#include "store/retention.h"

#include "base/text.h"
#include "store/log.h"
#include "store/objects.h"
#include "store/store.h"
#include "store/timeline.h"

#include <errno.h>
#include <stdio.h>

bool history_is_incomplete(const char *store, const char *id)
{
    const LogSummary summary = log_summarize(store, id);
    if (summary.mode[0])
        return !summary.has_ended && !is_one_of(summary.mode, "audit arm");
    AUTO_FREE char *inventory = store_inventory_path(store, id);
    AUTO_FREE char *log = log_path(store, id);
    AUTO_RUN Run run = {0};
    Error ignored;
    if (store_open_run(inventory, false, &run, &ignored) == 0)
        return same_optional(run.head.mode, "watch");
    return access(log, F_OK) == 0;
}

bool history_holds_lost_data(const char *store, const char *id)
{
    if (history_is_incomplete(store, id))
        return true;
    if (same_text(log_summarize(store, id).mode, "arm"))
        return false;
    AUTO_HISTORY History history = {0};
    Error ignored;
    if (history_load(store, id, NULL, &history, &ignored) < 0 || history.damage)
        return true;
    for (size_t i = 0; i < history.count; i++) {
        const Timeline *const timeline = history.timelines[i];
        if (state_exists(&timeline->versions[0].state) && timeline_may_differ(timeline))
            return true;
    }
    return false;
}

typedef struct {
    Map digests;
    bool has_met_damage;
} Marks;

static bool mark_objects(const Event *event, void *context)
{
    Marks *const marks = context;
    if (event->state.is_saved) {
        map_put(&marks->digests, (Key){&event->state.content, sizeof(Digest)}, NULL);
        map_put(&marks->digests, (Key){&event->state.attributes, sizeof(Digest)}, NULL);
    }
    marks->has_met_damage = event->kind == EVENT_DAMAGED;
    return !marks->has_met_damage;
}

static int mark_all(const char *store, Marks *marks, Sweep *sweep, Error *error)
{
    AUTO_LIST StringList ids = {0};
    if (list_runs(store, &ids, error) < 0)
        return -1;
    for (size_t i = 0; i < ids.count && !sweep->incomplete_run[0]; i++) {
        if (log_read(store, ids.items[i], mark_objects, marks, error) < 0 || marks->has_met_damage)
            return -1;
        if (history_is_incomplete(store, ids.items[i]))
            snprintf(sweep->incomplete_run, sizeof sweep->incomplete_run, "%s", ids.items[i]);
    }
    return 0;
}

int history_sweep(const char *store, Sweep *ret_sweep, Error *error)
{
    AUTO_OBJECTS Objects *objects = NULL;
    int result = objects_open_alone(store, &objects);
    *ret_sweep = (Sweep){.was_busy = result == -EWOULDBLOCK};
    if (result == -EWOULDBLOCK || result == -ENOENT)
        return 0;
    Marks marks = {0};
    const bool is_marked = result < 0 || mark_all(store, &marks, ret_sweep, error) == 0;
    if (result == 0 && is_marked && !ret_sweep->incomplete_run[0])
        result = objects_sweep(objects, &marks.digests, &ret_sweep->dropped);
    map_free(&marks.digests, NULL);
    if (!is_marked)
        return -1;
    return result < 0 ? FAIL_ERRNO(error, STAGE_CLEAN_UP, result, "cannot sweep %s/objects", store)
                      : 0;
}
