#include "survey/survey.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/run.h"
#include "survey/memory_limit.h"

#include <ctype.h>
#include <sys/param.h>

enum {
    MOST_JOBS = 256,
    MOST_SHARDS = 1000000,
    LEAST_MEMORY = 1 << 20,
};

/* Reads a number from 1 to `most`. Returns what follows it, or NULL. */
static const char *read_count(const char *text, size_t most, size_t *ret_count)
{
    if (!text || !isdigit((unsigned char)*text))
        return NULL;
    char *end = NULL;
    *ret_count = strtoul(text, &end, 10);
    return *ret_count >= 1 && *ret_count <= most ? end : NULL;
}

static int read_shard(const Choice *choice, Selection *selection, Error *error)
{
    if (!choice)
        return 0;
    const char *rest = read_count(choice->value, MOST_SHARDS, &selection->shard);
    rest = read_count(rest ? after_prefix(rest, "/") : NULL, MOST_SHARDS, &selection->shard_count);
    if (!rest || *rest || selection->shard > selection->shard_count)
        return choice_refuse(choice, "K/N with K from 1 to N, such as 1/4", error);
    return 0;
}

static int read_options(const Choices *choices, SurveySettings *settings, Error *error)
{
    const Choice *const jobs = choices_last(choices, OPTION_JOBS);
    if (jobs && !same_optional(read_count(jobs->value, MOST_JOBS, &settings->jobs), ""))
        return choice_refuse(jobs, "a number from 1 to 256", error);
    const Choice *const keep = choices_last(choices, OPTION_KEEP);
    if (keep || choices_last(choices, OPTION_KEEP_ALLOWED))
        return FAIL(error, STAGE_USAGE,
                    "survey takes no --%s: nothing that a mutant wrote may reach the host",
                    options[keep ? OPTION_KEEP : OPTION_KEEP_ALLOWED].name);
    off_t memory = 0;
    if (read_size(choices, OPTION_MEMORY, &memory, error) < 0)
        return -1;
    if (choices_last(choices, OPTION_MEMORY) && memory < LEAST_MEMORY)
        return choice_refuse(choices_last(choices, OPTION_MEMORY), "a size of 1M or more", error);
    settings->memory = (uint64_t)memory;
    settings->only_lists = choices_last(choices, OPTION_LIST) != NULL;
    settings->reuses_kills = choices_last(choices, OPTION_ITERATE) != NULL;
    settings->allows_red_control = choices_last(choices, OPTION_RED_CONTROL) != NULL;
    for (size_t i = 0; i < choices->count; i++)
        if (choices->items[i].option == OPTION_ONLY)
            list_add(&settings->selection.only, choices->items[i].value);
    return read_shard(choices_last(choices, OPTION_SHARD), &settings->selection, error);
}

static int read_guard_paths(const Context *context, SurveySettings *settings, Error *error)
{
    for (size_t i = 0; i < context->choices.count; i++) {
        const Choice *const choice = &context->choices.items[i];
        AUTO_FREE char *path =
            choice->option == OPTION_GUARDS ? context_path_of(context, choice) : NULL;
        if (path)
            list_add_owned(&settings->guard_paths, path_canonical("/", path, true));
    }
    if (settings->guard_paths.count == 0)
        return settings->registries->count > 0
                   ? 0
                   : FAIL(error, STAGE_USAGE,
                          "survey needs a registry or --guards, as in: unscathed survey "
                          "mutations.json -- make check");
    if (settings->registries->count > 0)
        return FAIL(error, STAGE_USAGE,
                    "--guards takes one path and no registry, so '%s' is too much; repeat --guards "
                    "for each path, and put -- before the command",
                    settings->registries->items[0]);
    if (settings->run->command.count == 0 && !settings->only_lists)
        return FAIL(error, STAGE_USAGE,
                    "--guards needs the command that runs the tests, as in: unscathed survey "
                    "--guards src/ -- pytest");
    if (!choices_last(&context->choices, OPTION_JOBS))
        settings->jobs = MIN(count_processors(), MOST_JOBS);
    return 0;
}

static void append_seed(Buffer *text, const Context *context, const Choice *choice)
{
    const char *const equals = choice->value ? strchr(choice->value, '=') : NULL;
    if (!equals)
        return;
    const Anchored seed = {equals + 1, context_anchor_of(context, choice)};
    AUTO_FREE char *path = anchored_path(&seed, context->home);
    AUTO_CLOSE int directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    Digest digest = {0};
    digest_of_tree(directory, &digest); /* if it cannot be read, no run can start either */
    buffer_printf(text, "seed %s\n", digest_text(&digest).text);
}

/* All of the options that a mutant's result can depend on. */
static char *describe_options(const Context *context)
{
    Buffer text = {0};
    for (size_t i = 0; i < context->choices.count; i++) {
        const Choice *const choice = &context->choices.items[i];
        const char *const name = options[choice->option].name;
        if (is_one_of(name, "iterate jobs only shard since output quiet verbose debug color store "
                            "baseline root config"))
            continue;
        const char *const anchor = context_anchor_of(context, choice);
        const char *const in_root = path_below(anchor, context->root);
        buffer_printf(&text, "%s=%s\nfrom %s\nfor %s\n", name, choice->value ? choice->value : "",
                      in_root ? in_root : anchor, choice->tests ? choice->tests : "");
        if (choice->option == OPTION_SCRATCH || choice->option == OPTION_SENTINEL)
            append_seed(&text, context, choice);
    }
    return buffer_take(&text);
}

int command_survey(const Arguments *arguments, Error *error)
{
    AUTO_LIST StringList registries = {0};
    AUTO_LIST StringList command = {0};
    const StringList *const operands = &arguments->operands;
    for (size_t i = 0; i < operands->count; i++)
        list_add(i < operands->count - arguments->after_dashes ? &registries : &command,
                 operands->items[i]);
    AUTO_CONTEXT Context context = {0};
    AUTO_SETTINGS RunSettings run = {0};
    SurveySettings settings = {&run, &registries, .selection = {.shard = 1, .shard_count = 1},
                               .jobs = 1};
    ChangedLines changed = {0};
    bool is_read = context_open_project(&context, &arguments->flags, error) == 0 &&
                   read_options(&context.choices, &settings, error) == 0 &&
                   settings_read(&arm_mode, &context, &command, &run, error) == 0 &&
                   read_guard_paths(&context, &settings, error) == 0;
    const Choice *const since = choices_last(&context.choices, OPTION_SINCE);
    if (is_read && since) {
        is_read = changed_lines_open(context.root, since->value, &changed, error) == 0;
        settings.selection.changed = &changed;
    }
    AUTO_FREE char *described = is_read ? describe_options(&context) : NULL;
    settings.options = described;
    const int status = is_read ? survey_run(&settings, error) : -1;
    changed_lines_free(&changed);
    list_free(&settings.guard_paths);
    list_free(&settings.selection.only);
    return status;
}
