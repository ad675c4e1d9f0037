#include "store/restore.h"
#include "analysis/run_directories.h"
#include "base/pathname.h"
#include "base/printable.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/stored_run.h"
#include "report/report.h"
#include "store/log.h"
#include "store/retention.h"
#include "store/store.h"

#include <stdio.h>

enum {
    MOST_LISTED = 20
};

/* The run that the copies come from. Start from a zeroed one, and free it whatever the result. */
typedef struct {
    char *id;
    History history;
    StringList paths; /* the operands, as that run called them */
} RestoreSource;

static void warn(const char *start, const char *text)
{
    AUTO_FREE char *printable = printable_copy(text);
    fprintf(stderr, "unscathed: %s%s\n", start, printable);
}

static void restore_source_free(RestoreSource *source)
{
    replace_text(&source->id, NULL);
    history_free(&source->history);
    list_free(&source->paths);
}

/* Its `paths` lack the operands that the run did not touch, and `ret_untouched` is one of them. */
static int load_source(const Context *context, const char *id, const StringList *operands,
                       RestoreSource *source, const char **ret_untouched, Error *error)
{
    AUTO_LIST StringList scope = {0};
    restore_source_free(source);
    source->id = copy_text(id);
    for (size_t i = 0; i < operands->count; i++)
        list_path_meanings(context, operands->items[i], &scope);
    const StringList *const loaded = operands->count > 0 ? &scope : NULL;
    if (history_load(context->store, id, loaded, &source->history, error) < 0)
        return -1;
    *ret_untouched = NULL;
    for (size_t i = 0; i < operands->count; i++) {
        AUTO_LIST StringList meanings = {0};
        list_path_meanings(context, operands->items[i], &meanings);
        const char *const path = first_touched_meaning(&source->history, &meanings);
        if (path)
            list_add(&source->paths, path);
        else
            *ret_untouched = operands->items[i];
    }
    return 0;
}

static bool has_changed_a_path(const RestoreSource *source)
{
    for (size_t i = 0; i < source->history.count; i++)
        for (size_t j = 0; j < source->paths.count; j++)
            if (path_below(source->history.timelines[i]->path, source->paths.items[j]) &&
                timeline_may_differ(source->history.timelines[i]))
                return true;
    return false;
}

static int refuse_to_guess(const StringList *ids, const char *path, Error *error)
{
    AUTO_BUFFER Buffer list = {0};
    for (size_t i = 0; i < ids->count && i < MOST_LISTED; i++)
        buffer_printf(&list, "%s%s", i > 0 ? ", " : "", ids->items[i]);
    return FAIL(error, STAGE_USAGE,
                "%zu runs changed %s, and a later one may have begun with the damage; choose one "
                "with --from. Oldest first: %s%s",
                ids->count, path, buffer_text(&list), ids->count > MOST_LISTED ? ", ..." : "");
}

/* One that cannot be read may be the one that is wanted, and loading it says why. */
static bool may_be_watch(const char *store, const char *id)
{
    const LogSummary summary = log_summarize(store, id);
    return summary.mode[0] ? same_text(summary.mode, "watch")
                           : summary.is_unreadable || history_is_incomplete(store, id);
}

