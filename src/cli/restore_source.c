#include "cli/restore_source.h"

#include "base/pathname.h"
#include "base/text.h"
#include "store/log.h"
#include "store/retention.h"

enum {
    MOST_LISTED_RUNS = 20
};

/* Its `paths` lack the operands that the run did not touch, and `ret_untouched` is one of them. */
static int load(const Context *context, const char *id, const StringList *operands,
                RestoreSource *source, const char **ret_untouched, Error *error)
{
    AUTO_LIST StringList scope = {0};
    restore_source_free(source);
    source->id = copy_text(id);
    for (size_t i = 0; i < operands->count; i++)
        list_path_meanings(context, operands->items[i], &scope);
    if (history_load(context->store, id, operands->count ? &scope : NULL, &source->history, error) <
        0)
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
    for (size_t i = 0; i < ids->count && i < MOST_LISTED_RUNS; i++)
        buffer_printf(&list, "%s%s", i > 0 ? ", " : "", ids->items[i]);
    return FAIL(error, STAGE_USAGE,
                "%zu runs changed %s, and a later one may have begun with the wreck; choose one "
                "with --from. Oldest first: %s%s",
                ids->count, path, buffer_text(&list), ids->count > MOST_LISTED_RUNS ? ", ..." : "");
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
        const LogSummary summary = history_summarize(context->store, ids.items[i]);
        /* One that cannot be read may be the one that is wanted, and loading it says why. */
        if (!same_text(summary.mode, "watch") && !summary.is_unreadable)
            continue;
        if (operands->count > 0)
            result = load(context, ids.items[i], operands, &source, &untouched, error);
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

int restore_source_find(const Context *context, const StringList *operands, RestoreSource *source,
                        Error *error)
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
    if (load(context, id, operands, source, &untouched, error) < 0)
        return -1;
    if (!source->history.mode)
        return FAIL(error, STAGE_USAGE, "run %s saved no files: an audit destroys none", id);
    if (untouched)
        return FAIL(error, STAGE_USAGE, "run %s did not touch %s", id, untouched);
    if (log_is_being_written(context->store, id))
        return FAIL(error, STAGE_USAGE, "run %s is still going; wait for it, or end it", id);
    return 0;
}

void restore_source_free(RestoreSource *source)
{
    replace_text(&source->id, NULL);
    history_free(&source->history);
    list_free(&source->paths);
}
