#include "store/restore.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/aliases.h"
#include "fs/reach.h"
#include "store/recorder.h"

typedef struct {
    const Plan *plan;
    const RestoreObserver *observer;
    Recorder recorder;
    FileRestorer files;
    Map returned; /* from the identity that a file had to the first PlanItem that brought it back */
    Map name_counts; /* from the same to how many items want it, if it had several names */
    Aliases aliases;
    MissingTraits missing; /* of the item at hand */
} Restorer;

static Op op_of(const PlanItem *item)
{
    if (!state_exists(item->wanted))
        return OP_DELETE;
    return state_exists(&item->present) ? OP_WRITE : OP_CREATE;
}

static int save_present(Restorer *restorer, const StringList *argv, Error *error)
{
    Recorder *const recorder = &restorer->recorder;
    RecordedCall call = {.event = {.kind = EVENT_CALL, .command = 1, .syscall = "restore"}};
    log_add(recorder->log, &(Event){.kind = EVENT_COMMAND, .number = 1, .argv = argv});
    const char *path = NULL;
    int result = 0;
    for (size_t i = 0; i < restorer->plan->count && result == 0; i++) {
        const PlanItem *const item = restorer->plan->items[i];
        path = item->path;
        const PathStep step = {
            .path = path, .op = op_of(item), .is_protected = true, .saving = SAVE_OR_FAIL};
        AUTO_CLOSE int file = reach_path(recorder->view, path);
        result = recorder_add_step(recorder, &call, &step, file);
    }
    if (result == 0)
        result = log_flush(recorder->log);
    if (result == 0)
        result = recorder_sync(recorder);
    recorder_end_call(recorder, &call, result == 0);
    return result < 0
               ? FAIL_ERRNO(error, STAGE_RECORD, result, "what is now at %s cannot be saved", path)
               : 0;
}

/* A rename from the path of `plan->items[first]` to that of `home`. */
typedef struct {
    const Plan *plan;
    size_t first;
    const PlanItem *home;
} Move;

/* In order of path, all that is below an item is among those that begin with its path. */
static bool is_in_range(const Move *move, size_t index)
{
    PlanItem *const *const items = move->plan->items;
    return index < move->plan->count && after_prefix(items[index]->path, items[move->first]->path);
}

static const char *path_within(const Move *move, const PlanItem *item)
{
    return path_below(item->path, move->plan->items[move->first]->path);
}

static PlanItem *item_at_home(const Move *move, const char *rest)
{
    AUTO_FREE char *path = *rest ? path_join(move->home->path, rest) : copy_text(move->home->path);
    return map_get(&move->plan->by_path, text_key(path));
}

/* Anything else would arrive at a path outside the plan, whose state is not saved. */
static bool is_all_expected(const Move *move)
{
    for (size_t i = move->first; is_in_range(move, i); i++) {
        const char *const rest = path_within(move, move->plan->items[i]);
        if (rest && !item_at_home(move, rest))
            return false;
    }
    return true;
}

static void hand_over_states(const Move *move)
{
    for (size_t i = move->first; is_in_range(move, i); i++) {
        PlanItem *const item = move->plan->items[i];
        const char *const rest = path_within(move, item);
        if (!rest)
            continue;
        State *const arrived = &item_at_home(move, rest)->present;
        state_free(arrived);
        *arrived = item->present;
        item->present = (State){0};
    }
}

static bool is_stray(const PlanItem *item)
{
    return state_exists(&item->present) && !state_exists(item->wanted);
}

/*
 * Renames back what the run renamed, which keeps what no copy can: above all another user's
 * ownership. Each file or tree that the plan removes goes to the vacant name where the plan wants
 * it, and the items' `present` is brought up to date. What cannot be renamed is left to be copied.
 */
static void undo_moves(Plan *plan, const FileRestorer *restorer)
{
    size_t first = 0;
    while (first < plan->count && !is_stray(plan->items[first]))
        first++;
    if (first == plan->count)
        return;
    Map homes = {0};
    for (size_t i = 0; i < plan->count; i++)
        if (state_exists(plan->items[i]->wanted) && !state_exists(&plan->items[i]->present))
            map_put(&homes, identity_key(plan->items[i]->wanted), plan->items[i]);
    for (size_t i = first; i < plan->count; i++) {
        const PlanItem *const item = plan->items[i];
        const Move move = {plan, i, map_get(&homes, identity_key(&item->present))};
        if (is_stray(item) && move.home && is_all_expected(&move) &&
            put_moved(restorer, move.home->path, item->path) == 0)
            hand_over_states(&move);
    }
    map_free(&homes, NULL);
}