/* Takes the one run that changed the paths, or else the newest that touched them. */
static int choose_run(const Context *context, const StringList *operands, char **ret_id,
                      Error *error)
{
    AUTO_LIST StringList ids = {0};
    AUTO_LIST StringList changers = {0};
    RestoreSource source = {0};
    const char *newest = NULL;
    int result = list_runs(context->store, &ids, error);
    for (size_t i = 0; i < ids.count && result == 0; i++) {
        const char *untouched;
        if (!may_be_watch(context->store, ids.items[i]))
            continue;
        Error fault;
        if (operands->count > 0 &&
            load_source(context, ids.items[i], operands, &source, &untouched, &fault) < 0)
            warn("skipped: ", fault.message);
        else if (operands->count > 0 && source.paths.count == 0 &&
                 (source.history.damage || !source.history.mode))
            warn("skipped, as its log is damaged: run ", ids.items[i]);
        if (operands->count == 0 || source.paths.count > 0)
            newest = ids.items[i];
        if (has_changed_a_path(&source))
            list_add(&changers, ids.items[i]);
    }
    restore_source_free(&source);
    if (result < 0)
        return -1;
    if (changers.count > 1)
        return refuse_to_guess(&changers, operands->count > 1 ? "these paths" : operands->items[0],
                               error);
    if (!newest && operands->count > 0)
        return FAIL(error, STAGE_USAGE, "no watch run in the store %s touched %s", context->store,
                    operands->items[0]);
    if (!newest)
        return FAIL(error, STAGE_USAGE,
                    "the store %s holds no watch run, and only those destroy anything",
                    context->store);
    *ret_id = copy_text(changers.count > 0 ? changers.items[0] : newest);
    return 0;
}

/* With no operands, it is for --all. */
static int restore_source_find(const Context *context, const StringList *operands,
                               RestoreSource *source, Error *error)
{
    const Choice *const from = choices_last(&context->choices, OPTION_FROM);
    AUTO_FREE char *id = NULL;
    const char *untouched = NULL;
    if ((from ? find_named_run(context, from, &id, error)
              : choose_run(context, operands, &id, error)) < 0)
        return -1;
    if (!id)
        return FAIL(error, STAGE_USAGE,
                    "the run of that inventory is not in the store %s; name its store with --store",
                    context->store);
    if (load_source(context, id, operands, source, &untouched, error) < 0)
        return -1;
    if (!source->history.mode && history_is_incomplete(context->store, id))
        return FAIL(error, STAGE_RECORD,
                    "the log of run %s is empty or missing, so nothing says what it saved; choose "
                    "another run with --from",
                    id);
    if (untouched && source->history.damage)
        return FAIL(error, STAGE_RECORD, "%s, and the rest of it does not tell of %s",
                    source->history.damage, untouched);
    if (!source->history.mode)
        return FAIL(error, STAGE_USAGE, "run %s saved no files: an audit destroys none", id);
    if (untouched)
        return FAIL(error, STAGE_USAGE, "run %s did not touch %s", id, untouched);
    if (log_is_being_written(context->store, id))
        return FAIL(error, STAGE_USAGE, "run %s is still going; wait for it, or end it", id);
    return 0;
}

typedef struct {
    const Context *context;
    const RestoreSource *source;
    Plan *plan;
    size_t failure_count;
    char *undo_id; /* the run that this restore is, or NULL if it cannot be recorded */
} Job;

static bool has(const Context *context, OptionId option)
{
    return choices_last(&context->choices, option) != NULL;
}

static const char *verb_of(const PlanItem *item, bool is_done)
{
    if (!state_exists(item->wanted))
        return is_done ? "removed" : "would remove";
    return is_done ? "restored" : "would restore";
}

static void list_items(const Job *job, bool is_done)
{
    const Plan *const plan = job->plan;
    const size_t shown = is_done && plan->count > MOST_LISTED ? MOST_LISTED : plan->count;
    for (size_t i = 0; i < shown; i++) {
        const PlanItem *const item = plan->items[i];
        AUTO_BUFFER Buffer path = {0};
        append_target(&path, &(RunDirectories){.home = job->context->home}, item->path);
        printf("  %-13s %s%s\n", verb_of(item, is_done), buffer_text(&path),
               item->is_later_work ? "   (over later work)" : "");
    }
    if (shown < plan->count)
        printf("  and %zu more\n", plan->count - shown);
}

static int check_later_work(const Job *job, Error *error)
{
    const Plan *const plan = job->plan;
    const PlanItem *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->items[i]->is_later_work && count++ == 0)
            first = plan->items[i];
    if (!first || has(job->context, OPTION_FORCE))
        return 0;
    const char *reason = "has changed since the run";
    if (plan->makes_copies)
        reason = "is there already";
    else if (job->source->history.ended == 0)
        reason = "may hold later work: the run was cut off before it noted what it left";
    AUTO_FREE char *more = format_text(" (%zu more likewise; --dry-run lists them)", count - 1);
    return FAIL(error, STAGE_USAGE,
                "%s %s%s. Nothing was changed; --force saves what is there, and overwrites it",
                first->path, reason, count > 1 ? more : "");
}

