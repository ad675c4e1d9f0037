#include "cli/context.h"

#include "base/environment.h"
#include "base/pathname.h"
#include "base/program.h"
#include "base/text.h"
#include "cli/config_file.h"
#include "runner/runner.h"
#include "store/store.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

/* `fallback` may name it if it is gone, as after the very run that is to be looked into. */
static int find_working_directory(Context *context, const char *fallback, Error *error)
{
    context->working_directory = getcwd(NULL, 0);
    if (!context->working_directory && errno == ENOENT && fallback && fallback[0] == '/')
        context->working_directory = path_canonical("/", fallback, true);
    if (context->working_directory)
        return 0;
    return FAIL(error, STAGE_SET_UP, "cannot find the working directory: %s; cd to another one",
                strerror(errno));
}

/* Takes over a stream in the format of /etc/passwd, or NULL. */
static char *home_listed_in(FILE *accounts)
{
    if (!accounts)
        return NULL;
    const struct passwd *user = NULL;
    do
        user = fgetpwent(accounts);
    while (user && (user->pw_uid != getuid() || user->pw_dir == NULL || user->pw_dir[0] != '/'));
    char *const home = user ? copy_text(user->pw_dir) : NULL;
    fclose(accounts);
    return home;
}

/* getpwuid would load the host's NSS modules, which crashes a static program. getent can. */
static char *home_of_account(void)
{
    char *const home = home_listed_in(fopen("/etc/passwd", "re"));
    if (home)
        return home;
    AUTO_FREE char *id = format_text("%u", getuid());
    AUTO_BUFFER Buffer entry = {0};
    if (capture_output((const char *const[]){"getent", "passwd", id, NULL}, "/", false, &entry) !=
            0 ||
        entry.length == 0)
        return NULL;
    return home_listed_in(fmemopen(entry.data, entry.length, "r"));
}

static int find_home(Context *context, Error *error)
{
    const char *const variable = getenv("HOME");
    AUTO_FREE char *home = variable && variable[0] == '/' ? copy_text(variable) : home_of_account();
    if (!home)
        return FAIL(error, STAGE_SET_UP,
                    "cannot find the home directory; set HOME to its full path");
    context->home = path_canonical("/", home, true);
    return 0;
}

const char *context_anchor_of(const Context *context, const Choice *choice)
{
    return choice->origin ? context->config_directory : context->working_directory;
}

char *context_path_of(const Context *context, const Choice *choice)
{
    const char *const in_home = after_prefix(choice->value, "~/");
    if (in_home)
        return path_join(context->home, in_home);
    if (choice->value[0] == '/')
        return copy_text(choice->value);
    return path_join(context_anchor_of(context, choice), choice->value);
}

static char *canonical_path_of(const Context *context, const Choice *choice)
{
    AUTO_FREE char *path = context_path_of(context, choice);
    return path_canonical("/", path, true);
}

/* The flags come after the config file, and so override it. */
static void add_flags(Context *context, const Choices *flags)
{
    choices_add_all(&context->choices, flags);
    const Choice *const choice = choices_last(&context->choices, OPTION_STORE);
    context->store =
        choice ? canonical_path_of(context, choice) : store_default_path(context->home);
}

const char *context_named_store(const Context *context)
{
    return choices_last(&context->choices, OPTION_STORE) ? context->store : NULL;
}

static int find_root(Context *context, const Choices *flags, Error *error)
{
    const Choice *const choice = choices_last(flags, OPTION_ROOT);
    if (choice) {
        context->root = canonical_path_of(context, choice);
        struct stat info;
        if (stat(context->root, &info) < 0 || !S_ISDIR(info.st_mode))
            return choice_refuse(choice, "a directory that exists", error);
        return 0;
    }
    context->root = copy_text(context->working_directory);
    while (!path_exists_in(context->root, ".git")) {
        if (!path_climb(context->root)) {
            replace_text(&context->root, copy_text(context->working_directory));
            break;
        }
    }
    return 0;
}

