#include "manual/completion.h"
#include "manual/parts.h"

#include <stdio.h>

static const char *const actions[OFFER_COUNT] = {
    [OFFER_NOTHING] = "",
    [OFFER_FILES] = " -F",
    [OFFER_DIRECTORIES] = " -a '(__fish_complete_directories)'",
    [OFFER_PROGRAMS] = " -a '(__fish_complete_command)'",
    [OFFER_VARIABLES] = " -a '(set --names --export)'",
    [OFFER_COMMAND_LINE] = " -a '(__unscathed_complete_wrapped)'",
};

static void print_offer(Offer offer, const Buffer *words)
{
    if (offer == OFFER_WORDS)
        printf(" -a '%s'", buffer_text(words));
    else
        fputs(actions[offer], stdout);
}

static void print_description(const char *text)
{
    fputs(" -d '", stdout);
    for (const char *at = text; *at; at++)
        printf("%s%c", *at == '\'' || *at == '\\' ? "\\" : "", *at);
    puts("'");
}

static void print_option(OptionId id)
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
    print_offer(offer, &words);
    print_description(option->help);
}

void print_fish_tables(void)
{
    for (size_t i = 0; i < subcommand_count; i++) {
        const Subcommand *const command = &subcommands[i];
        AUTO_BUFFER Buffer words = {0};
        printf("complete -c unscathed -n __fish_is_first_arg -a %s", command->name);
        print_description(command->summary);
        if (command->wraps_command)
            printf("set -ga __unscathed_wraps %s\n", command->name);
        printf("complete -c unscathed -n '__unscathed_is_in %s'", command->name);
        print_offer(offer_for_operands(command, &words), &words);
        putchar('\n');
    }
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        print_option(id);
}
