#include "store/restore.h"
#include "analysis/run_directories.h"
#include "base/pathname.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/restore_source.h"
#include "report/report.h"
#include "store/store.h"

#include <stdio.h>

enum {
    MOST_LISTED = 20
};

typedef struct {
    const Context *context;
    const RestoreSource *source;
    Plan *plan;
    size_t failure_count;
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

static void append_lacks(Buffer *out, const Shortfall *shortfall)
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
        if (shortfall->lacks[trait]) {
            buffer_printf(out, "%s%s", separator, names[trait]);
            separator = " and ";
        }
    }
}

static void on_fell_short(const char *path, const Shortfall *shortfall, void *context)
{
    Job *const job = context;
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &(RunDirectories){.home = job->context->home}, path);
    buffer_append_text(&text, " is back, but its ");
    append_lacks(&text, shortfall);
    if (job->failure_count++ < MOST_LISTED)
        fprintf(stderr, "unscathed: %s cannot be set: %s\n", buffer_text(&text),
                strerror(-shortfall->code));
}

static int carry_out(Job *job, Error *error)
{
    const char *const store = job->context->store;
    AUTO_FREE char *id = NULL;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (store_prepare(store, error) < 0 || store_begin_run(store, now, &id, error) < 0)
        return -1;
    AUTO_LIST StringList argv = {0};
    list_add_split(&argv, "unscathed restore --from", " ");
    list_add(&argv, job->source->id);
    const RestoreObserver observer = {on_failed, on_fell_short, job};
    if (restore_plan(job->plan, store, id, &argv, &observer, error) < 0) {
        store_abandon_run(store, id);
        return -1;
    }
    AUTO_FREE char *undo = history_command("restore --all", context_named_store(job->context), id);
    if (job->failure_count > 0)
        return FAIL(error, STAGE_RECORD,
                    "%zu of %zu paths could not be put back as they were; to undo the rest: %s",
                    job->failure_count, job->plan->count, undo);
    list_items(job, true);
    printf("unscathed: %zu path%s put back from run %s\nunscathed: to undo: %s\n", job->plan->count,
           plural(job->plan->count), job->source->id, undo);
    return 0;
}

static int act(Job *job, Error *error)
{
    const bool is_dry = has(job->context, OPTION_DRY_RUN);
    if (job->plan->count == 0) {
        printf("unscathed: nothing to restore from run %s: all is as it was\n", job->source->id);
        return 0;
    }
    if (is_dry)
        list_items(job, false);
    if (check_later_work(job, error) < 0)
        return -1;
    return is_dry ? 0 : carry_out(job, error);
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