static bool is_file(const State *state)
{
    return state_exists(state) && !S_ISDIR(state->mode);
}

/* Replacing a file would leave its other names damaged, and is not always ours to do. */
static bool is_mended_in_place(const Restorer *restorer, const PlanItem *item)
{
    const State *const present = &item->present;
    const State *const wanted = item->wanted;
    if (!is_file(present) || !is_file(wanted) || !same_identity(present, wanted))
        return false;
    const Change change = state_compare(present, wanted);
    if (change == CHANGE_MODIFIED && !(S_ISREG(present->mode) && S_ISREG(wanted->mode)))
        return false;
    const bool has_old_names = present->link_count > 1 && wanted->link_count > 1;
    return has_old_names || change == CHANGE_NONE ||
           (change == CHANGE_METADATA && present->link_count == 1) ||
           put_needs_same_file(&restorer->files, item->path, wanted);
}

static int clear_the_way(Restorer *restorer, const PlanItem *item)
{
    const State *const present = &item->present;
    const bool is_in_the_way = state_exists(present) && (!state_exists(item->wanted) ||
                                                         is_file(present) != is_file(item->wanted));
    return is_in_the_way ? put_nothing(&restorer->files, item->path, !is_file(present)) : 0;
}

/* Returns the path under which the wanted file has come back already, or NULL. */
static const char *returned_as(const Restorer *restorer, const PlanItem *item)
{
    const PlanItem *const twin = map_get(&restorer->returned, identity_key(item->wanted));
    return twin && state_compare(twin->wanted, item->wanted) == CHANGE_NONE ? twin->path : NULL;
}

static int note_return(Restorer *restorer, const PlanItem *item, int result)
{
    if (result == 0)
        map_put(&restorer->returned, identity_key(item->wanted), (void *)item);
    return result;
}

static int mend_in_place(Restorer *restorer, const PlanItem *item)
{
    if (!is_mended_in_place(restorer, item) || returned_as(restorer, item))
        return 0;
    int result = state_compare(&item->present, item->wanted) == CHANGE_MODIFIED
                     ? put_content(&restorer->files, item->path, item->wanted)
                     : 0;
    if (result == 0)
        result = put_metadata(&restorer->files, item->path, item->wanted, &restorer->missing);
    return note_return(restorer, item, result);
}

/* Looks for a name that the file still has, and under which it is as it was. */
static char *find_remaining_name(Restorer *restorer, const PlanItem *item)
{
    const State *const wanted = item->wanted;
    Recorder *const recorder = &restorer->recorder;
    const struct stat info = {
        .st_dev = wanted->identity.device, .st_ino = wanted->identity.inode, .st_nlink = 2};
    AUTO_LIST StringList names = {0};
    aliases_search(&restorer->aliases, recorder->view, item->path, &info);
    aliases_list(&restorer->aliases, recorder->view, item->path, &info, &names);
    AUTO_STATE State found = {0};
    if (names.count == 0 ||
        capture_path(&recorder->saver, recorder->view, names.items[0], SAVE_NOTHING, &found) < 0 ||
        !same_identity(&found, wanted) || state_compare(&found, wanted) != CHANGE_NONE)
        return NULL;
    return copy_text(names.items[0]);
}

static int count_name(Restorer *restorer, const PlanItem *item)
{
    if (!is_file(item->wanted) || item->wanted->link_count < 2)
        return 0;
    ++*(size_t *)map_get_or_add(&restorer->name_counts, identity_key(item->wanted), sizeof(size_t));
    return 0;
}

static bool may_have_remaining_name(const Restorer *restorer, const PlanItem *item)
{
    const size_t *const count = map_get(&restorer->name_counts, identity_key(item->wanted));
    return count && *count < item->wanted->link_count && !restorer->plan->makes_copies;
}

