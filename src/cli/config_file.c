#include "cli/config_file.h"

#include "base/text.h"
#include "policy/config_line.h"
#include "policy/config_text.h"

static int refuse_key(const char *key, Error *error)
{
    AUTO_FREE char *word = copy_prefix(key, strspn(key, "abcdefghijklmnopqrstuvwxyz-"));
    const char *const meant =
        option_suggest(word, GROUP_POLICY | GROUP_RUN | GROUP_SHADOW | GROUP_COMMON);
    if (meant && *word)
        return FAIL(error, STAGE_POLICY, "there is no option '%s'; did you mean '%s'?", key, meant);
    return FAIL(error, STAGE_POLICY,
                "there is no option '%s'; a line starts with one, as in 'allow build/', or with # "
                "for a comment",
                key);
}

static int check_settable(const Option *option, const ConfigFile *file, Error *error)
{
    if (option->settable == SET_BY_FLAG_ONLY)
        return FAIL(error, STAGE_POLICY,
                    "a config file cannot set '%s'; give --%s on the command line", option->name,
                    option->name);
    if (option->settable == SET_OUTSIDE_CHECKOUT && file->is_in_checkout)
        return FAIL(error, STAGE_POLICY,
                    "a file that came with the checkout cannot set '%s'; give --%s on the command "
                    "line",
                    option->name, option->name);
    return 0;
}

static int check_section(OptionId id, const char *tests, Error *error)
{
    if (!tests || id == OPTION_ALLOW || id == OPTION_ALLOW_READ || id == OPTION_DENY ||
        id == OPTION_HIDE || id == OPTION_LIVE)
        return 0;
    return FAIL(
        error, STAGE_POLICY,
        "'%s' holds for the whole run, and [test %s] takes only allow, allow-read, deny, hide "
        "and live; move it above the first section, or put [all] before it",
        options[id].name, tests);
}

static int check_value(const Option *option, const char *value, Error *error)
{
    if (option->value_name && (!value || !*value))
        return FAIL(error, STAGE_POLICY, "'%s' needs a value; write '%s %s'", option->name,
                    option->name, option->value_name);
    if (!option->value_name && value && !is_one_of(value, "true True TRUE yes on 1"))
        return FAIL(error, STAGE_POLICY,
                    "'%s' takes no value such as '%s'; write it alone to turn it on, or leave the "
                    "line out",
                    option->name, value);
    return 0;
}

static OptionId option_for_key(const char *key)
{
    const char *const letter = key + (key[0] == '-');
    return strlen(letter) == 1 ? option_with_letter(*letter) : option_named(key);
}

/* *tests is the glob of the section that the file is in. */
static int load_line(const ConfigFile *file, const char *line, const char *origin, char **tests,
                     Choices *choices, Error *error)
{
    if (config_line_is_heading(line)) {
        replace_text(tests, NULL);
        return config_line_heading(line, tests, error);
    }
    const char *rest = NULL;
    AUTO_FREE char *key = config_line_key(line, &rest);
    if (!key)
        return 0;
    const OptionId id = option_for_key(key);
    if (id == OPTION_COUNT)
        return refuse_key(key, error);
    AUTO_FREE char *value = NULL;
    if (check_settable(&options[id], file, error) < 0 || check_section(id, *tests, error) < 0 ||
        config_line_value(key, rest, &value, error) < 0 ||
        check_value(&options[id], value, error) < 0)
        return -1;
    choices_add(choices, id, options[id].value_name ? value : NULL, origin)->tests =
        copy_optional(*tests);
    return 0;
}

int config_load(const ConfigFile *file, Choices *choices, Error *error)
{
    AUTO_LIST StringList lines = {0};
    AUTO_FREE char *tests = NULL;
    if (config_read_lines(file->path, file->name, &lines, error) < 0)
        return -1;
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_FREE char *origin = format_text("%s:%zu", file->name, i + 1);
        if (load_line(file, lines.items[i], origin, &tests, choices, error) < 0) {
            error_locate(error, STAGE_POLICY, origin);
            return -1;
        }
    }
    return 0;
}
