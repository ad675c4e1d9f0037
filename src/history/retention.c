#include "history/retention.h"

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "history/log.h"
#include "history/objects.h"
#include "history/timeline.h"

#include <stdio.h>
#include <unistd.h>

static bool take_mode(const Record *record, void *context)
{
    RunSummary *const summary = context;
    snprintf(summary->mode, sizeof summary->mode, "%s", record->mode);
    return false;
}

RunSummary history_summarize(const char *store, const char *id)
{
    RunSummary summary = {.is_being_written = log_is_being_written(store, id)};
    Error ignored;
    summary.is_unreadable = log_read(store, id, take_mode, &summary, &ignored) < 0;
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

static bool mark_objects(const Record *record, void *marks)
{
    if (record->state.is_saved) {
        map_put(marks, (Key){&record->state.content, sizeof(Digest)}, NULL);
        map_put(marks, (Key){&record->state.attributes, sizeof(Digest)}, NULL);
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

static bool is_garbage(const char *name, const Map *marks)
{
    Digest digest;
    return digest_parse(name, &digest) ? !map_contains(marks, (Key){&digest, sizeof digest})
                                       : after_prefix(name, DRAFT_PREFIX) != NULL;
}

static int remove_unmarked(int objects, const Map *marks, Sweep *sweep)
{
    AUTO_LIST StringList names = {0};
    const int result = list_directory_at(objects, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        struct stat info;
        if (!is_garbage(names.items[i], marks))
            continue;
        if (fstatat(objects, names.items[i], &info, AT_SYMLINK_NOFOLLOW) < 0 ||
            unlinkat(objects, names.items[i], 0) < 0)
            return or_errno(-1);
        sweep->object_count++;
        sweep->bytes += (uint64_t)info.st_size;
    }
    return result;
}

int history_sweep(const char *store, Sweep *ret_sweep, Error *error)
{
    AUTO_CLOSE int objects = objects_open_alone(store);
    *ret_sweep = (Sweep){.was_busy = objects == -EWOULDBLOCK};
    if (objects == -EWOULDBLOCK || objects == -ENOENT)
        return 0;
    Map marks = {0};
    const bool is_marked = objects < 0 || mark_all(store, &marks, error) == 0;
    const int result =
        objects >= 0 && is_marked ? remove_unmarked(objects, &marks, ret_sweep) : objects;
    map_free(&marks, NULL);
    if (!is_marked)
        return -1;
    return result < 0 ? FAIL_ERRNO(error, STAGE_CLEAN_UP, result, "cannot sweep %s/objects", store)
                      : 0;
}
