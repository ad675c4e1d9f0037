#include "manual/completion.h"
#include "manual/parts.h"

#include <stdio.h>
#include <string.h>

/* As compgen takes them, but for the last. */
static const char *const actions[OFFER_COUNT] = {
    [OFFER_NOTHING] = "-W",
    [OFFER_WORDS] = "-W",
    [OFFER_FILES] = "-f",
    [OFFER_DIRECTORIES] = "-d",
    [OFFER_PROGRAMS] = "-c",
    [OFFER_VARIABLES] = "-e",
    [OFFER_COMMAND_LINE] = "command-line",
};

static void print_offer(Offer offer, const Buffer *words)
{
    printf("action=%s choices='%s'", actions[offer], buffer_text(words));
}

static void print_command(const Subcommand *command)
{
    AUTO_BUFFER Buffer words = {0};
    printf("    %s) ", command->name);
    print_offer(offer_for_operands(command, &words), &words);
    printf(" takes_command=%s flags='", strstr(command->operands, "COMMAND") ? "yes" : "no");
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (subcommand_takes(command, id))
            printf(" --%s", options[id].name);
    puts("' ;;");
}

static void print_option(OptionId id)
{
    AUTO_BUFFER Buffer words = {0};
    printf("    --%s", options[id].name);
    if (options[id].letter)
        printf(" | -%c", options[id].letter);
    fputs(") ", stdout);
    print_offer(offer_for_option(id, &words), &words);
    puts(" ;;");
}

void print_bash_tables(void)
{
    puts("_unscathed_command() {\n    case $1 in");
    for (size_t i = 0; i < subcommand_count; i++)
        print_command(&subcommands[i]);
    fputs("    *) action=-W flags='--help --version' choices='", stdout);
    for (size_t i = 0; i < subcommand_count; i++)
        printf(" %s", subcommands[i].name);
    puts("' ;;\n    esac\n}\n\n_unscathed_value() {\n    case $1 in");
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (options[id].value_name)
            print_option(id);
    puts("    *) return 1 ;;\n    esac\n}");
}