static void on_failed(const char *path, int code, void *context)
{
    Job *const job = context;
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &(RunDirectories){.home = job->context->home}, path);
    if (job->failure_count++ < MOST_LISTED)
        fprintf(stderr, "unscathed: cannot put back %s: %s\n", buffer_text(&text), strerror(-code));
}

static void append_lacks(Buffer *out, const MissingTraits *missing)
{
    static const char *const names[TRAIT_COUNT] = {
        [TRAIT_OWNER] = "owner",
        [TRAIT_GROUP] = "group",
        [TRAIT_MODE] = "mode",
        [TRAIT_ATTRIBUTES] = "extended attributes",
        [TRAIT_TIME] = "modification time",
    };
    const char *separator = "";
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++) {
        if (missing->lacks[trait]) {
            buffer_printf(out, "%s%s", separator, names[trait]);
            separator = " and ";
        }
    }
}

static void on_lacks_traits(const char *path, const MissingTraits *missing, void *context)
{
    Job *const job = context;
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &(RunDirectories){.home = job->context->home}, path);
    buffer_append_text(&text, " is back, but its ");
    append_lacks(&text, missing);
    if (job->failure_count++ < MOST_LISTED)
        fprintf(stderr, "unscathed: %s cannot be set: %s\n", buffer_text(&text),
                strerror(-missing->code));
}

static void drop_undo(Job *job)
{
    if (job->undo_id)
        store_abandon_run(job->context->store, job->undo_id);
    replace_text(&job->undo_id, NULL);
}

static void on_no_undo(const Error *cause, void *job)
{
    drop_undo(job);
    warn("there is no undo for this restore, which overwrites only what the store has: ",
         cause->message);
}

static int carry_out(Job *job, Error *error)
{
    const char *const store = job->context->store;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (store_prepare(store, error) == 0)
        store_begin_run(store, now, &job->undo_id, error);
    AUTO_LIST StringList argv = {0};
    list_add_split(&argv, "unscathed restore --from", " ");
    list_add(&argv, job->source->id);
    const RestoreObserver observer = {on_failed, on_lacks_traits, on_no_undo, job};
    AUTO_FREE char *id = copy_optional(job->undo_id);
    if (restore_plan(job->plan, store, id, &argv, &observer, error) < 0) {
        drop_undo(job);
        return -1;
    }
    AUTO_FREE char *undo =
        job->undo_id ? history_command("restore --all", context_named_store(job->context), id)
                     : NULL;
    replace_text(&job->undo_id, NULL);
    if (job->failure_count > 0)
        return FAIL(error, STAGE_RECORD, "%zu of %zu paths could not be put back as they were%s%s",
                    job->failure_count, job->plan->count, undo ? "; to undo the rest: " : "",
                    undo ? undo : "");
    list_items(job, true);
    printf("unscathed: %zu path%s put back from run %s\n", job->plan->count,
           plural(job->plan->count), job->source->id);
    if (undo)
        printf("unscathed: to undo: %s\n", undo);
    return 0;
}

static int act(Job *job, Error *error)
{
    const bool is_dry = has(job->context, OPTION_DRY_RUN);
    const StringList *const faults = &job->plan->faults;
    if (job->plan->count + faults->count == 0)
        printf("unscathed: nothing to restore from run %s: all is as it was\n", job->source->id);
    if (is_dry)
        list_items(job, false);
    for (size_t i = 1; i < faults->count && (is_dry || i <= MOST_LISTED); i++)
        warn("", faults->items[i]);
    if (check_later_work(job, error) < 0 ||
        (!is_dry && job->plan->count > 0 && carry_out(job, error) < 0))
        return -1;
    if (faults->count == 0)
        return 0;
    return FAIL(
        error, STAGE_RECORD, "%s; %s", faults->items[0],
        job->plan->count == 0
            ? "nothing was changed"
            : "only what is intact is put back, and 'unscathed doctor --store' lists what is not");
}

