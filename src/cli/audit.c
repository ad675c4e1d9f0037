#include "base/memory.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "cli/values.h"
#include "run/run.h"

#include <unistd.h>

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

static int audit_in(const Context *context, const StringList *command, Error *error)
{
    const Choices *const choices = &context->choices;
    AUTO_FREE char *output = output_of(context);
    RunSettings settings = {
        .command = *command,
        .root = context->root,
        .home = context->home,
        .store = context->store,
        .is_store_named = choices_last(choices, OPTION_STORE) != NULL,
        .output = output,
        .verbosity = verbosity_of(choices),
        .redacts = !choices_last(choices, OPTION_NO_REDACT),
        .uses_landlock = !choices_last(choices, OPTION_NO_LANDLOCK),
    };
    if (read_timeout(choices, &settings.timeout, error) < 0 ||
        read_stacks(choices, &settings.stacks, error) < 0 ||
        read_color(choices, STDERR_FILENO, &settings.has_color, error) < 0)
        return -1;
    settings.policy = context_make_policy(context, error);
    if (!settings.policy)
        return -1;
    const int status = run_audit(&settings);
    policy_free(settings.policy);
    return status;
}

int command_audit(const Arguments *arguments, Error *error)
{
    if (arguments->operands.count == 0)
        return FAIL(error, STAGE_USAGE,
                    "audit needs a command to run, as in: unscathed audit -- make check");
    Context context = {0};
    int status = context_open_project(&context, &arguments->flags, error);
    if (status == 0)
        status = audit_in(&context, &arguments->operands, error);
    context_free(&context);
    return status;
}
