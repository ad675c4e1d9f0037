/* The tables of commands and options, for the completions of each shell. */
#include "base/text.h"
#include "cli/commands.h"
#include "manual/parts.h"
#include "report/report.h"
#include "runner/runner.h"
#include "shadow/shadow.h"

#include <stdio.h>
#include <string.h>

/* What a shell should offer for an option's value, or for a command's operands. */
typedef enum {
    OFFER_NOTHING,
    OFFER_WORDS,
    OFFER_FILES,
    OFFER_DIRECTORIES,
    OFFER_PROGRAMS,
    OFFER_VARIABLES,
    OFFER_COMMAND_LINE, /* a program, and then whatever that one takes */
    OFFER_COUNT,
} Offer;

static void add_word(Buffer *words, const char *word)
{
    buffer_printf(words, "%s%s", words->length > 0 ? " " : "", word);
}

/* For OFFER_WORDS these two fill in `words`, with blanks between them. */
static Offer offer_for_option(OptionId id, Buffer *words)
{
    const char *const value = options[id].value_name;
    if (!value)
        return OFFER_NOTHING;
    if (options[id].words)
        add_word(words, options[id].words);
    for (size_t i = 0; id == OPTION_PRESET && runner_preset_at(i); i++)
        add_word(words, runner_preset_at(i)->name);
    for (size_t i = 0; id == OPTION_FORMAT && report_format_name(i); i++)
        add_word(words, report_format_name(i));
    if (id == OPTION_SHADOW)
        add_word(words, "auto");
    for (size_t i = 0; id == OPTION_SHADOW && shadow_kind_name(i); i++)
        add_word(words, shadow_kind_name(i));
    if (words->length > 0)
        return OFFER_WORDS;
    if (is_one_of(value, "FILE PATTERN RUN DEST"))
        return OFFER_FILES;
    if (same_text(value, "DIR"))
        return OFFER_DIRECTORIES;
    if (same_text(value, "PROGRAM"))
        return OFFER_PROGRAMS;
    return after_prefix(value, "VAR") || id == OPTION_UNSET ? OFFER_VARIABLES : OFFER_NOTHING;
}

static Offer offer_for_operands(const Subcommand *command, Buffer *words)
{
    if (command->wraps_command)
        return OFFER_COMMAND_LINE;
    if (!same_text(command->operands, "RUNNER"))
        return *command->operands ? OFFER_FILES : OFFER_NOTHING;
    for (size_t i = 0; i < runner_count; i++)
        if (runners[i]->hook)
            add_word(words, runners[i]->name);
    return OFFER_WORDS;
}

/* As compgen takes them, but for the last. */
static const char *const bash_actions[OFFER_COUNT] = {
    [OFFER_NOTHING] = "-W",
    [OFFER_WORDS] = "-W",
    [OFFER_FILES] = "-f",
    [OFFER_DIRECTORIES] = "-d",
    [OFFER_PROGRAMS] = "-c",
    [OFFER_VARIABLES] = "-e",
    [OFFER_COMMAND_LINE] = "command-line",
};

static void print_bash_offer(Offer offer, const Buffer *words)
{
    printf("action=%s choices='%s'", bash_actions[offer], buffer_text(words));
}

static void print_bash_command(const Subcommand *command)
{
    AUTO_BUFFER Buffer words = {0};
    printf("    %s) ", command->name);
    print_bash_offer(offer_for_operands(command, &words), &words);
    printf(" takes_command=%s flags='", strstr(command->operands, "COMMAND") ? "yes" : "no");
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (subcommand_takes(command, id))
            printf(" --%s", options[id].name);
    puts("' ;;");
}

static void print_bash_option(OptionId id)
{
    AUTO_BUFFER Buffer words = {0};
    printf("    --%s", options[id].name);
    if (options[id].letter)
        printf(" | -%c", options[id].letter);
    fputs(") ", stdout);
    print_bash_offer(offer_for_option(id, &words), &words);
    puts(" ;;");
}

void print_bash_tables(void)
{
    puts("_unscathed_command() {\n    case $1 in");
    for (size_t i = 0; i < subcommand_count; i++)
        print_bash_command(&subcommands[i]);
    fputs("    *) action=-W flags='--help --version' choices='", stdout);
    for (size_t i = 0; i < subcommand_count; i++)
        printf(" %s", subcommands[i].name);
    puts("' ;;\n    esac\n}\n\n_unscathed_value() {\n    case $1 in");
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (options[id].value_name)
            print_bash_option(id);
    puts("    *) return 1 ;;\n    esac\n}");
}

