#include "cli/commands.h"

#include "base/text.h"

const Subcommand subcommands[] = {
    {
        .name = "audit",
        .operands = "[--] COMMAND...",
        .summary = "run a command, block every escape, and fail if there was one",
        .details =
            "An escape is a write, signal, connection or system change that the policy\n"
            "does not allow. Everything is protected, the checkout included, except a\n"
            "private TMPDIR, what the run itself makes in /tmp, the files that known test\n"
            "runners need, and what you allow.\n"
            "\n"
            "A PATTERN is a path, which covers all below it (build/, ~/.cache/app/), a\n"
            "glob ('**/*.log'), or a target (tcp:localhost:5432, unix:/run/app.sock).\n"
            "An address may be a range ('tcp:10.0.0.0/8:*', 'udp:[fd00::/8]:53').\n"
            "unscathed.conf in the root holds options too, one a line, without dashes.\n"
            "There, the rules below a line [test NAME] hold only for the tests of that name.\n"
            "\n"
            "Exit status, the first that applies:\n"
            "  125       unscathed itself failed\n"
            "  123       there was an escape, even if COMMAND passed\n"
            "  122       no escape was seen, but something could not be seen\n"
            "  124       the timeout ran out\n"
            "  126, 127  COMMAND cannot be run, or is not found\n"
            "  else      COMMAND's own, or 128+N if signal N killed it\n",
        .examples = "  unscathed audit -- pytest -q\n"
                    "  unscathed audit --allow build/ --deny build/golden/ -- make check\n"
                    "  unscathed audit --allow tcp:localhost:5432 -o inventory.json -- npm test\n"
                    "  unscathed audit --hide ~/.ssh --timeout 600 -- cargo test\n",
        .groups = GROUP_POLICY | GROUP_RUN | GROUP_COMMON,
        .wraps_command = true,
        .run = command_audit,
    },
    {
        .name = "arm",
        .operands = "[--] COMMAND...",
        .summary = "record only: all seems to succeed, and the host stays untouched",
        .details =
            "Every write lands in a throw-away shadow of the file system, where later reads\n"
            "see it. Signals and system-wide changes are faked, and connections to the\n"
            "outside are refused unless --live names them. The report says what each file\n"
            "would have become.\n"
            "\n"
            "The exit status is COMMAND's own, so that a mutation tool still sees the\n"
            "suite's verdict. With --check it is as for audit.\n",
        .examples = "  unscathed arm -- pytest -q\n"
                    "  unscathed arm --stub sh --sentinel HOME=tests/home -- pytest -q\n"
                    "  unscathed arm --check --allow out/ --keep out/junit.xml -- make check\n"
                    "  unscathed arm --check --keep-allowed -- npm test\n",
        .groups = GROUP_POLICY | GROUP_RUN | GROUP_SHADOW | GROUP_COMMON,
        .wraps_command = true,
        .run = command_arm,
    },
    {
        .name = "watch",
        .operands = "[--] COMMAND...",
        .summary = "let it all happen for real, and keep what it destroys",
        .details =
            "Before a call may change or remove a file, the file is saved in the store. If\n"
            "that cannot be done the call is refused, and it is a gap. Signals, connections\n"
            "and system-wide changes really happen, and cannot be undone.\n"
            "\n"
            "The exit status is COMMAND's own. With --check it is as for audit.\n",
        .examples = "  unscathed watch -- pytest -q\n"
                    "  unscathed watch --check --max-file-size 100M -- make check\n",
        .groups = GROUP_POLICY | GROUP_RUN | GROUP_WATCH | GROUP_COMMON,
        .wraps_command = true,
        .run = command_watch,
    },
    {
        .name = "replay",
        .operands = "PATH",
        .summary = "tell who changed a file, and what it held at each step",
        .details =
            "Version 0 is the file before the run, and each later one is what one call left\n"
            "behind. For a directory it lists what changed below it, and for an audit the\n"
            "attempts that were blocked. The default run is the newest that touched PATH.\n",
        .examples = "  unscathed replay ~/.app/config.toml\n"
                    "  unscathed replay --at 0 ~/.app/config.toml | less\n"
                    "  unscathed replay --from inventory.json --json data/\n",
        .groups = GROUP_HISTORY | GROUP_REPLAY | GROUP_COMMON,
        .run = command_replay,
    },
    {
        .name = "restore",
        .operands = "PATH... | --all",
        .summary = "put back what a watch run destroyed",
        .details =
            "Each PATH, with all below it, becomes what it was before the run: what the run\n"
            "made there is removed. --all does so for every protected path of the newest\n"
            "watch run. Copies are checked first, later work is spared unless you give\n"
            "--force, and what is overwritten is saved, so that a restore can be undone.\n",
        .examples = "  unscathed restore ~/.app/config.toml\n"
                    "  unscathed restore --all --dry-run\n"
                    "  unscathed restore --at 2 --to old.toml ~/.app/config.toml\n",
        .groups = GROUP_HISTORY | GROUP_RESTORE | GROUP_COMMON,
        .run = command_restore,
    },
    {
        .name = "survey",
        .operands = "[REGISTRY...] [-- COMMAND...]",
        .summary = "one arm for each mutation: its verdict, and its new escapes",
        .details =
            "A REGISTRY is a JSON list of find-and-replace mutations, a unified diff, or a\n"
            "report in the mutation-testing-report format. Each mutation is made only in a\n"
            "shadow of its own. COMMAND, run in the root, overrides the registries' commands.\n"
            "--guards needs no registry: it forces each check that a test trips.\n"
            "--timeout is for each run; by default it follows from the control run's time.\n"
            "\n"
            "Exit status, the first that applies:\n"
            "  125    a registry is invalid, the control run is red, or unscathed failed\n"
            "  128+N  signal N stopped the survey; the verdicts so far are kept\n"
            "  123    a mutant had an escape that the control did not\n"
            "  122    something could not be seen\n"
            "  1      a registry's mutant was not killed\n",
        .examples = "  unscathed survey --guards src/ -- pytest\n"
                    "  unscathed survey -j4 mutations.json\n"
                    "  unscathed survey mutants.out/diff/*.diff -- cargo test\n"
                    "  unscathed survey --shard 1/4 -o shard-1.json mutation.json -- npm test\n",
        .groups = GROUP_POLICY | GROUP_RUN | GROUP_SHADOW | GROUP_SURVEY | GROUP_COMMON,
        .except = "keep keep-allowed",
        .run = command_survey,
    },
    {
        .name = "merge",
        .operands = "-o OUT FILE...",
        .summary = "join the inventories, or the surveys, of several shards",
        .details = "The exit status says only whether they could be joined.\n",
        .examples = "  unscathed merge -o all.json shard-*.json\n",
        .groups = GROUP_MERGE | GROUP_COMMON,
        .run = command_merge,
    },
    {
        .name = "report",
        .operands = "[RUN]",
        .summary = "show what a run did",
        .details =
            "RUN is the id of a stored run, or an inventory file. The default is the\n"
            "newest run in the store. The formats:\n"
            "  text, json              the report, and the document itself\n"
            "  sarif, junit, markdown  for code scanning, a CI's test tab, a job summary\n"
            "  html                    one page that needs no network\n"
            "  baseline                the escapes, as a file to commit and give --baseline\n"
            "  mutation                a survey, in the mutation-testing-report format\n"
            "  output                  what one run of a survey printed\n",
        .examples = "  unscathed report\n"
                    "  unscathed report --all inventory.json\n"
                    "  unscathed report --format json | jq '.effects[] | select(.escape)'\n",
        .groups = GROUP_REPORT | GROUP_COMMON,
        .run = command_report,
    },
    {
        .name = "init",
        .operands = "[--] COMMAND...",
        .summary = "run the tests in the shadow, and write a commented unscathed.conf",
        .details =
            "It allows new output in the root or in ~/.cache, and what is rewritten in\n"
            "directories that git ignores. Every other escape is listed in a comment. It\n"
            "runs COMMAND again, to try an empty home and to see which names differ. If an\n"
            "empty home shows more escapes, it also writes unscathed-baseline.json. It ends\n"
            "with the command to put into CI, and exits with COMMAND's status.\n",
        .examples = "  unscathed init -- pytest -q\n"
                    "  unscathed init --force -- make check\n",
        .groups = GROUP_POLICY | GROUP_RUN | GROUP_SHADOW | GROUP_INIT | GROUP_COMMON,
        .except = "config output keep keep-allowed baseline check",
        .wraps_command = true,
        .run = command_init,
    },
    {
        .name = "diff",
        .operands = "OLD NEW",
        .summary = "list the escapes that one run adds to another, and those it drops",
        .details = "Each is a stored run's id, an inventory or a baseline. The exit status is 123\n"
                   "if NEW has an escape that OLD does not, else 122 if NEW was cut short, and\n"
                   "else 0.\n",
        .examples = "  unscathed diff unscathed-baseline.json inventory.json\n",
        .groups = GROUP_COMMON,
        .run = command_diff,
    },
    {
        .name = "doctor",
        .operands = "",
        .summary = "try what unscathed needs of this machine, and say how to fix it",
        .details =
            "It tries ptrace, seccomp and Landlock, then a real audit and each shadow in a\n"
            "temp directory. The exit status is 125 if that audit fails, and else 0.\n"
            "With --store, whose DIR may be left out, it also checks every log and saved copy,\n"
            "names the files that can no longer be restored, and then exits 125 too.\n",
        .examples = "  unscathed doctor\n"
                    "  unscathed doctor --store\n",
        .takes_bare_store = true,
        .groups = GROUP_COMMON,
        .run = command_doctor,
    },
    {
        .name = "explain",
        .operands = "TARGET...",
        .summary = "give the verdict for a target, and the rule and line behind it",
        .details = "TARGET is a path, which need not exist, or a socket, process or system change\n"
                   "as a report spells it. Nothing is run, changed or connected to.\n"
                   "Each [test NAME] section that changes the answer gets an entry of its own.\n",
        .examples = "  unscathed explain ~/.app/config.toml\n"
                    "  unscathed explain --allow '**/*.log' data/run.log\n"
                    "  unscathed explain tcp:127.0.0.1:5432\n",
        .groups = GROUP_POLICY | GROUP_COMMON,
        .run = command_explain,
    },
    {
        .name = "hook",
        .operands = "RUNNER",
        .summary = "print a few lines that name a runner's tests under --no-hooks",
        .details = "RUNNER is node, jest, vitest or unittest. The first lines of the hook say\n"
                   "where to put it. Without --no-hooks, no runner needs one.\n",
        .examples = "  unscathed hook node > unscathed-hook.cjs\n"
                    "  unscathed audit -- node --require ./unscathed-hook.cjs --test\n",
        .groups = GROUP_COMMON,
        .run = command_hook,
    },
    {
        .name = "runs",
        .operands = "",
        .summary = "list the stored runs, oldest first",
        .details = "RESULT is a run's verdict, or says that it is still running or was killed.\n",
        .examples = "  unscathed runs\n"
                    "  unscathed runs --store .ci/store\n",
        .groups = GROUP_COMMON,
        .run = command_runs,
    },
    {
        .name = "gc",
        .operands = "",
        .summary = "prune the store, and clear what killed runs left",
        .details = "It removes the temp directories of your killed runs from $TMPDIR, /tmp and\n"
                   "/var/tmp, the runs before the newest 200, and saved files that no run needs.\n"
                   "A watch run that holds the only copy of something goes only by --older-than.\n"
                   "A run that is still going is never touched.\n",
        .examples = "  unscathed gc\n"
                    "  unscathed gc --older-than 30d\n",
        .groups = GROUP_GC | GROUP_COMMON,
        .run = command_gc,
    },
};

