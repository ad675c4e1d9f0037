#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "report/proposal.h"
#include "store/inventory.h"
#include "store/redact.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define BASELINE_NAME "unscathed-baseline.json"

static int check_destination(const Context *context, const char *path, Error *error)
{
    struct stat info;
    if (lstat(path, &info) == 0 && !choices_last(&context->choices, OPTION_FORCE))
        return FAIL(error, STAGE_USAGE, "%s exists already; add --force to replace it", path);
    if (faccessat(AT_FDCWD, context->root, W_OK, AT_EACCESS) < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot write %s", path);
    return 0;
}

/* Leaves the inventory in `fd`, and returns the suite's status. */
static int run_in_shadow(const Choices *flags, const StringList *command, int fd, Error *error)
{
    Arguments arguments = {.operands = *command};
    AUTO_FREE char *output = format_text("/dev/fd/%d", fd);
    choices_add(&arguments.flags, OPTION_QUIET, NULL, NULL);
    choices_add_all(&arguments.flags, flags);
    choices_add(&arguments.flags, OPTION_OUTPUT, output, NULL);
    const int status = command_arm(&arguments, error);
    choices_free(&arguments.flags);
    return status;
}

static int save(const Buffer *text, const char *path, Error *error)
{
    AUTO_CLOSE int draft = or_errno(memfd_create("config", MFD_CLOEXEC));
    int result = draft < 0 ? draft : write_all(draft, text->data, text->length);
    if (result == 0)
        result = publish_file(draft, path, 0666);
    return result < 0 ? FAIL_ERRNO(error, STAGE_RECORD, result, "cannot write %s", path) : 0;
}

/* The options that the config was made under, for a command that takes `groups`. */
static void append_options(Buffer *out, const Choices *flags, unsigned groups)
{
    AUTO_LIST StringList environment = {0};
    AUTO_REDACTOR Redactor redactor = {0};
    if (!choices_last(flags, OPTION_NO_REDACT))
        environment_inherit(&environment);
    redactor_learn(&redactor, &environment);
    for (size_t i = 0; i < flags->count; i++) {
        const Choice *const flag = &flags->items[i];
        if (flag->option == OPTION_NO_CONFIG || !(options[flag->option].group & groups))
            continue;
        buffer_printf(out, " --%s%s", options[flag->option].name, flag->value ? " " : "");
        AUTO_FREE char *value = flag->value ? redact_path(&redactor, flag->value) : NULL;
        if (value)
            append_shell_word(out, value);
    }
}

static void print_run(const char *start, const Choices *flags, unsigned groups,
                      const StringList *command)
{
    AUTO_BUFFER Buffer line = {0};
    append_options(&line, flags, groups | GROUP_POLICY | GROUP_RUN | GROUP_COMMON);
    buffer_append_text(&line, " -- ");
    append_shell_words(&line, command);
    printf("  unscathed %s%s\n", start, buffer_text(&line));
}

static void print_gate(const Proposal *proposal, const Choices *flags, const StringList *command)
{
    if (proposal->escape_count == 0) {
        puts("\nNothing else escaped. The gate:\n");
        print_run("audit", flags, 0, command);
        return;
    }
    AUTO_BUFFER Buffer common = {0};
    append_options(&common, flags, GROUP_COMMON);
    printf("\n%zu escape%s left, and listed there in comments. Record %s as known, and commit both "
           "files:\n\n",
           proposal->escape_count, proposal->escape_count == 1 ? " is" : "s are",
           proposal->escape_count == 1 ? "it" : "them");
    print_run("arm -q", flags, GROUP_SHADOW, command);
    printf("  unscathed report%s --format baseline > " BASELINE_NAME "\n", buffer_text(&common));
    puts("\nThe gate, which fails only on a new escape:\n");
    print_run("arm --check --baseline " BASELINE_NAME, flags, GROUP_SHADOW, command);
}

static void print_outcome(const Proposal *proposal, const char *path, int status, size_t gaps)
{
    AUTO_BUFFER Buffer name = {0};
    append_printable(&name, path);
    printf("unscathed: wrote %s with %zu rule%s\n", buffer_text(&name), proposal->rule_count,
           plural(proposal->rule_count));
    if (status != 0)
        printf("unscathed: the config is partial: the suite failed with status %d; once it "
               "passes, run init again with --force\n",
               status);
    if (gaps > 0)
        printf("unscathed: the run had %zu gap%s, which would fail the gate; see 'unscathed "
               "report'\n",
               gaps, plural(gaps));
}

static int propose(const Context *context, const StringList *command, Error *error)
{
    AUTO_FREE char *path = path_join(context->root, CONFIG_NAME);
    if (check_destination(context, path, error) < 0)
        return -1;
    AUTO_CLOSE int fd = memfd_create("inventory", MFD_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot keep the inventory");
    const int status = run_in_shadow(&context->choices, command, fd, error);
    if (status < 0 || lseek(fd, 0, SEEK_END) <= 0)
        return status;
    AUTO_RUN Run run = {0};
    if (inventory_open(fd, "the inventory", &run, error) < 0)
        return -1;
    if (!run_has_started(&run))
        return status;
    Proposal proposal = {0};
    proposal_make(&run, status != 0, &proposal);
    const size_t gaps = run_count(&run, SECTION_GAPS);
    const bool is_saved = run_check(&run, error) == 0 && save(&proposal.text, path, error) == 0;
    if (is_saved) {
        print_outcome(&proposal, path, status, gaps);
        print_gate(&proposal, &context->choices, &run.head.argv);
    }
    buffer_free(&proposal.text);
    return is_saved ? status : -1;
}

int command_init(const Arguments *arguments, Error *error)
{
    if (arguments->operands.count == 0)
        return FAIL(error, STAGE_USAGE,
                    "init needs the command that runs the tests, as in: unscathed init -- make "
                    "check");
    Choices flags = {0};
    choices_add_all(&flags, &arguments->flags);
    choices_add(&flags, OPTION_NO_CONFIG, NULL, NULL);
    AUTO_CONTEXT Context context = {0};
    int status = context_open_project(&context, &flags, error);
    if (status == 0)
        status = propose(&context, &arguments->operands, error);
    choices_free(&flags);
    return status;
}