static const char *const fish_actions[OFFER_COUNT] = {
    [OFFER_NOTHING] = "",
    [OFFER_FILES] = " -F",
    [OFFER_DIRECTORIES] = " -a '(__fish_complete_directories)'",
    [OFFER_PROGRAMS] = " -a '(__fish_complete_command)'",
    [OFFER_VARIABLES] = " -a '(set --names --export)'",
    [OFFER_COMMAND_LINE] = " -a '(__unscathed_complete_wrapped)'",
};

static void print_fish_offer(Offer offer, const Buffer *words)
{
    if (offer == OFFER_WORDS)
        printf(" -a '%s'", buffer_text(words));
    else
        fputs(fish_actions[offer], stdout);
}

static void print_fish_description(const char *text)
{
    fputs(" -d '", stdout);
    for (const char *at = text; *at; at++)
        printf("%s%c", *at == '\'' || *at == '\\' ? "\\" : "", *at);
    puts("'");
}

static void print_fish_option(OptionId id)
{
    const Option *const option = &options[id];
    AUTO_BUFFER Buffer words = {0};
    if (option->value_name)
        printf("set -ga __unscathed_takes_value --%s\n", option->name);
    if (option->value_name && option->letter)
        printf("set -ga __unscathed_takes_value -%c\n", option->letter);
    fputs("complete -c unscathed -n '__unscathed_takes_options", stdout);
    for (size_t i = 0; i < subcommand_count; i++)
        if (subcommand_takes(&subcommands[i], id))
            printf(" %s", subcommands[i].name);
    printf("' -l %s", option->name);
    if (option->letter)
        printf(" -s %c", option->letter);
    const Offer offer = offer_for_option(id, &words);
    if (option->value_name)
        fputs(offer == OFFER_FILES ? " -r" : " -x", stdout);
    print_fish_offer(offer, &words);
    print_fish_description(option->help);
}

void print_fish_tables(void)
{
    for (size_t i = 0; i < subcommand_count; i++) {
        const Subcommand *const command = &subcommands[i];
        AUTO_BUFFER Buffer words = {0};
        printf("complete -c unscathed -n __fish_is_first_arg -a %s", command->name);
        print_fish_description(command->summary);
        if (command->wraps_command)
            printf("set -ga __unscathed_wraps %s\n", command->name);
        printf("complete -c unscathed -n '__unscathed_is_in %s'", command->name);
        print_fish_offer(offer_for_operands(command, &words), &words);
        putchar('\n');
    }
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        print_fish_option(id);
}

static const char *const zsh_actions[OFFER_COUNT] = {
    [OFFER_NOTHING] = " ",
    [OFFER_FILES] = "_files",
    [OFFER_DIRECTORIES] = "_files -/",
    [OFFER_PROGRAMS] = "_command_names -e",
    [OFFER_VARIABLES] = "_parameters -g '*export*'",
    [OFFER_COMMAND_LINE] = "_normal",
};

static void append_zsh_action(Buffer *out, Offer offer, const Buffer *words)
{
    if (offer == OFFER_WORDS)
        buffer_printf(out, "(%s)", buffer_text(words));
    else
        buffer_append_text(out, zsh_actions[offer]);
}

static void print_zsh_word(const char *word)
{
    AUTO_BUFFER Buffer quoted = {0};
    append_shell_word(&quoted, word);
    printf("            %s\n", buffer_text(&quoted));
}

static void print_zsh_option(OptionId id, bool is_long)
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
        append_zsh_action(&line, offer_for_option(id, &words), &words);
    }
    print_zsh_word(buffer_text(&line));
}

static void print_zsh_command(const Subcommand *command)
{
    printf("    %s)\n        specs=(\n", command->name);
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (subcommand_takes(command, id))
            print_zsh_option(id, true);
        if (subcommand_takes(command, id) && options[id].letter)
            print_zsh_option(id, false);
    }
    AUTO_BUFFER Buffer line = {0};
    AUTO_BUFFER Buffer words = {0};
    const Offer offer = offer_for_operands(command, &words);
    buffer_append_text(&line, offer == OFFER_COMMAND_LINE ? "(-)*::command:" : "*:operand:");
    append_zsh_action(&line, offer, &words);
    if (offer != OFFER_NOTHING)
        print_zsh_word(buffer_text(&line));
    puts("        ) ;;");
}

void print_zsh_tables(void)
{
    puts("case $words[2] in");
    for (size_t i = 0; i < subcommand_count; i++)
        print_zsh_command(&subcommands[i]);
    puts("esac\nsubcommands=(");
    for (size_t i = 0; i < subcommand_count; i++) {
        AUTO_FREE char *line = format_text("%s:%s", subcommands[i].name, subcommands[i].summary);
        print_zsh_word(line);
    }
    puts(")");
}