const size_t subcommand_count = COUNT_OF(subcommands);

const Subcommand *subcommand_named(const char *name, Error *error)
{
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < subcommand_count; i++) {
        if (same_text(subcommands[i].name, name))
            return &subcommands[i];
        suggestion_consider(&suggestion, subcommands[i].name);
    }
    if (name[0] == '-')
        error_describe(error, STAGE_USAGE,
                       "a command must come before '%s', as in: unscathed audit -- COMMAND", name);
    else if (suggestion.best)
        error_describe(error, STAGE_USAGE, "there is no command '%s'; did you mean '%s'?", name,
                       suggestion.best);
    else
        error_describe(error, STAGE_USAGE,
                       "there is no command '%s'; to guard a program, write 'unscathed audit -- "
                       "%s', or see 'unscathed --help'",
                       name, name);
    return NULL;
}

bool subcommand_takes(const Subcommand *command, OptionId option)
{
    return (options[option].group & command->groups) &&
           !(command->except && is_one_of(options[option].name, command->except));
}

typedef struct {
    const Subcommand *command;
    char *const *next;
    Arguments *arguments;
} Parser;

static int check_known(const Parser *parser, OptionId id, const char *typed, Error *error)
{
    const Subcommand *const command = parser->command;
    if (id != OPTION_COUNT && subcommand_takes(command, id))
        return 0;
    const char *const meant = option_suggest(typed + strspn(typed, "-"), command->groups);
    if (meant && id == OPTION_COUNT)
        return FAIL(error, STAGE_USAGE, "%s has no option '%s'; did you mean '--%s'?",
                    command->name, typed, meant);
    return FAIL(error, STAGE_USAGE, "%s has no option '%s'; see 'unscathed %s --help'",
                command->name, typed, command->name);
}