static int bring_back(Restorer *restorer, const PlanItem *item)
{
    const FileRestorer *const files = &restorer->files;
    if (S_ISDIR(item->wanted->mode))
        return S_ISDIR(item->present.mode) ? 0 : put_directory(files, item->path);
    if (!state_exists(item->wanted) || is_mended_in_place(restorer, item))
        return 0;
    AUTO_FREE char *twin = copy_optional(returned_as(restorer, item));
    if (!twin && may_have_remaining_name(restorer, item))
        twin = find_remaining_name(restorer, item);
    const bool is_joined = twin && put_link(files, item->path, twin) == 0;
    return note_return(restorer, item,
                       is_joined ? 0
                                 : put_file(files, item->path, item->wanted, &restorer->missing));
}

static int finish_directory(Restorer *restorer, const PlanItem *item)
{
    return S_ISDIR(item->wanted->mode)
               ? put_metadata(&restorer->files, item->path, item->wanted, &restorer->missing)
               : 0;
}

/* Tells the observer of a failure, and returns whether there was one. */
static bool report(Restorer *restorer, const PlanItem *item, int result)
{
    const RestoreObserver *const observer = restorer->observer;
    const MissingTraits missing = restorer->missing;
    restorer->missing = (MissingTraits){0};
    if (result < 0)
        observer->failed(item->path, result, observer->context);
    else if (missing.code < 0)
        observer->lacks_traits(item->path, &missing, observer->context);
    return result < 0 || missing.code < 0;
}

static void carry_out(Restorer *restorer)
{
    static const struct {
        int (*act)(Restorer *restorer, const PlanItem *item);
        bool takes_children_first;
    } passes[] = {
        {.act = count_name},
        {.act = clear_the_way, .takes_children_first = true},
        {.act = mend_in_place},
        {.act = bring_back},
        {.act = finish_directory, .takes_children_first = true},
    };
    const Plan *const plan = restorer->plan;
    AUTO_FREE bool *has_failed = allocate_zeroed(plan->count, sizeof(bool));
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        for (size_t step = 0; step < plan->count; step++) {
            const size_t i = passes[pass].takes_children_first ? plan->count - 1 - step : step;
            const PlanItem *const item = plan->items[i];
            if (!has_failed[i])
                has_failed[i] = report(restorer, item, passes[pass].act(restorer, item));
        }
    }
}

int restore_plan(Plan *plan, const char *store, const char *id, const StringList *argv,
                 const RestoreObserver *observer, Error *error)
{
    Log log = NO_LOG;
    Restorer restorer = {
        .plan = plan,
        .observer = observer,
        .recorder = {.view = plan->view,
                     .saver = {.objects = plan->saver.objects,
                               .largest_file = NO_SIZE_LIMIT,
                               .room = NO_SIZE_LIMIT},
                     .log = &log},
        .files = {plan->view, plan->saver.objects},
        .aliases = {.opens_closed_directories = true},
    };
    int result = id ? log_create(store, id, "restore", &log) : -1;
    if (result == 0)
        result = save_present(&restorer, argv, error);
    else if (id)
        result =
            FAIL_ERRNO(error, STAGE_RECORD, result, "cannot begin a log in the store %s", store);
    const bool has_undo = result == 0;
    const PlanItem *const loss = has_undo ? NULL : plan_first_loss(plan);
    if (loss) {
        AUTO_FREE char *cause = copy_text(error->message);
        error_describe(
            error, STAGE_RECORD,
            "nothing was changed, because %s would be lost: %s; move it away, or use --to",
            loss->path, cause);
    } else {
        if (!has_undo)
            observer->has_no_undo(error, observer->context);
        undo_moves(plan, &restorer.files);
        carry_out(&restorer);
        result = 0;
    }
    if (has_undo) {
        /* Without its end the log still undoes the restore, though only with --force. */
        restorer.recorder.saver.room = 0; /* what was put back came from the store */
        recorder_finish(&restorer.recorder, NULL, NULL);
        log_end(&log);
    }
    restorer.recorder.saver.objects = NULL; /* they are the plan's */
    recorder_free(&restorer.recorder);
    log_close(&log);
    aliases_free(&restorer.aliases);
    map_free(&restorer.name_counts, free);
    map_free(&restorer.returned, NULL);
    return result;
}
