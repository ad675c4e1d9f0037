#include "report/replay.h"
#include "base/file.h"
#include "base/printable.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/stored_run.h"
#include "report/report.h"
#include "store/log.h"
#include "store/objects.h"
#include "store/store.h"
#include "store/survey_file.h"

#include <unistd.h>

enum {
    MOST_SOURCES = 100
};

/* What one run knows of the path: a history, or else attempts. */
typedef struct {
    char *id;
    const char *path; /* NULL if it knows nothing */
    History history;
    Attempts attempts;
} FoundRun;

static void found_run_free(FoundRun *found)
{
    free(found->id);
    history_free(&found->history);
    attempts_free(&found->attempts);
    *found = (FoundRun){0};
}

static int find_attempts(const char *inventory, const StringList *meanings, FoundRun *found,
                         Error *error)
{
    AUTO_CLOSE int fd = open(inventory, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot read the inventory %s", inventory);
    if (holds_survey(fd)) /* its mutants' runs have the versions */
        return 0;
    AUTO_RUN Run run = {0};
    if (store_open_run(inventory, false, &run, error) < 0)
        return -1;
    for (size_t i = 0; i < meanings->count && !found->path; i++) {
        attempts_free(&found->attempts);
        attempts_load(&run, meanings->items[i], &found->attempts);
        found->path = found->attempts.effects.count > 0 ? meanings->items[i] : NULL;
    }
    return run_check(&run, error);
}

static int search_run(const char *store, const char *id, const StringList *meanings,
                      FoundRun *found, Error *error)
{
    found_run_free(found);
    found->id = copy_text(id);
    if (history_load(store, id, meanings, &found->history, error) < 0)
        return -1;
    found->path = first_touched_meaning(&found->history, meanings);
    AUTO_FREE char *damage = printable_copy(found->history.damage);
    if (damage)
        fprintf(stderr, "unscathed: %s, so versions may be missing\n", damage);
    AUTO_FREE char *inventory = NULL;
    Error unfinished;
    if (found->path || store_find_run(store, id, &inventory, &unfinished) < 0)
        return 0;
    return find_attempts(inventory, meanings, found, error);
}

static int search_named(const Context *context, const Choice *from, const StringList *meanings,
                        FoundRun *found, Error *error)
{
    AUTO_FREE char *id = NULL;
    if (find_named_run(context, from, &id, error) < 0 ||
        (id ? search_run(context->store, id, meanings, found, error)
            : find_attempts(from->value, meanings, found, error)) < 0)
        return -1;
    return found->path ? 0
                       : FAIL(error, STAGE_USAGE, "run %s did not touch %s", from->value,
                              meanings->items[0]);
}

static int search_newest(const char *store, const StringList *meanings, FoundRun *found,
                         Error *error)
{
    AUTO_LIST StringList ids = {0};
    if (list_runs(store, &ids, error) < 0)
        return -1;
    for (size_t i = ids.count; i > 0; i--) {
        if (search_run(store, ids.items[i - 1], meanings, found, error) < 0)
            return -1;
        if (found->path && !same_optional(found->history.mode, "restore"))
            return 0;
    }
    return FAIL(error, STAGE_USAGE, "no run in the store %s touched %s", store, meanings->items[0]);
}

static int print_version(const Context *context, const Replay *replay, Error *error)
{
    size_t at;
    const Timeline *const timeline = history_find(replay->history, replay->path);
    if (!timeline)
        return FAIL(error, STAGE_USAGE,
                    "that run has no versions of %s itself; leave --at out to see what it has",
                    replay->path);
    if (read_version_option(context, replay->history, replay->path, &at, error) < 0)
        return -1;
    const State *const state = &timeline->versions[at].state;
    if (!S_ISREG(state->mode))
        return FAIL(error, STAGE_USAGE, "version %zu of %s has no bytes: it is %s%s", at,
                    replay->path, state_exists(state) ? "a " : "",
                    state_exists(state) ? file_type_names[file_type_of(state->mode)] : "absent");
    if (!state->is_saved)
        return FAIL(error, STAGE_RECORD, "version %zu of %s was not saved", at, replay->path);
    const int result =
        replay->objects ? objects_send(replay->objects, &state->content, STDOUT_FILENO) : -ENOENT;
    if (result == -EBADMSG)
        return FAIL(error, STAGE_RECORD, "the saved copy of %s is damaged", replay->path);
    return result < 0 ? FAIL_ERRNO(error, STAGE_RECORD, result, "cannot print the saved copy of %s",
                                   replay->path)
                      : 0;
}

/* Loads the history again with the files that were renamed to the path, to say who wrote those. */
static int add_sources(const char *store, FoundRun *found, Error *error)
{
    const Timeline *const timeline = history_find(&found->history, found->path);
    AUTO_LIST StringList scope = {0};
    list_add(&scope, found->path);
    for (size_t i = 1; timeline && i < timeline->count && scope.count <= MOST_SOURCES; i++)
        if (timeline->versions[i].op == OP_RENAME_TO && timeline->versions[i].other)
            list_add(&scope, timeline->versions[i].other);
    if (scope.count == 1)
        return 0;
    history_free(&found->history);
    return history_load(store, found->id, &scope, &found->history, error);
}

static int print_replay(const Context *context, const FoundRun *found, Error *error)
{
    AUTO_OBJECTS Objects *objects = NULL;
    if (found->history.mode)
        objects_open(context->store, &objects);
    AUTO_FREE char *restore = history_command("restore", context_named_store(context), found->id);
    Replay replay = {.path = found->path,
                     .id = found->id,
                     .history = &found->history,
                     .attempts = &found->attempts,
                     .objects = objects,
                     .directories.home = context->home,
                     .restore_command = found->id ? restore : ""};
    if (read_color(&context->choices, STDOUT_FILENO, &replay.has_color, error) < 0)
        return -1;
    if (choices_last(&context->choices, OPTION_AT))
        return print_version(context, &replay, error);
    if (choices_last(&context->choices, OPTION_JSON))
        replay_write_json(&replay, stdout);
    else
        replay_write_text(&replay, stdout);
    return 0;
}

int command_replay(const Arguments *arguments, Error *error)
{
    const StringList *const paths = &arguments->operands;
    if (paths->count != 1 || paths->items[0][0] == '\0')
        return FAIL(error, STAGE_USAGE,
                    "replay takes one path, as in: unscathed replay ~/.gitconfig");
    if (choices_last(&arguments->flags, OPTION_JSON) && choices_last(&arguments->flags, OPTION_AT))
        return FAIL(error, STAGE_USAGE,
                    "--at prints a version's bytes, and so cannot go with --json");
    AUTO_CONTEXT Context context = {0};
    if (context_open(&context, &arguments->flags, error) < 0)
        return -1;
    const Choice *const from = choices_last(&context.choices, OPTION_FROM);
    AUTO_LIST StringList meanings = {0};
    FoundRun found = {0};
    list_path_meanings(&context, paths->items[0], &meanings);
    int status = from ? search_named(&context, from, &meanings, &found, error)
                      : search_newest(context.store, &meanings, &found, error);
    if (status == 0)
        status = add_sources(context.store, &found, error);
    if (status == 0)
        status = print_replay(&context, &found, error);
    found_run_free(&found);
    return status;
}