/* `attached` is a value in the same word as the option, or NULL. */
static int take_option(Parser *parser, OptionId id, const char *attached, Error *error)
{
    const Option *const option = &options[id];
    const char *value = attached;
    if (!option->value_name && attached)
        return FAIL(error, STAGE_USAGE, "--%s takes no value; leave out '=%s'", option->name,
                    attached);
    if (option->value_name && !attached && *parser->next && !after_prefix(*parser->next, "--"))
        value = *parser->next++;
    if (id == OPTION_STORE && !value && parser->command->takes_bare_store)
        id = OPTION_CHECK;
    else if (option->value_name && (!value || !*value))
        return FAIL(error, STAGE_USAGE, "the value of --%s is %s; write --%s %s", option->name,
                    value ? "empty" : "missing", option->name, option->value_name);
    choices_add(&parser->arguments->flags, id, value, NULL);
    return 0;
}

static int parse_long(Parser *parser, const char *word, Error *error)
{
    const size_t length = strcspn(word, "=");
    AUTO_FREE char *typed = copy_prefix(word, length);
    const OptionId id = option_named(typed + 2);
    if (check_known(parser, id, typed, error) < 0)
        return -1;
    return take_option(parser, id, word[length] ? word + length + 1 : NULL, error);
}

static int parse_letters(Parser *parser, const char *word, Error *error)
{
    if (option_named(word + 1) != OPTION_COUNT) /* -output would otherwise be -o utput */
        return FAIL(error, STAGE_USAGE, "'%s' needs two dashes; write -%s", word, word);
    for (const char *letter = word + 1; *letter; letter++) {
        const OptionId id = option_with_letter(*letter);
        if (check_known(parser, id, word, error) < 0)
            return -1;
        if (options[id].value_name)
            return take_option(parser, id, letter[1] ? letter + 1 + (letter[1] == '=') : NULL,
                               error);
        choices_add(&parser->arguments->flags, id, NULL, NULL);
    }
    return 0;
}

int arguments_parse(const Subcommand *command, char *const *words, Arguments *arguments,
                    Error *error)
{
    Parser parser = {command, words, arguments};
    bool takes_options = true;
    bool has_dashes = false;
    while (*parser.next) {
        const char *const word = *parser.next++;
        if (!takes_options || word[0] != '-' || word[1] == '\0') {
            list_add(&arguments->operands, word);
            arguments->after_dashes += has_dashes;
            takes_options &= !command->wraps_command;
        } else if (same_text(word, "--")) {
            takes_options = false;
            has_dashes = true;
        } else if ((word[1] == '-' ? parse_long : parse_letters)(&parser, word, error) < 0) {
            return -1;
        }
    }
    return 0;
}

void arguments_free(Arguments *arguments)
{
    choices_free(&arguments->flags);
    list_free(&arguments->operands);
}
