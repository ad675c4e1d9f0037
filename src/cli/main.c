#include "config.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/help.h"

#include <jansson.h>
#include <unistd.h>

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
        help_print_command(command, stdout);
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
    help_print_overview(stdout);
    return 0;
}

/* Jansson would leave out what it has no memory for, and a report would be false. */
static void *allocate_for_json(size_t size)
{
    return reallocate(NULL, size, 1);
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
