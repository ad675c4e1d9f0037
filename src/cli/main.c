#include "config.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_overview(void)
{
    fputs("Usage: unscathed COMMAND [OPTIONS] ...\n"
          "\n"
          "Keeps a test suite from changing anything outside its own scratch space.\n"
          "\n"
          "Commands:\n",
          stdout);
    for (size_t i = 0; i < subcommand_count; i++)
        printf("  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\nExamples:\n", stdout);
    for (size_t i = 0; i < subcommand_count; i++)
        printf("%.*s\n", (int)strcspn(subcommands[i].examples, "\n"), subcommands[i].examples);
    fputs("\n"
          "'unscathed COMMAND --help' lists a command's options, with more examples.\n"
          "'unscathed --version' prints the version.\n",
          stdout);
}

static void print_option(const Option *option)
{
    AUTO_BUFFER Buffer spelling = {0};
    if (option->letter)
        buffer_printf(&spelling, "-%c, --%s", option->letter, option->name);
    else
        buffer_printf(&spelling, "    --%s", option->name);
    if (option->value_name)
        buffer_printf(&spelling, " %s", option->value_name);
    printf("  %-23s %s\n", buffer_text(&spelling), option->help);
}

static void print_command_help(const Subcommand *command)
{
    printf("Usage: unscathed %s [OPTIONS]%s%s\n  %s\n\n%s\nOptions:\n", command->name,
           *command->operands ? " " : "", command->operands, command->summary, command->details);
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (subcommand_takes(command, id))
            print_option(&options[id]);
    printf("\nExamples:\n%s", command->examples);
}

/*
 * Otherwise a file of ours could become descriptor 2 and take in our messages. The plugs close on
 * exec, so COMMAND finds its descriptors as the caller left them.
 */
static int plug_standard_descriptors(Error *error)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) < 0)
            return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot open /dev/null");
    return 0;
}

static int run_subcommand(char *const *words, bool wants_help, Error *error)
{
    const Subcommand *const command = subcommand_named(words[0], error);
    if (!command)
        return -1;
    Arguments arguments = {0};
    int status = arguments_parse(command, words + 1, &arguments, error);
    if (status == 0 && (wants_help || choices_last(&arguments.flags, OPTION_HELP)))
        print_command_help(command);
    else if (status == 0)
        status = command->run(&arguments, error);
    arguments_free(&arguments);
    return status;
}

static int dispatch(char *const *words, Error *error)
{
    if (!words[0])
        return FAIL(error, STAGE_USAGE,
                    "name a command, as in 'unscathed audit -- make check', or see 'unscathed "
                    "--help'");
    if (is_one_of(words[0], "--version -V")) {
        puts("unscathed " PACKAGE_VERSION);
        return 0;
    }
    if (!is_one_of(words[0], "--help -h help"))
        return run_subcommand(words, false, error);
    if (words[1])
        return run_subcommand(words + 1, true, error);
    print_overview();
    return 0;
}

/* Jansson would leave out what it has no memory for, and a report would be false. */
static void *allocate_for_json(size_t size)
{
    return allocated(malloc(size ? size : 1));
}

int main(int argc, char **argv)
{
    Error error;
    json_set_alloc_funcs(allocate_for_json, free);
    int status = plug_standard_descriptors(&error);
    if (status == 0)
        status = dispatch(argv + (argc > 0), &error);
    if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
        status = FAIL_ERRNO(&error, STAGE_RECORD, errno, "cannot write to standard output");
    return status < 0 ? error_print(&error) : status;
}
