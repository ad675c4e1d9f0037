#include "report/rerun.h"

#include "base/pathname.h"
#include "base/text.h"
#include "runner/runner.h"
#include "store/json_read.h"

/* Programs that start the command in their arguments. In "make pytest" the word is no program. */
static bool is_launcher(const char *word)
{
    const char *const name = path_base(word);
    return after_prefix(name, "python") || matches_one_of(name, "php php[0-9]*") ||
           is_one_of(name, "uv uvx poetry pdm pipenv hatch pixi conda coverage npx bunx pnpm yarn "
                           "node perl bash env nice timeout xvfb-run");
}

size_t launcher_length(const StringList *argv, const char *programs)
{
    for (size_t i = 0; i < argv->count && (i == 0 || is_launcher(argv->items[0])); i++)
        if (is_one_of(path_base(argv->items[i]), programs) &&
            (i == 0 || !is_one_of(argv->items[i - 1], "-c --with")))
            return i + 1;
    return 0;
}

/* The commands that led to an escape. */
typedef struct {
    const RanCommand *first;
    const RanCommand *runner; /* the outermost that starts the runner, or NULL */
    const RanCommand *inner;  /* likewise the innermost */
    const RanCommand *test;   /* the one that the innermost such command started, or NULL */
    const RanCommand *host;   /* the innermost that no test started, or NULL */
} Ancestry;

static Ancestry find_ancestry(const CommandTree *command_tree, CommandId command,
                              const char *programs)
{
    Ancestry ancestry = {0};
    for (size_t step = 0; step < DEEPEST_COMMAND_TREE; step++) {
        const RanCommand *const invocation = command_tree_find(command_tree, command);
        if (!invocation)
            break;
        if (launcher_length(&invocation->argv, programs) > 0) {
            ancestry.test = ancestry.runner ? ancestry.test : ancestry.first;
            ancestry.inner = ancestry.inner ? ancestry.inner : invocation;
            ancestry.runner = invocation;
        }
        if (!ancestry.host && !invocation->is_of_hooked_test)
            ancestry.host = invocation;
        ancestry.first = invocation;
        command = invocation->parent;
    }
    return ancestry;
}

static bool is_listed(const char *word, const char *list)
{
    return list && matches_one_of(word, list);
}

static void add_kept_options(const RerunRow *row, const StringList *argv, size_t from,
                             StringList *words)
{
    for (size_t i = from; i < argv->count && !same_text(argv->items[i], "--"); i++) {
        const char *const word = argv->items[i];
        AUTO_FREE char *name = copy_prefix(word, strcspn(word, "="));
        if (is_listed(word, row->kept_options) && i + 1 < argv->count) {
            list_add(words, word);
            list_add(words, argv->items[++i]);
        } else if (is_listed(word, row->kept_flags) || is_listed(name, row->kept_options)) {
            list_add(words, word);
        }
    }
}

static bool add_runner(const RerunRow *row, const RanCommand *invocation, const char *programs,
                       Rerun *rerun)
{
    StringList *const words = &rerun->words;
    const size_t length = invocation ? launcher_length(&invocation->argv, programs) : 0;
    for (size_t i = 0; i < length; i++)
        list_add(words, invocation->argv.items[i]);
    if (!invocation && !row->usual) {
        if (rerun->test->scope)
            list_add(words, rerun->test->scope);
        return rerun->test->scope != NULL;
    }
    if (!invocation)
        list_add_split(words, row->usual, " ");
    if (row->subcommand)
        list_add_split(words, row->subcommand, " ");
    if (invocation)
        add_kept_options(row, &invocation->argv, length, words);
    return true;
}

static bool add_host(const RerunRow *row, const CommandTree *command_tree, const RanCommand *host,
                     Rerun *rerun)
{
    AUTO_LIST StringList all_words = {0};
    const RanCommand *command = host;
    for (size_t step = 0; command && step < DEEPEST_COMMAND_TREE; step++) {
        list_add_all(&all_words, &command->argv);
        command = command_tree_find(command_tree, command->parent);
    }
    if (host)
        row->add_start(rerun, &host->argv, &all_words);
    return host != NULL;
}

static const RerunRow *find_row(const char *runner)
{
    const Runner *const found = runner_named(runner);
    return found && (found->rerun.programs || found->rerun.select) ? &found->rerun : NULL;
}

static const StringList *whole_argv(const RanCommand *command)
{
    return command && !command->is_cut ? &command->argv : NULL;
}

static bool select_all(const RerunRow *row, const RerunRequest *request, Rerun *rerun)
{
    for (size_t i = 0; i < request->test_count; i++) {
        rerun->test = request->tests[i];
        if (!same_optional(rerun->test->runner, request->tests[0]->runner) || !row->select(rerun))
            return false;
    }
    return true;
}

bool rerun_words(const RerunRequest *request, StringList *words)
{
    const TestName *const test = request->tests[0];
    const RerunRow *const row = find_row(test->runner);
    if (!row || !test->name || (!row->programs && !test->scope) ||
        (request->test_count > 1 && !row->selects_many))
        return false;
    const char *const programs = row->programs ? row->programs : path_base(test->scope);
    const Ancestry ancestry = find_ancestry(request->commands, request->command, programs);
    const bool selects = row->select && (!row->is_selectable || row->is_selectable(test));
    const RanCommand *const invocation = !selects         ? ancestry.test
                                         : row->add_start ? ancestry.host
                                                          : ancestry.runner;
    const char *const start = ancestry.first ? ancestry.first->cwd : NULL;
    Rerun rerun = {.test = test,
                   .root = request->root,
                   .directory = invocation && invocation->cwd ? invocation->cwd : start,
                   .outer_argv = whole_argv(ancestry.runner),
                   .inner_argv = whole_argv(ancestry.inner)};
    if (!same_optional(rerun.directory, start)) {
        list_add_split(&rerun.words, "env -C", " ");
        list_add_owned(&rerun.words, path_seen_from(start, rerun.directory));
    }
    const bool is_started =
        selects && (row->add_start ? add_host(row, request->commands, invocation, &rerun)
                                   : add_runner(row, invocation, programs, &rerun));
    const bool is_possible =
        selects ? is_started && select_all(row, request, &rerun) : whole_argv(invocation) != NULL;
    if (is_possible && !selects)
        list_add_all(&rerun.words, &invocation->argv);
    if (is_possible)
        list_add_all(words, &rerun.words);
    list_free(&rerun.words);
    return is_possible;
}

bool append_rerun(Buffer *out, const Page *page, const EffectRecord *culprit)
{
    const TestName *const test = &culprit->test;
    const RerunRequest request = {&page->command_tree, page->directories.root, culprit->command,
                                  &test, 1};
    const char *const mode = page->run->head.mode;
    AUTO_LIST StringList words = {0};
    list_add(&words, "unscathed");
    list_add(&words, mode ? mode : "");
    list_add(&words, "--");
    if (!mode || !rerun_words(&request, &words))
        return false;
    append_shell_words(out, &words);
    return true;
}
