#include "store/timeline.h"

#include "base/pathname.h"
#include "base/text.h"
#include "store/log.h"

/*
 * A step brings the state that the one before it left behind. So while loading, a timeline's last
 * version is unknown until the next step, or the final event, fills it in.
 */
typedef struct {
    History *history;
    const StringList *scope;
    const Error *error;
    Cause call; /* the latest, which is kept only if one of its steps is */
} Loader;

static bool is_in_scope(const StringList *scope, const char *path)
{
    for (size_t i = 0; scope && i < scope->count; i++)
        if (path_below(path, scope->items[i]) || path_below(scope->items[i], path))
            return true;
    return !scope;
}

static void add_version(Timeline *timeline, Version version)
{
    /* Most timelines stay this short, and there can be very many. */
    const size_t count = timeline->count++;
    if ((count & (count - 1)) == 0)
        timeline->versions = reallocate(timeline->versions, count ? 2 * count : 2, sizeof version);
    timeline->versions[count] = version;
}

static void fill_in(Timeline *timeline, const State *state)
{
    Version *const last = &timeline->versions[timeline->count - 1];
    state_free(&last->state);
    last->state = state_copy(state);
    last->is_unknown = false;
}

static const Cause *keep_call(Loader *loader)
{
    Cause *cause = map_get(&loader->history->causes, NUMBER_KEY(loader->call.number));
    if (!cause) {
        cause = NEW(Cause);
        *cause = loader->call;
        cause->syscall = copy_optional(cause->syscall);
        cause->test = copy_optional(cause->test);
        map_put(&loader->history->causes, NUMBER_KEY(cause->number), cause);
    }
    return cause;
}

static void take_step(Loader *loader, const Event *event)
{
    Timeline *timeline = map_get(&loader->history->by_path, text_key(event->path));
    if (!timeline) {
        timeline = NEW(Timeline);
        timeline->path = copy_text(event->path);
        timeline->follows_damage = loader->history->damage != NULL;
        add_version(timeline, (Version){0});
        map_put(&loader->history->by_path, text_key(event->path), timeline);
    }
    fill_in(timeline, &event->state);
    timeline->is_protected |= event->is_protected;
    add_version(timeline, (Version){.cause = keep_call(loader),
                                    .op = event->op,
                                    .other = copy_optional(event->other),
                                    .is_unknown = true});
}

static void take_command(History *history, const Event *event)
{
    StringList *const argv = NEW(StringList);
    list_add_all(argv, event->argv);
    list_destroy(map_put(&history->commands, NUMBER_KEY(event->number), argv));
}

static bool take_event(const Event *event, void *context)
{
    Loader *const loader = context;
    History *const history = loader->history;
    if (event->kind == EVENT_HISTORY) {
        history->mode = same_text(event->mode, "audit") ? NULL : copy_text(event->mode);
    } else if (event->kind == EVENT_COMMAND) {
        take_command(history, event);
    } else if (event->kind == EVENT_CALL) {
        loader->call.number = event->number;
        loader->call.command = event->command;
        replace_text(&loader->call.syscall, copy_text(event->syscall));
        replace_text(&loader->call.test, copy_optional(event->test));
    } else if (event->kind == EVENT_STEP && is_in_scope(loader->scope, event->path)) {
        take_step(loader, event);
    } else if (event->kind == EVENT_FAILED) {
        Cause *const cause = map_get(&history->causes, NUMBER_KEY(event->number));
        if (cause)
            cause->has_failed = true;
    } else if (event->kind == EVENT_FINAL) {
        Timeline *const timeline = map_get(&history->by_path, text_key(event->path));
        if (timeline)
            fill_in(timeline, &event->state);
    } else if (event->kind == EVENT_END) {
        history->ended = event->number;
    } else if (event->kind == EVENT_DAMAGED) {
        if (!history->damage)
            history->damage = copy_text(loader->error->message);
        /* The line may have begun a call, whose steps are not those of the call before. */
        loader->call.number = -1;
        loader->call.command = 0;
        replace_text(&loader->call.syscall, copy_text("unknown"));
        replace_text(&loader->call.test, NULL);
    }
    return true;
}

static void free_version(Version *version)
{
    free(version->other);
    state_free(&version->state);
}

/* What was found after a failed call is the work of the last one that succeeded. */
static void drop_failures(Timeline *timeline)
{
    size_t kept = 1;
    for (size_t i = 1; i < timeline->count; i++) {
        Version *const version = &timeline->versions[i];
        if (!version->cause->has_failed) {
            timeline->versions[kept++] = *version;
            continue;
        }
        Version *const last = &timeline->versions[kept - 1];
        if (kept > 1) {
            state_free(&last->state);
            last->state = state_copy(&version->state);
            last->is_unknown = version->is_unknown;
        }
        free_version(version);
    }
    timeline->count = kept;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp((*(Timeline *const *)left)->path, (*(Timeline *const *)right)->path);
}

int history_load(const char *store, const char *id, const StringList *scope, History *ret_history,
                 Error *error)
{
    *ret_history = (History){0};
    Loader loader = {.history = ret_history, .scope = scope, .error = error};
    const int result = log_read(store, id, take_event, &loader, error);
    if (!ret_history->damage && ret_history->mode && log_is_cut(store, id))
        ret_history->damage = format_text("the log of run %s has lost its end", id);
    free(loader.call.syscall);
    free(loader.call.test);
    for (MapEntry *entry = map_first(&ret_history->by_path); entry; entry = map_next(entry)) {
        Timeline *const timeline = map_value(entry);
        drop_failures(timeline);
        if (timeline->count > 1)
            APPEND(ret_history->timelines, ret_history->count, timeline);
    }
    if (ret_history->count > 0)
        qsort(ret_history->timelines, ret_history->count, sizeof(Timeline *), compare_paths);
    return result;
}

const Timeline *history_find(const History *history, const char *path)
{
    const Timeline *const timeline = map_get(&history->by_path, text_key(path));
    return timeline && timeline->count > 1 ? timeline : NULL;
}

const StringList *history_argv(const History *history, const Cause *cause)
{
    return map_get(&history->commands, NUMBER_KEY(cause->command));
}

bool timeline_may_differ(const Timeline *timeline)
{
    const Version *const last = timeline_last(timeline);
    return last->is_unknown ||
           state_compare(&timeline->versions[0].state, &last->state) != CHANGE_NONE;
}

static void free_timeline(void *value)
{
    Timeline *const timeline = value;
    for (size_t i = 0; i < timeline->count; i++)
        free_version(&timeline->versions[i]);
    free(timeline->versions);
    free(timeline->path);
    free(timeline);
}

static void free_cause(void *value)
{
    Cause *const cause = value;
    free(cause->syscall);
    free(cause->test);
    free(cause);
}

void history_free(History *history)
{
    map_free(&history->by_path, free_timeline);
    map_free(&history->causes, free_cause);
    map_free(&history->commands, list_destroy);
    free(history->timelines);
    free(history->mode);
    free(history->damage);
    *history = (History){0};
}
