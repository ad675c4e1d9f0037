#include "store/plan.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/tally.h"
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

/* What a restore that was killed leaves: a directory that is still private, or half a file. */
static bool is_half_restored(const Planner *planner, const State *present, const State *wanted)
{
    const bool follows_restore = planner->request->follows_restore;
    if (S_ISDIR(present->mode) && S_ISDIR(wanted->mode))
        return (present->mode & ACCESSPERMS) == S_IRWXU ||
               (follows_restore && (present->mode | S_IRWXU) == (wanted->mode | S_IRWXU));
    return follows_restore && S_ISREG(present->mode) && S_ISREG(wanted->mode) &&
           same_identity(present, wanted) &&
           objects_starts_with(planner->plan->saver.objects, &wanted->content,
                               (size_t)present->size, &present->content);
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
        .is_later_work = state_exists(&present) && !is_a_version(timeline, &present) &&
                         !is_half_restored(planner, &present, wanted),
    };
    APPEND(plan->items, plan->count, item);
    map_put(&plan->by_path, text_key(path), item);
    return 0;
}

static bool is_asked_for(const Request *request, const Timeline *timeline)
{
    return request->paths ? path_is_below_any(timeline->path, request->paths)
                          : timeline->is_protected;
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

static void free_item(PlanItem *item)
{
    state_free(&item->present);
    free(item->path);
    free(item);
}

static void drop_items(Plan *plan, bool (*is_dropped)(Plan *plan, const PlanItem *item))
{
    size_t kept = 0;
    for (size_t i = 0; i < plan->count; i++) {
        PlanItem *const item = plan->items[i];
        if (!is_dropped(plan, item)) {
            plan->items[kept++] = item;
            continue;
        }
        map_remove(&plan->by_path, text_key(item->path));
        free_item(item);
    }
    plan->count = kept;
}

static bool lacks_its_copy(Plan *plan, const PlanItem *item)
{
    const int result =
        state_exists(item->wanted) ? objects_check_state(plan->saver.objects, item->wanted) : 0;
    if (result < 0)
        list_add_owned(&plan->faults,
                       format_text("%s %s %s",
                                   result == -ENODATA ? "that version of" : "the saved copy of",
                                   item->path, objects_fault(result)));
    return result < 0;
}

static bool is_removal(Plan *plan, const PlanItem *item)
{
    (void)plan;
    return !state_exists(item->wanted);
}

static int complete_item(const Planner *planner, const PlanItem *item)
{
    const State *const wanted = item->wanted;
    if (S_ISDIR(item->present.mode) && !S_ISDIR(wanted->mode) && add_contents(planner, item) < 0)
        return -1;
    return state_exists(wanted) ? add_parent(planner, item) : 0;
}

/* A file's first state is certain even in a damaged log, if it stands before the damage. */
static bool may_lack_something(const Request *request)
{
    for (size_t i = 0; request->history->damage && request->paths && i < request->paths->count;
         i++) {
        const Timeline *const timeline = history_find(request->history, request->paths->items[i]);
        if (!timeline || timeline->follows_damage || request->version > 0 ||
            S_ISDIR(timeline->versions[0].state.mode))
            return true;
    }
    return request->history->damage && !request->paths;
}

static bool was_changed_in_place(const Timeline *timeline)
{
    const State *const first = &timeline->versions[0].state;
    for (size_t i = 1; i < timeline->count; i++) {
        const State *const state = &timeline->versions[i].state;
        if (state_exists(state) && same_identity(state, first) &&
            state_compare(first, state) != CHANGE_NONE)
            return true;
    }
    return false;
}

static Key identity_of_first(const Timeline *timeline)
{
    return (Key){&timeline->versions[0].state.identity, sizeof(InodeIdentity)};
}

/* A name that the run never found is mended only through one that still leads to the same file. */
static void check_unfound_names(const History *history, Plan *plan)
{
    Tally names = {0};
    Tally mended = {0};
    for (size_t i = 0; i < history->count; i++) {
        const Timeline *const timeline = history->timelines[i];
        const State *const first = &timeline->versions[0].state;
        const PlanItem *const item = map_get(&plan->by_path, text_key(timeline->path));
        if (!S_ISREG(first->mode) || first->link_count < 2)
            continue;
        tally_add(&names, identity_of_first(timeline));
        if (!item || (state_exists(&item->present) && same_identity(&item->present, first)))
            tally_add(&mended, identity_of_first(timeline));
    }
    for (size_t i = 0; names.count > 0 && i < history->count; i++) {
        const Timeline *const timeline = history->timelines[i];
        const size_t index = tally_find(&names, identity_of_first(timeline));
        if (index != NOT_TALLIED &&
            tally_count_at(&names, index) < timeline->versions[0].state.link_count &&
            was_changed_in_place(timeline) && tally_add(&mended, identity_of_first(timeline)))
            list_add_owned(
                &plan->faults,
                format_text("%s had a hard link that was not found, and that may still be changed",
                            timeline->path));
    }
    tally_free(&names);
    tally_free(&mended);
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
    drop_items(ret_plan, lacks_its_copy);
    if (may_lack_something(request))
        list_add_owned(&ret_plan->faults,
                       format_text("%s, so something may be missing", request->history->damage));
    /* What the run made may be a file that it only moved, and now the one good copy of it. */
    if (ret_plan->faults.count > 0)
        drop_items(ret_plan, is_removal);
    if (!request->paths)
        check_unfound_names(request->history, ret_plan);
    for (size_t i = 0; i < ret_plan->count; i++)
        if (complete_item(&planner, ret_plan->items[i]) < 0)
            return -1;
    if (ret_plan->count > 0)
        qsort(ret_plan->items, ret_plan->count, sizeof(PlanItem *), compare_paths);
    return 0;
}

const PlanItem *plan_first_loss(const Plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        const PlanItem *const item = plan->items[i];
        const State *const present = &item->present;
        const bool holds_bytes = S_ISREG(present->mode) && present->size > 0;
        if (holds_bytes ? !digest_is_set(&present->content) ||
                              objects_check(plan->saver.objects, &present->content) < 0
                        : item->is_later_work)
            return item;
    }
    return NULL;
}

void plan_free(Plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        free_item(plan->items[i]);
    list_free(&plan->faults);
    free(plan->items);
    map_free(&plan->by_path, NULL);
    saver_free(&plan->saver);
}
