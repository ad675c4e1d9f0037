#include "cli/arguments.h"

#include "base/text.h"

typedef struct {
    const Subcommand *command;
    char *const *next;
    Arguments *arguments;
} Parser;

static int check_known(const Parser *parser, OptionId id, const char *typed, Error *error)
{
    const Subcommand *const command = parser->command;
    if (id != OPTION_COUNT && subcommand_takes(command, id))
        return 0;
    const char *const meant = option_suggest(typed + strspn(typed, "-"), command->groups);
    if (meant && id == OPTION_COUNT)
        return FAIL(error, STAGE_USAGE, "%s has no option '%s'; did you mean '--%s'?",
                    command->name, typed, meant);
    return FAIL(error, STAGE_USAGE, "%s has no option '%s'; see 'unscathed %s --help'",
                command->name, typed, command->name);
}

/* `attached` is a value in the same word as the option, or NULL. */
static int take_option(Parser *parser, OptionId id, const char *attached, Error *error)
{
    const Option *const option = &options[id];
    const char *value = attached;
    if (!option->value_name && attached)
        return FAIL(error, STAGE_USAGE, "--%s takes no value; leave out '=%s'", option->name,
                    attached);
    if (option->value_name && !attached && *parser->next && !after_prefix(*parser->next, "--"))
        value = *parser->next++;
    if (option->value_name && (!value || !*value))
        return FAIL(error, STAGE_USAGE, "the value of --%s is %s; write --%s %s", option->name,
                    value ? "empty" : "missing", option->name, option->value_name);
    choices_add(&parser->arguments->flags, id, value, NULL);
    return 0;
}

static int parse_long(Parser *parser, const char *word, Error *error)
{
    const size_t length = strcspn(word, "=");
    AUTO_FREE char *typed = copy_prefix(word, length);
    const OptionId id = option_named(typed + 2);
    if (check_known(parser, id, typed, error) < 0)
        return -1;
    return take_option(parser, id, word[length] ? word + length + 1 : NULL, error);
}

static int parse_letters(Parser *parser, const char *word, Error *error)
{
    if (option_named(word + 1) != OPTION_COUNT) /* -output would otherwise be -o utput */
        return FAIL(error, STAGE_USAGE, "'%s' needs two dashes; write -%s", word, word);
    for (const char *letter = word + 1; *letter; letter++) {
        const OptionId id = option_with_letter(*letter);
        if (check_known(parser, id, word, error) < 0)
            return -1;
        if (options[id].value_name)
            return take_option(parser, id, letter[1] ? letter + 1 + (letter[1] == '=') : NULL,
                               error);
        choices_add(&parser->arguments->flags, id, NULL, NULL);
    }
    return 0;
}

int arguments_parse(const Subcommand *command, char *const *words, Arguments *arguments,
                    Error *error)
{
    Parser parser = {command, words, arguments};
    bool takes_options = true;
    bool has_dashes = false;
    while (*parser.next) {
        const char *const word = *parser.next++;
        if (!takes_options || word[0] != '-' || word[1] == '\0') {
            list_add(&arguments->operands, word);
            arguments->after_dashes += has_dashes;
            takes_options &= !command->wraps_command;
        } else if (same_text(word, "--")) {
            takes_options = false;
            has_dashes = true;
        } else if ((word[1] == '-' ? parse_long : parse_letters)(&parser, word, error) < 0) {
            return -1;
        }
    }
    return 0;
}

void arguments_free(Arguments *arguments)
{
    choices_free(&arguments->flags);
    list_free(&arguments->operands);
}
