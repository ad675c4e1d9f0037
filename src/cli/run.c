#include "cli/run.h"

#include "base/debug.h"
#include "cli/commands.h"
#include "cli/stored_run.h"
#include "run/mode.h"
#include "run/run.h"

static Verbosity verbosity_of(const Choices *choices)
{
    if (choices_prefer(choices, OPTION_QUIET, OPTION_VERBOSE))
        return VERBOSITY_QUIET;
    return choices_last(choices, OPTION_VERBOSE) ? VERBOSITY_VERBOSE : VERBOSITY_NORMAL;
}

static char *output_of(const Context *context)
{
    const Choice *const choice = choices_last(&context->choices, OPTION_OUTPUT);
    if (!choice)
        return NULL;
    const bool needs_anchor = choice->origin || choice->value[0] == '~';
    return needs_anchor ? context_path_of(context, choice) : copy_text(choice->value);
}

static AnchoredList values_of(const Context *context, OptionId option)
{
    AnchoredList list = {0};
    for (size_t i = 0; i < context->choices.count; i++) {
        const Choice *const choice = &context->choices.items[i];
        if (choice->option == option)
            APPEND(list.items, list.count,
                   (Anchored){choice->value, context_anchor_of(context, choice)});
    }
    return list;
}

static int read_baseline(const Context *context, RunSettings *settings, Error *error)
{
    const Choice *const choice = choices_last(&context->choices, OPTION_BASELINE);
    if (!choice)
        return 0;
    AUTO_FREE char *path = context_path_of(context, choice);
    Baseline *const baseline = NEW(Baseline);
    baseline->rules = IDENTITY_CURRENT;
    settings->baseline = baseline;
    if (read_escapes(path, baseline, &(Gaps){0}, error) == 0)
        return 0;
    error_locate(error, STAGE_USAGE, choice->origin ? choice->origin : "--baseline");
    return -1;
}

int settings_read(const Mode *mode, const Context *context, const StringList *command,
                  RunSettings *settings, Error *error)
{
    const Choices *const choices = &context->choices;
    const Choice *const shadow = choices_last(choices, OPTION_SHADOW);
    *settings = (RunSettings){
        .mode = mode,
        .checks = choices_last(choices, OPTION_CHECK) != NULL,
        .shadow = shadow ? shadow->value : "auto",
        .command = *command,
        .root = context->root,
        .home = context->home,
        .store = context->store,
        .is_store_named = choices_last(choices, OPTION_STORE) != NULL,
        .output = output_of(context),
        .linger = SECOND,
        .largest_saved_file = (off_t)4 << 30,
        .verbosity = verbosity_of(choices),
        .redacts = !choices_last(choices, OPTION_NO_REDACT),
        .uses_landlock = !choices_last(choices, OPTION_NO_LANDLOCK),
        .uses_hooks = !choices_last(choices, OPTION_NO_HOOKS),
        .lists_inputs =
            choices_last(choices, OPTION_READS) || choices_last(choices, OPTION_HERMETIC),
        .is_hermetic = choices_last(choices, OPTION_HERMETIC) != NULL,
        .keeps = values_of(context, OPTION_KEEP),
        .keeps_allowed = choices_last(choices, OPTION_KEEP_ALLOWED) != NULL,
        .stubs = values_of(context, OPTION_STUB),
        .scratches = values_of(context, OPTION_SCRATCH),
        .sentinels = values_of(context, OPTION_SENTINEL),
        .unsets = values_of(context, OPTION_UNSET),
        .generated = values_of(context, OPTION_GENERATED),
    };
    size_t stacks = 0;
    size_t leaks = 0;
    if (read_baseline(context, settings, error) < 0 ||
        read_seconds(choices, OPTION_TIMEOUT, &settings->timeout, error) < 0 ||
        read_seconds(choices, OPTION_LINGER, &settings->linger, error) < 0 ||
        read_word(choices, OPTION_LEAKS, &leaks, error) < 0 ||
        read_size(choices, OPTION_MAX_FILE_SIZE, &settings->largest_saved_file, error) < 0 ||
        read_word(choices, OPTION_STACKS, &stacks, error) < 0 ||
        read_color(choices, STDERR_FILENO, &settings->has_color, error) < 0)
        return -1;
    is_debugging = choices_last(choices, OPTION_DEBUG) != NULL;
    settings->stacks = (StackChoice)stacks;
    settings->leaks = (LeakChoice)leaks;
    settings->policy = context_make_policy(context, command, error);
    return settings->policy ? 0 : -1;
}

void settings_free(RunSettings *settings)
{
    if (settings->baseline)
        baseline_free((Baseline *)settings->baseline);
    free((Baseline *)settings->baseline);
    free((char *)settings->output);
    policy_free(settings->policy);
    free(settings->keeps.items);
    free(settings->stubs.items);
    free(settings->scratches.items);
    free(settings->sentinels.items);
    free(settings->unsets.items);
    free(settings->generated.items);
}

static int run_in_mode(const Mode *mode, const Arguments *arguments, Error *error)
{
    if (arguments->operands.count == 0)
        return FAIL(error, STAGE_USAGE,
                    "%s needs a command to run, as in: unscathed %s -- make check", mode->name,
                    mode->name);
    AUTO_CONTEXT Context context = {0};
    AUTO_SETTINGS RunSettings settings = {0};
    if (context_open_project(&context, &arguments->flags, error) < 0 ||
        settings_read(mode, &context, &arguments->operands, &settings, error) < 0)
        return -1;
    return run_command(&settings);
}

int command_audit(const Arguments *arguments, Error *error)
{
    return run_in_mode(&audit_mode, arguments, error);
}

int command_arm(const Arguments *arguments, Error *error)
{
    return run_in_mode(&arm_mode, arguments, error);
}

int command_watch(const Arguments *arguments, Error *error)
{
    return run_in_mode(&watch_mode, arguments, error);
}
