/* The tables of commands and options, for the manual pages. */
#include "base/text.h"
#include "cli/commands.h"
#include "manual/mdoc.h"
#include "manual/parts.h"

#include <stdio.h>

void print_mdoc_synopsis(void)
{
    for (size_t i = 0; i < subcommand_count; i++) {
        printf(".Nm\n.Cm %s\n.Op Ar options\n", subcommands[i].name);
        mdoc_prose(subcommands[i].operands);
    }
}

void print_mdoc_commands(void)
{
    for (size_t i = 0; i < subcommand_count; i++) {
        const Subcommand *const command = &subcommands[i];
        printf(".Ss %s\n", command->name);
        mdoc_phrase(command->summary);
        puts(".Pp");
        mdoc_paragraphs(command->details);
        mdoc_paragraphs(command->examples);
    }
}

static void print_commands_that_take(const Option *option)
{
    if (option->group & GROUP_COMMON)
        return;
    AUTO_LIST StringList names = {0};
    for (size_t i = 0; i < subcommand_count; i++)
        if (subcommand_takes(&subcommands[i], (OptionId)(option - options)))
            list_add(&names, subcommands[i].name);
    puts("For");
    for (size_t i = 0; i < names.count; i++)
        printf(".Cm %s %c\n", names.items[i], i + 1 < names.count ? ',' : '.');
}

static void finish_item(const Option *option)
{
    if (option->value_name)
        printf(" Ar %s", option->value_name);
    putchar('\n');
    mdoc_phrase(option->help);
}

void print_mdoc_options(void)
{
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        fputs(".It", stdout);
        if (option->letter)
            printf(" Fl %c ,", option->letter);
        printf(" Fl \\-%s", option->name);
        finish_item(option);
        print_commands_that_take(option);
    }
}

void print_mdoc_settings(void)
{
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        if (option->settable == SET_BY_FLAG_ONLY)
            continue;
        printf(".It Ic %s", option->name);
        finish_item(option);
        if (option->settable == SET_OUTSIDE_CHECKOUT)
            puts("Only a file outside the root can set it.");
    }
}
