#include "store/plan.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/pathname.h"
#include "fs/reach.h"

#include <unistd.h>

static const State nothing;

typedef struct {
    const Request *request;
    Plan *plan;
    Error *error;
} Planner;

static bool is_a_version(const Timeline *timeline, const State *state)
{
    for (size_t i = 0; timeline && i < timeline->count; i++)
        if (!timeline->versions[i].is_unknown &&
            state_compare(&timeline->versions[i].state, state) == CHANGE_NONE)
            return true;
    return false;
}

/* Adds none if the path is as wanted already. `timeline`, if any, has what the run left there. */
static int add_item(const Planner *planner, const char *path, const State *wanted,
                    const Timeline *timeline)
{
    Plan *const plan = planner->plan;
    AUTO_STATE State present = {0};
    const int result = capture_path(&plan->saver, plan->view, path, SAVE_NOTHING, &present);
    if (result < 0)
        return FAIL_ERRNO(planner->error, STAGE_RECORD, result, "cannot look at %s", path);
    if (state_compare(&present, wanted) == CHANGE_NONE ||
        map_contains(&plan->by_path, text_key(path)))
        return 0;
    PlanItem *const item = NEW(PlanItem);
    *item = (PlanItem){
        .path = copy_text(path),
        .wanted = wanted,
        .present = state_copy(&present),
        .is_later_work = state_exists(&present) && !is_a_version(timeline, &present),
    };
    APPEND(plan->items, plan->count, item);
    map_put(&plan->by_path, text_key(path), item);
    return 0;
}

static bool is_asked_for(const Request *request, const Timeline *timeline)
{
    for (size_t i = 0; request->paths && i < request->paths->count; i++)
        if (path_below(timeline->path, request->paths->items[i]))
            return true;
    return !request->paths && timeline->is_protected;
}

static int add_timeline(const Planner *planner, const Timeline *timeline)
{
    const Request *const request = planner->request;
    const State *const wanted = &timeline->versions[request->version].state;
    if (!request->destination)
        return request->version > 0 || timeline_may_differ(timeline)
                   ? add_item(planner, timeline->path, wanted, timeline)
                   : 0;
    const char *const rest = path_below(timeline->path, request->paths->items[0]);
    AUTO_FREE char *path =
        *rest ? path_join(request->destination, rest) : copy_text(request->destination);
    return state_exists(wanted) ? add_item(planner, path, wanted, NULL) : 0;
}

/* The parent's own parent has its turn when the new item does. */
static int add_parent(const Planner *planner, const PlanItem *item)
{
    Plan *const plan = planner->plan;
    AUTO_FREE char *parent = path_parent(item->path);
    struct stat info;
    if (map_contains(&plan->by_path, text_key(parent)))
        return 0;
    const bool exists = reach_stat(plan->view, parent, &info);
    if (exists && S_ISDIR(info.st_mode))
        return 0;
    const Timeline *const timeline =
        planner->request->destination ? NULL : history_find(planner->request->history, parent);
    for (size_t i = 0; timeline && i < timeline->count; i++)
        if (S_ISDIR(timeline->versions[i].state.mode))
            return add_item(planner, parent, &timeline->versions[i].state, timeline);
    if (exists)
        return FAIL(planner->error, STAGE_USAGE,
                    "cannot restore %s, because %s is now a %s; move that away, or use --to",
                    item->path, parent, file_type_names[file_type_of(info.st_mode)]);
    return add_item(planner, parent, &plan->plain_directory, NULL);
}

static bool is_newer_than_run(const Planner *planner, const char *path)
{
    const Nanoseconds ended = planner->request->history->ended;
    struct stat info;
    return planner->request->destination || !reach_stat(planner->plan->view, path, &info) ||
           info.st_ctim.tv_sec > ended / SECOND ||
           (info.st_ctim.tv_sec == ended / SECOND && info.st_ctim.tv_nsec > ended % SECOND);
}

/* A directory that has to go can hold more than the history knows of: caches, and later work. */
static int add_contents(const Planner *planner, const PlanItem *item)
{
    Plan *const plan = planner->plan;
    AUTO_CLOSE int directory = reach_path(plan->view, item->path);
    AUTO_LIST StringList names = {0};
    const int result = directory < 0 ? directory : reach_list(directory, &names);
    if (result < 0)
        return FAIL_ERRNO(planner->error, STAGE_RECORD, result, "cannot list %s", item->path);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(item->path, names.items[i]);
        const size_t next = plan->count;
        if (map_contains(&plan->by_path, text_key(path)))
            continue;
        const bool is_newer = is_newer_than_run(planner, path);
        if (add_item(planner, path, &nothing, NULL) < 0)
            return -1;
        if (next < plan->count)
            plan->items[next]->is_later_work = is_newer;
    }
    return 0;
}

static int check_object(const Planner *planner, const PlanItem *item, const Digest *digest)
{
    if (!digest_is_set(digest))
        return 0;
    const int result = objects_check(planner->plan->saver.objects, digest);
    if (result == 0)
        return 0;
    return FAIL(planner->error, STAGE_RECORD, "the saved copy of %s %s%s; nothing was changed",
                item->path, result == -EBADMSG ? "is damaged" : "cannot be read: ",
                result == -EBADMSG ? "" : strerror(-result));
}

static int complete_item(const Planner *planner, const PlanItem *item)
{
    const State *const wanted = item->wanted;
    if (S_ISDIR(item->present.mode) && !S_ISDIR(wanted->mode) && add_contents(planner, item) < 0)
        return -1;
    if (!state_exists(wanted))
        return 0;
    if (!wanted->is_saved)
        return FAIL(planner->error, STAGE_RECORD,
                    "that version of %s was not saved; nothing was changed", item->path);
    if (check_object(planner, item, &wanted->content) < 0 ||
        check_object(planner, item, &wanted->attributes) < 0)
        return -1;
    return add_parent(planner, item);
}

static State plain_directory(void)
{
    return (State){.mode = S_IFDIR | less_umask(ACCESSPERMS),
                   .owner = geteuid(),
                   .group = getegid(),
                   .modified.tv_nsec = UTIME_OMIT,
                   .accessed.tv_nsec = UTIME_OMIT,
                   .is_saved = true};
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp((*(PlanItem *const *)left)->path, (*(PlanItem *const *)right)->path);
}

int plan_make(const char *store, const Request *request, Plan *ret_plan, Error *error)
{
    *ret_plan = (Plan){.view = host_view(),
                       .makes_copies = request->destination != NULL,
                       .plain_directory = plain_directory()};
    const int opened = objects_open(store, &ret_plan->saver.objects);
    if (opened < 0)
        return FAIL_ERRNO(error, STAGE_RECORD, opened, "cannot open %s/objects", store);
    const Planner planner = {request, ret_plan, error};
    for (size_t i = 0; i < request->history->count; i++) {
        const Timeline *const timeline = request->history->timelines[i];
        if (is_asked_for(request, timeline) && add_timeline(&planner, timeline) < 0)
            return -1;
    }
    for (size_t i = 0; i < ret_plan->count; i++)
        if (complete_item(&planner, ret_plan->items[i]) < 0)
            return -1;
    if (ret_plan->count > 0)
        qsort(ret_plan->items, ret_plan->count, sizeof(PlanItem *), compare_paths);
    return 0;
}

void plan_free(Plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        state_free(&plan->items[i]->present);
        free(plan->items[i]->path);
        free(plan->items[i]);
    }
    free(plan->items);
    map_free(&plan->by_path, NULL);
    saver_free(&plan->saver);
}
