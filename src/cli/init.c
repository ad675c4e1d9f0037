#include "analysis/baseline.h"
#include "analysis/name_form.h"
#include "analysis/varying_names.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "policy/config_line.h"
#include "report/comparison.h"
#include "report/fresh_clone.h"
#include "report/proposal.h"
#include "run/inheritance.h"
#include "store/inventory.h"
#include "store/redact.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define BASELINE_NAME "unscathed-baseline.json"

enum {
    MOST_LISTED = 5
};

static int check_destination(const Context *context, const char *path, Error *error)
{
    struct stat info;
    if (lstat(path, &info) == 0 && !choices_last(&context->choices, OPTION_FORCE))
        return FAIL(error, STAGE_USAGE, "%s exists already; add --force to replace it", path);
    if (faccessat(AT_FDCWD, context->root, W_OK, AT_EACCESS) < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot write %s", path);
    return 0;
}

/* One run in the shadow. `run` stays closed if the suite never started. */
typedef struct {
    int status;
    Run run;
} Attempt;

/* Each of the `values`, which are as in a config file, is given to `option`. */
static int run_in_shadow(const Context *context, const StringList *command, OptionId option,
                         const StringList *values, Attempt *attempt, Error *error)
{
    AUTO_CLOSE int fd = memfd_create("inventory", MFD_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot keep the inventory");
    Arguments arguments = {.operands = *command};
    AUTO_FREE char *output = format_text("/dev/fd/%d", fd);
    choices_add(&arguments.flags, OPTION_QUIET, NULL, NULL);
    choices_add_all(&arguments.flags, &context->choices);
    choices_add(&arguments.flags, OPTION_OUTPUT, output, NULL);
    for (size_t i = 0; i < values->count; i++) {
        AUTO_FREE char *rest = format_text(" %s", values->items[i]);
        AUTO_FREE char *value = NULL;
        if (config_line_value(options[option].name, rest, &value, error) < 0)
            continue;
        const bool is_relative = option == OPTION_GENERATED && !strchr("/~", value[0]);
        Buffer full = {0};
        if (is_relative)
            append_glob_literal(&full, context->root, strlen(context->root));
        buffer_printf(&full, "%s%s", is_relative ? "/" : "", value);
        choices_add(&arguments.flags, option, buffer_text(&full), NULL);
        buffer_free(&full);
    }
    run_close(&attempt->run);
    attempt->status = command_arm(&arguments, error);
    choices_free(&arguments.flags);
    if (attempt->status < 0)
        return -1;
    if (lseek(fd, 0, SEEK_END) > 0 && inventory_open(fd, "the inventory", &attempt->run, error) < 0)
        return -1;
    if (attempt->run.source && !run_has_started(&attempt->run))
        run_close(&attempt->run);
    return 0;
}

static bool was_interrupted(int status)
{
    const int signal = status - EXIT_SIGNAL_BASE;
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
}

static void announce(const char *purpose)
{
    fflush(stdout);
    fprintf(stderr, "unscathed: running the tests again, %s\n", purpose);
}

/* Fills in the proposal's `scratch` if the suite passes with those lines, and prints what came of
 * it. Returns the suite's status. */
static int try_scratch(const Context *context, const StringList *command, const Proposal *first,
                       Proposal *proposal, Buffer *outcome, Error *error)
{
    const StringList *const variables = &first->advice.scratch;
    AUTO_BUFFER Buffer lines = {0};
    for (size_t i = 0; i < variables->count; i++)
        buffer_printf(&lines, "%s'scratch %s'", i > 0 ? " and " : "", variables->items[i]);
    AUTO_FREE char *purpose = format_text("with %s", buffer_text(&lines));
    announce(purpose);
    Attempt trial = {0};
    AUTO_PROPOSAL Proposal left = {0};
    const int result = run_in_shadow(context, command, OPTION_SCRATCH, variables, &trial, error);
    if (trial.run.source)
        proposal_make(&trial.run, &left);
    run_close(&trial.run);
    if (result < 0)
        return -1;
    if (trial.status != 0) {
        buffer_printf(outcome, "unscathed: %s is no cure: the suite then fails with status %d\n",
                      buffer_text(&lines), trial.status);
    } else if (left.escape_count < first->escape_count) {
        list_add_all(&proposal->scratch, variables);
        buffer_printf(outcome,
                      "unscathed: with %s the suite passes, and %zu of %zu escape%s left; the "
                      "config has that in a comment\n",
                      buffer_text(&lines), left.escape_count, first->escape_count,
                      first->escape_count == 1 ? " is" : "s are");
    }
    AUTO_LIST StringList sentences = {0};
    advice_describe(&(Advice){.found_again = left.advice.found_again}, &sentences);
    for (size_t i = 0; i < sentences.count; i++)
        buffer_printf(outcome, "unscathed: %s\n", sentences.items[i]);
    return trial.status;
}

/*
 * Runs the suite again where that can tell more. `*attempt` ends as the last run, which had no
 * scratch directory, since that is the one that `report` then finds.
 */
static int learn_more(const Context *context, const StringList *command, Attempt *attempt,
                      Proposal *proposal, Buffer *outcome, Error *error)
{
    AUTO_PROPOSAL Proposal first = {0};
    proposal_make(&attempt->run, &first);
    const bool tries_scratch = first.advice.scratch.count > 0;
    const int status =
        tries_scratch ? try_scratch(context, command, &first, proposal, outcome, error) : 0;
    if (status < 0)
        return -1;
    if (was_interrupted(status)) {
        attempt->status = status;
        run_close(&attempt->run);
        return 0;
    }
    if (!tries_scratch && !run_makes_names(&attempt->run))
        return 0;

    announce("to see which names differ");
    AUTO_RUN Run before = attempt->run;
    attempt->run = (Run){0};
    if (run_in_shadow(context, command, OPTION_GENERATED, &proposal->generated, attempt, error) < 0)
        return -1;
    if (attempt->run.source && !was_interrupted(attempt->status))
        find_varying_names(&before, &attempt->run, &proposal->generated);
    if (proposal->generated.count == 0)
        return 0;
    announce("with those names known");
    return run_in_shadow(context, command, OPTION_GENERATED, &proposal->generated, attempt, error);
}

static int save(const Buffer *text, const char *path, Error *error)
{
    AUTO_CLOSE int draft = or_errno(memfd_create("config", MFD_CLOEXEC));
    int result = draft < 0 ? draft : write_all(draft, text->data, text->length);
    if (result == 0)
        result = publish_file(draft, path, 0666);
    return result < 0 ? FAIL_ERRNO(error, STAGE_RECORD, result, "cannot write %s", path) : 0;
}

/* A run under the config that was just written. */
static int run_with_config(const Context *context, const StringList *command, const Choices *more,
                           Attempt *attempt, Error *error)
{
    AUTO_FREE char *config = path_join(context->root, CONFIG_NAME);
    Context configured = *context;
    configured.choices = (Choices){0};
    choices_add_all(&configured.choices, &context->choices);
    choices_add(&configured.choices, OPTION_CONFIG, config, NULL);
    choices_add_all(&configured.choices, more);
    const int result =
        run_in_shadow(&configured, command, OPTION_GENERATED, &(StringList){0}, attempt, error);
    choices_free(&configured.choices);
    return result;
}

/* A test can find the real home whatever HOME says. */
static void keep_real_home_hidden(const Context *context, Choices *more)
{
    for (size_t i = 0; i < context->choices.count; i++) {
        const Choice *const choice = &context->choices.items[i];
        if (choice->option != OPTION_HIDE || choice->value[0] != '~')
            continue;
        AUTO_BUFFER Buffer pattern = {0};
        append_glob_literal(&pattern, context->home, strlen(context->home));
        buffer_append_text(&pattern, choice->value + 1);
        choices_add(more, OPTION_HIDE, buffer_text(&pattern), NULL);
    }
}

/* Unlike a scratch directory, this home is protected, and is what ~ means in rules and presets. */
static int run_in_empty_home(const Context *context, const StringList *command, Attempt *attempt,
                             Error *error)
{
    const char *const temp = getenv("TMPDIR");
    AUTO_FREE char *top = path_join(temp && temp[0] == '/' ? temp : "/tmp", "home.XXXXXX");
    if (!mkdtemp(top))
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot make %s", top);
    AUTO_FREE char *home = path_join(top, "h");
    AUTO_FREE char *store = path_join(top, "store");
    AUTO_LIST StringList environment = {0};
    environment_inherit(&environment);
    pin_tool_homes(context->home, &environment);
    environment_unset(&environment, "XDG_*_HOME");
    environment_set(&environment, "HOME", home);
    Choices more = {0};
    choices_add(&more, OPTION_STORE, store, NULL);
    keep_real_home_hidden(context, &more);
    char **const inherited = environ;
    environ = environment.items;
    const int result = mkdir(home, 0700) < 0
                           ? FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot make %s", home)
                           : run_with_config(context, command, &more, attempt, error);
    environ = inherited;
    choices_free(&more);
    remove_tree(top);
    return result;
}

/* Caches are allowed as output, since their names change too often for a baseline. */
static int try_empty_home(const Context *context, const StringList *command, Proposal *proposal,
                          Attempt *trial, Error *error)
{
    announce("in an empty home, as CI has");
    if (run_in_empty_home(context, command, trial, error) < 0)
        return -1;
    AUTO_PROPOSAL Proposal more = {0};
    if (trial->status == 0 && trial->run.source)
        proposal_make(&trial->run, &more);
    if (!proposal_add_caches(proposal, &more))
        return 0;
    AUTO_FREE char *path = path_join(context->root, CONFIG_NAME);
    if (save(&proposal->text, path, error) < 0)
        return -1;
    announce("with their caches allowed");
    return run_in_empty_home(context, command, trial, error);
}

/* What the tests do to an empty home, and did not do to the real one in the run `here`. */
static int find_first_uses(const Context *context, const StringList *command, Run *here,
                           Proposal *proposal, Baseline *first_uses, Buffer *failure, Error *error)
{
    Attempt trial = {0};
    AUTO_BASELINE Baseline in_empty = {.rules = IDENTITY_CURRENT};
    AUTO_BASELINE Baseline in_real = {.rules = IDENTITY_CURRENT};
    const int result = try_empty_home(context, command, proposal, &trial, error);
    if (result == 0 && trial.status == 0 && trial.run.source)
        baseline_add_run(&in_empty, &trial.run);
    else if (result == 0)
        buffer_printf(
            failure,
            "unscathed: in an empty home the suite fails with status %d, so what it would make "
            "there is not known\n",
            trial.status);
    run_close(&trial.run);
    baseline_add_run(&in_real, here);
    const Escapes more = baseline_difference(&in_empty, &in_real);
    for (size_t i = 0; i < more.count; i++)
        if (after_prefix(more.items[i].target, "~/"))
            baseline_add(first_uses, &more.items[i]);
    free(more.items);
    return result;
}

static void print_first_uses(const Escapes *escapes)
{
    AUTO_LIST StringList lines = {0};
    describe_escapes(escapes, &lines);
    printf("\nIn an empty home the tests have %zu escape%s that this one hides:\n\n", lines.count,
           plural(lines.count));
    for (size_t i = 0; i < lines.count && i < MOST_LISTED; i++)
        printf("    %s\n", lines.items[i]);
    if (lines.count > MOST_LISTED)
        printf("    and %zu more\n", lines.count - MOST_LISTED);
}

/* Writes `first_uses` along with the escapes that the config leaves in the real home. */
static int record_baseline(const Context *context, const StringList *command,
                           const Escapes *first_uses, Error *error)
{
    AUTO_FREE char *path = path_join(context->working_directory, BASELINE_NAME);
    if (check_destination(context, path, error) < 0)
        return -1;
    AUTO_BASELINE Baseline baseline = {.rules = IDENTITY_CURRENT};
    for (size_t i = 0; i < first_uses->count; i++)
        baseline_add(&baseline, &first_uses->items[i]);
    announce("to record the baseline");
    Attempt attempt = {0};
    int result = run_with_config(context, command, &(Choices){0}, &attempt, error);
    if (result == 0 && (attempt.status != 0 || !attempt.run.source))
        result =
            FAIL(error, STAGE_RECORD, "cannot write %s: this time the suite failed with status %d",
                 path, attempt.status);
    if (result == 0) {
        baseline_add_run(&baseline, &attempt.run);
        result = run_check(&attempt.run, error);
    }
    run_close(&attempt.run);
    if (result < 0)
        return -1;
    AUTO_FREE char *text = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&text, &length);
    if (!out)
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot write %s", path);
    baseline_write(baseline_sorted(&baseline), &baseline.directories, &baseline.survivors,
                   baseline.rules, out);
    fclose(out);
    return save(&(Buffer){.data = text, .length = length}, path, error);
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

static void print_baseline_gate(const Choices *flags, const StringList *command)
{
    puts("\nThe gate, which fails only on a new escape:\n");
    print_run("arm --check --baseline " BASELINE_NAME, flags, GROUP_SHADOW, command);
}

static void print_gate(const Proposal *proposal, const Choices *flags, const StringList *command)
{
    if (proposal->escape_count + proposal->directory_count == 0) {
        puts("\nNothing else escaped. The gate:\n");
        print_run("audit", flags, 0, command);
        return;
    }
    AUTO_BUFFER Buffer common = {0};
    append_options(&common, flags, GROUP_COMMON);
    if (proposal->escape_count == 0)
        puts("\nThe tests make directories in a home that lacks them. Record those as known, and "
             "commit both files:\n");
    else
        printf("\n%zu escape%s left, and listed there in comments. Record %s as known, and commit "
               "both "
               "files:\n\n",
               proposal->escape_count, proposal->escape_count == 1 ? " is" : "s are",
               proposal->escape_count == 1 ? "it" : "them");
    print_run("arm -q", flags, GROUP_SHADOW, command);
    printf("  unscathed report%s --format baseline > " BASELINE_NAME "\n", buffer_text(&common));
    print_baseline_gate(flags, command);
}

static void print_outcome(const Proposal *proposal, const char *path, int status, size_t gaps)
{
    AUTO_BUFFER Buffer name = {0};
    append_printable(&name, path);
    printf("unscathed: wrote %s with %zu rule%s\n", buffer_text(&name), proposal->rules.count,
           plural(proposal->rules.count));
    if (status != 0)
        printf("unscathed: the config is partial: the suite failed with status %d; once it "
               "passes, run init again with --force\n",
               status);
    if (gaps > 0)
        printf("unscathed: the run had %zu gap%s, which would fail the gate; see 'unscathed "
               "report'\n",
               gaps, plural(gaps));
}

static int write_proposal(const Context *context, const StringList *command, const char *path,
                          Attempt *attempt, Proposal *proposal, const Buffer *outcome, Error *error)
{
    Run *const run = &attempt->run;
    proposal->is_partial = attempt->status != 0;
    proposal_make(run, proposal);
    const size_t gaps = run_count(run, SECTION_GAPS);
    AUTO_BUFFER Buffer warning = {0};
    append_fresh_clone_warning(&warning, run);
    if (run_check(run, error) < 0 || save(&proposal->text, path, error) < 0)
        return -1;
    /* No one run shows what both homes need, so then the baseline is written here. */
    AUTO_BASELINE Baseline first_uses = {.rules = IDENTITY_CURRENT};
    AUTO_BUFFER Buffer failure = {0};
    if (!proposal->is_partial &&
        (find_first_uses(context, command, run, proposal, &first_uses, &failure, error) < 0 ||
         (first_uses.escapes.count > 0 &&
          record_baseline(context, command, &first_uses.escapes, error) < 0)))
        return -1;
    print_outcome(proposal, path, attempt->status, gaps);
    fputs(buffer_text(&failure), stdout);
    fputs(buffer_text(&warning), stdout);
    fputs(buffer_text(outcome), stdout);
    /* What was tried has been told of. */
    Advice untried = proposal->advice;
    untried.scratch.count = outcome->length > 0 ? 0 : untried.scratch.count;
    AUTO_LIST StringList sentences = {0};
    advice_describe(&untried, &sentences);
    for (size_t i = 0; i < sentences.count; i++)
        printf("unscathed: %s\n", sentences.items[i]);
    if (first_uses.escapes.count > 0) {
        print_first_uses(&first_uses.escapes);
        puts("\n" BASELINE_NAME " now has the escapes of both homes. Commit both files.");
        print_baseline_gate(&context->choices, &run->head.argv);
    } else if (!proposal->is_partial) {
        print_gate(proposal, &context->choices, &run->head.argv);
    }
    return 0;
}

static int propose(const Context *context, const StringList *command, Error *error)
{
    AUTO_FREE char *path = path_join(context->root, CONFIG_NAME);
    if (check_destination(context, path, error) < 0)
        return -1;
    AUTO_PROPOSAL Proposal proposal = {0};
    AUTO_BUFFER Buffer outcome = {0};
    Attempt attempt = {0};
    int result =
        run_in_shadow(context, command, OPTION_GENERATED, &proposal.generated, &attempt, error);
    if (result == 0 && attempt.run.source && attempt.status == 0)
        result = learn_more(context, command, &attempt, &proposal, &outcome, error);
    if (result == 0 && attempt.run.source)
        result = write_proposal(context, command, path, &attempt, &proposal, &outcome, error);
    run_close(&attempt.run);
    return result < 0 ? -1 : attempt.status;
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
