#include "base/text.h"
#include "manual/completion.h"
#include "manual/parts.h"

#include <stdio.h>

static const char *const actions[OFFER_COUNT] = {
    [OFFER_NOTHING] = " ",
    [OFFER_FILES] = "_files",
    [OFFER_DIRECTORIES] = "_files -/",
    [OFFER_PROGRAMS] = "_command_names -e",
    [OFFER_VARIABLES] = "_parameters -g '*export*'",
    [OFFER_COMMAND_LINE] = "_normal",
};

static void append_action(Buffer *out, Offer offer, const Buffer *words)
{
    if (offer == OFFER_WORDS)
        buffer_printf(out, "(%s)", buffer_text(words));
    else
        buffer_append_text(out, actions[offer]);
}

static void print_word(const char *word)
{
    AUTO_BUFFER Buffer quoted = {0};
    append_shell_word(&quoted, word);
    printf("            %s\n", buffer_text(&quoted));
}

static void print_option(OptionId id, bool is_long)
{
    const Option *const option = &options[id];
    AUTO_BUFFER Buffer line = {0};
    AUTO_BUFFER Buffer words = {0};
    if (is_long)
        buffer_printf(&line, "*--%s%s", option->name, option->value_name ? "=" : "");
    else
        buffer_printf(&line, "*-%c%s", option->letter, option->value_name ? "+" : "");
    buffer_printf(&line, "[%s]", option->help);
    if (option->value_name) {
        buffer_printf(&line, ":%s:", option->value_name);
        append_action(&line, offer_for_option(id, &words), &words);
    }
    print_word(buffer_text(&line));
}

static void print_command(const Subcommand *command)
{
    printf("    %s)\n        specs=(\n", command->name);
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (subcommand_takes(command, id))
            print_option(id, true);
        if (subcommand_takes(command, id) && options[id].letter)
            print_option(id, false);
    }
    AUTO_BUFFER Buffer line = {0};
    AUTO_BUFFER Buffer words = {0};
    const Offer offer = offer_for_operands(command, &words);
    buffer_append_text(&line, offer == OFFER_COMMAND_LINE ? "(-)*::command:" : "*:operand:");
    append_action(&line, offer, &words);
    if (offer != OFFER_NOTHING)
        print_word(buffer_text(&line));
    puts("        ) ;;");
}

void print_zsh_tables(void)
{
    puts("case $words[2] in");
    for (size_t i = 0; i < subcommand_count; i++)
        print_command(&subcommands[i]);
    puts("esac\nsubcommands=(");
    for (size_t i = 0; i < subcommand_count; i++) {
        AUTO_FREE char *line = format_text("%s:%s", subcommands[i].name, subcommands[i].summary);
        print_word(line);
    }
    puts(")");
}