static int read_config(Context *context, const Choices *flags, Error *error)
{
    if (choices_prefer(flags, OPTION_NO_CONFIG, OPTION_CONFIG))
        return 0;
    const Choice *const choice = choices_last(flags, OPTION_CONFIG);
    AUTO_FREE char *path =
        choice ? context_path_of(context, choice) : path_join(context->root, CONFIG_NAME);
    struct stat info;
    if (!choice && lstat(path, &info) < 0 && errno == ENOENT)
        return 0;
    /* A link in the checkout came with it, wherever it leads. */
    AUTO_FREE char *entry = path_canonical("/", path, false);
    AUTO_FREE char *real = path_canonical("/", path, true);
    const ConfigFile file = {
        .path = path,
        .name = choice ? choice->value : CONFIG_NAME,
        .is_in_checkout = path_below(entry, context->root) || path_below(real, context->root),
    };
    const bool is_pipe = stat(path, &info) == 0 && S_ISFIFO(info.st_mode);
    context->config_directory =
        is_pipe ? copy_text(context->working_directory) : path_parent(entry);
    return config_load(&file, &context->choices, error);
}

int context_open(Context *context, const Choices *flags, Error *error)
{
    if (find_working_directory(context, getenv("PWD"), error) < 0 || find_home(context, error) < 0)
        return -1;
    add_flags(context, flags);
    return 0;
}

int context_open_project(Context *context, const Choices *flags, Error *error)
{
    if (find_working_directory(context, NULL, error) < 0 || find_home(context, error) < 0 ||
        find_root(context, flags, error) < 0 || read_config(context, flags, error) < 0)
        return -1;
    add_flags(context, flags);
    return 0;
}

static int apply_choice(const Context *context, const Choice *choice, Policy *policy, Error *error)
{
    static const RuleKind rule_kinds[] = {
        [OPTION_ALLOW] = RULE_ALLOW,           [OPTION_DENY] = RULE_DENY, [OPTION_HIDE] = RULE_HIDE,
        [OPTION_ALLOW_READ] = RULE_ALLOW_READ, [OPTION_LIVE] = RULE_LIVE,
    };
    const char *const anchor = context_anchor_of(context, choice);
    switch (choice->option) {
    case OPTION_ALLOW:
    case OPTION_DENY:
    case OPTION_HIDE:
    case OPTION_ALLOW_READ:
    case OPTION_LIVE:
        return policy_add_rule(policy, rule_kinds[choice->option], choice->value, anchor,
                               choice->origin, choice->tests, error);
    case OPTION_PRESET:
        if (policy_force_preset(policy, choice->value, error) == 0)
            return 0;
        error_locate(error, STAGE_POLICY, choice->origin ? choice->origin : "--preset");
        return -1;
    case OPTION_NO_PRESETS:
        policy_drop_automatic_presets(policy);
        return 0;
    case OPTION_STRICT_TEMP:
        policy_make_temp_strict(policy);
        return 0;
    default:
        return 0;
    }
}

Policy *context_make_policy(const Context *context, const StringList *command, Error *error)
{
    AUTO_LIST StringList environment = {0};
    environment_inherit(&environment);
    Policy *const policy = policy_new(&(PolicyInputs){
        .root = context->root,
        .home = context->home,
        .working_directory = context->working_directory,
        .store = context->store,
        .environment = &environment,
        .command = command,
        .preset_at = runner_preset_at,
    });
    for (size_t i = 0; i < context->choices.count; i++) {
        if (apply_choice(context, &context->choices.items[i], policy, error) < 0) {
            policy_free(policy);
            return NULL;
        }
    }
    return policy;
}

void context_free(Context *context)
{
    free(context->working_directory);
    free(context->home);
    free(context->store);
    free(context->root);
    free(context->config_directory);
    choices_free(&context->choices);
}
