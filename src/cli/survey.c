#include "survey/survey.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/run.h"

#include <ctype.h>

enum {
    MOST_JOBS = 256,
    MOST_SHARDS = 1000000,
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
    settings->allows_red_control = choices_last(choices, OPTION_RED_CONTROL) != NULL;
    for (size_t i = 0; i < choices->count; i++)
        if (choices->items[i].option == OPTION_ONLY)
            list_add(&settings->selection.only, choices->items[i].value);
    return read_shard(choices_last(choices, OPTION_SHARD), &settings->selection, error);
}

int command_survey(const Arguments *arguments, Error *error)
{
    AUTO_LIST StringList registries = {0};
    AUTO_LIST StringList command = {0};
    const StringList *const operands = &arguments->operands;
    for (size_t i = 0; i < operands->count; i++)
        list_add(i < operands->count - arguments->after_dashes ? &registries : &command,
                 operands->items[i]);
    if (registries.count == 0)
        return FAIL(
            error, STAGE_USAGE,
            "survey needs a registry, as in: unscathed survey mutations.json -- make check");
    AUTO_CONTEXT Context context = {0};
    AUTO_SETTINGS RunSettings run = {0};
    SurveySettings settings = {&run, &registries, .selection = {.shard = 1, .shard_count = 1},
                               .jobs = 1};
    const bool is_read = context_open_project(&context, &arguments->flags, error) == 0 &&
                         read_options(&context.choices, &settings, error) == 0 &&
                         settings_read(&arm_mode, &context, &command, &run, error) == 0;
    const int status = is_read ? survey_run(&settings, error) : -1;
    list_free(&settings.selection.only);
    return status;
}
