#include "cli/help.h"

#include "base/buffer.h"

#include <string.h>

void help_print_overview(FILE *out)
{
    fputs("Usage: unscathed COMMAND [OPTIONS] ...\n"
          "\n"
          "Keeps a test suite from changing anything outside its own scratch space.\n"
          "\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < subcommand_count; i++)
        fprintf(out, "  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\nExamples:\n", out);
    for (size_t i = 0; i < subcommand_count; i++)
        fprintf(out, "%.*s\n", (int)strcspn(subcommands[i].examples, "\n"),
                subcommands[i].examples);
    fputs("\n"
          "'unscathed COMMAND --help' lists a command's options, with more examples.\n"
          "'unscathed --version' prints the version.\n",
          out);
}

static void print_option(const Option *option, FILE *out)
{
    AUTO_BUFFER Buffer spelling = {0};
    if (option->letter)
        buffer_printf(&spelling, "-%c, --%s", option->letter, option->name);
    else
        buffer_printf(&spelling, "    --%s", option->name);
    if (option->value_name)
        buffer_printf(&spelling, " %s", option->value_name);
    fprintf(out, "  %-23s %s\n", buffer_text(&spelling), option->help);
}

void help_print_command(const Subcommand *command, FILE *out)
{
    fprintf(out, "Usage: unscathed %s [OPTIONS]%s%s\n  %s\n\n%s\nOptions:\n", command->name,
            *command->operands ? " " : "", command->operands, command->summary, command->details);
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (subcommand_takes(command, id))
            print_option(&options[id], out);
    fprintf(out, "\nExamples:\n%s", command->examples);
}
