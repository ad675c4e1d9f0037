#include "scratch.h"
#include "store/log_run.h"

#include "base/text.h"
#include "store/log.h"
#include "store/timeline.h"

/* What is read can be written, and then reads the same. */
static bool check_event(const Event *event, void *context)
{
    (void)context;
    if (event->kind == EVENT_KIND_COUNT)
        return true;
    AUTO_BUFFER Buffer first = {0};
    AUTO_BUFFER Buffer second = {0};
    AUTO_LIST StringList argv = {0};
    event_format(event, &first);
    AUTO_FREE char *line = copy_text(first.data);
    Event again;
    const bool is_valid = event_parse(line, &argv, &again);
    assert(is_valid);
    event_format(&again, &second);
    assert(same_text(first.data, second.data));
    return true;
}

/* What a restore relies on. */
static void check_timeline(const Timeline *timeline)
{
    assert(timeline->path[0] == '/' && !strstr(timeline->path, "/../"));
    assert(same_text(timeline->path, "/") || *path_base(timeline->path));
    assert(timeline->count > 1 && !timeline->versions[0].is_unknown);
    for (size_t i = 0; i < timeline->count; i++) {
        const State *const state = &timeline->versions[i].state;
        assert((i == 0) == !timeline->versions[i].cause);
        assert(!state->is_saved || !S_ISLNK(state->mode) || state->target);
        assert(!state->is_saved || !S_ISREG(state->mode) || digest_is_set(&state->content));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_as_scratch_file("runs/id/history", data, size);
    AUTO_HISTORY History history = {0};
    Error error = {0};
    if (log_read(scratch, "id", check_event, NULL, &error) < 0)
        assert(strstr(error.message, "runs/id/history"));
    history_load(scratch, "id", NULL, &history, &error);
    for (size_t i = 0; i < history.count; i++)
        check_timeline(history.timelines[i]);
    log_has_ended(scratch, "id");

    AUTO_CLOSE int fd = input_as_file(data, size);
    AUTO_RUN Run run = {0};
    if (log_open_run(fd, "input", &run, &error) < 0)
        return 0;
    for (Section section = 0; section < SECTION_COUNT; section++)
        for (AUTO_CURSOR Cursor cursor = {.run = &run, .section = section}; cursor_next(&cursor);)
            continue;

    /* Few inputs pass a checksum, so the records' own parser gets them directly too. */
    AUTO_FREE char *line = copy_prefix((const char *)data, strnlen((const char *)data, size));
    EffectRecord effect;
    if (event_kind_of(line) == EVENT_ESCAPE) {
        event_parse_record(line, &effect);
        record_free(&effect_schema, &effect);
    }
    return 0;
}