static bool follows_restore(const char *store, const char *id)
{
    AUTO_LIST StringList ids = {0};
    Error ignored;
    list_runs(store, &ids, &ignored);
    for (size_t i = 0; i < ids.count; i++)
        if (strcmp(ids.items[i], id) > 0 &&
            same_text(log_summarize(store, ids.items[i]).mode, "restore"))
            return true;
    return false;
}

/* As with cp, a file that is sent to a directory goes into it. */
static int find_destination(const Context *context, const Request *request, char **ret_path,
                            Error *error)
{
    const char *const path = request->paths->items[0];
    const Timeline *const timeline = history_find(request->history, path);
    const State *const state = timeline ? &timeline->versions[request->version].state : NULL;
    if (state && !state_exists(state))
        return FAIL(error, STAGE_USAGE,
                    "there was nothing at %s in version %zu; choose another with --at", path,
                    request->version);
    const Choice *const to = choices_last(&context->choices, OPTION_TO);
    AUTO_FREE char *typed = context_path_of(context, to);
    const bool is_tree = !state || S_ISDIR(state->mode);
    struct stat info;
    const bool names_directory =
        ends_with(to->value, "/") || (stat(typed, &info) == 0 && S_ISDIR(info.st_mode));
    *ret_path = path_canonical("/", typed, names_directory);
    if (names_directory && (!is_tree || stat(typed, &info) == 0))
        replace_text(ret_path, path_join(*ret_path, path_base(path)));
    return 0;
}

static int check_no_tree(const Request *request, Error *error)
{
    const char *const path = request->paths->items[0];
    for (size_t i = 0; i < request->history->count; i++)
        if (path_strictly_below(request->history->timelines[i]->path, path))
            return FAIL(error, STAGE_USAGE,
                        "each file below %s has versions of its own; name one, or leave --at out",
                        path);
    return 0;
}

static int restore_from(const Context *context, const RestoreSource *source, Error *error)
{
    Request request = {&source->history, .paths = source->paths.count > 0 ? &source->paths : NULL};
    AUTO_FREE char *destination = NULL;
    if (request.paths &&
        (read_version_option(context, request.history, source->paths.items[0], &request.version,
                             error) < 0 ||
         (request.version > 0 && check_no_tree(&request, error) < 0) ||
         (has(context, OPTION_TO) && find_destination(context, &request, &destination, error) < 0)))
        return -1;
    request.destination = destination;
    request.follows_restore = follows_restore(context->store, source->id);
    AUTO_PLAN Plan plan;
    if (plan_make(context->store, &request, &plan, error) < 0)
        return -1;
    return act(&(Job){context, source, .plan = &plan}, error);
}

static int check_usage(const Context *context, const StringList *operands, Error *error)
{
    if (has(context, OPTION_ALL) == (operands->count > 0))
        return FAIL(error, STAGE_USAGE, "restore takes either paths or --all");
    if ((has(context, OPTION_AT) || has(context, OPTION_TO)) && operands->count != 1)
        return FAIL(error, STAGE_USAGE, "--at and --to are for one path");
    if (list_contains(operands, ""))
        return FAIL(error, STAGE_USAGE, "a path to restore is empty");
    return 0;
}

int command_restore(const Arguments *arguments, Error *error)
{
    AUTO_CONTEXT Context context = {0};
    RestoreSource source = {0};
    const bool is_found = context_open(&context, &arguments->flags, error) == 0 &&
                          check_usage(&context, &arguments->operands, error) == 0 &&
                          restore_source_find(&context, &arguments->operands, &source, error) == 0;
    const int status = is_found ? restore_from(&context, &source, error) : -1;
    restore_source_free(&source);
    return status;
}
