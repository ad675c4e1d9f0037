#include "analysis/advice.h"

#include "analysis/run_directories.h"
#include "base/pathname.h"
#include "base/text.h"

#include <ctype.h>
#include <sys/stat.h>

#define BUILDERS                                                                               \
    "as *-as ld ld.* *-ld ar ranlib cc c++ cc1 cc1plus gcc gcc-* *-gcc g++ g++-* *-g++ clang " \
    "clang-* clang++* rustc javac kotlinc tsc esbuild rollup webpack babel ninja libtool "     \
    "autoreconf automake config.status"

enum {
    MOST_VARIABLES = 3
};

/* A fresh directory is no use in place of a file, of temp space or of a toolchain. */
static bool can_be_scratch(const char *variable, const EffectRecord *effect)
{
    const char *const value = getenv(variable);
    const bool is_the_file = value && same_text(value, effect->target) &&
                             effect->type != TYPE_DIRECTORY && effect->op != OP_MKDIR;
    return !is_the_file && !isdigit((unsigned char)variable[0]) &&
           !variable[strspn(variable, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
                                      "0123456789")] &&
           !matches_one_of(variable, "*FILE TMPDIR TMP TEMP PATH VIRTUAL_ENV CONDA_PREFIX "
                                     "JAVA_HOME GOROOT GITHUB_* RUNNER_* CI_*");
}

static const char *variable_above(const RunDirectories *directories, const EffectRecord *effect)
{
    const char *const anchor = shorten_path(directories, effect->target).anchor;
    if (same_text(anchor, "./") || sentinel_holding(directories, effect->target))
        return NULL;
    if (list_contains(&effect->from_env, "HOME") || effect->from_env.count == 0)
        return same_text(anchor, "~/") ? "HOME" : NULL;
    for (size_t i = 0; i < effect->from_env.count; i++)
        if (can_be_scratch(effect->from_env.items[i], effect))
            return effect->from_env.items[i];
    return NULL;
}

/* tsc and its like are scripts, so an interpreter's first argument counts too. */
static const char *builder_behind(const CommandTree *commands, CommandId id)
{
    for (size_t depth = 0; depth < DEEPEST_COMMAND_TREE; depth++) {
        const RanCommand *const command = command_tree_find(commands, id);
        if (!command || command->argv.count == 0)
            return NULL;
        const char *const program = path_base(command->argv.items[0]);
        const char *const argument = command->argv.count > 1 ? command->argv.items[1] : "";
        if (matches_one_of(program, BUILDERS))
            return program;
        if (is_one_of(program, "node sh bash") && matches_one_of(path_base(argument), BUILDERS))
            return path_base(argument);
        if (is_one_of(program, "go cmake") && is_one_of(argument, "build --build"))
            return program;
        id = command->parent;
    }
    return NULL;
}

void advice_gather(Run *run, const CommandTree *commands, Excuse excuse, Advice *advice)
{
    AUTO_RUN_DIRECTORIES RunDirectories directories = run_directories_of(run);
    CommandId last = NO_COMMAND;
    FOR_EACH_ESCAPE (effect, run) {
        if (effect->is_known || effect->is_denied || effect->target[0] != '/')
            continue;
        const char *const variable = variable_above(&directories, effect);
        StringList *const variables = variable && list_contains(&run->head.scratch, variable)
                                          ? &advice->found_again
                                          : &advice->scratch;
        if (variable && variables->count < MOST_VARIABLES && !list_contains(variables, variable) &&
            !(excuse.excuses && excuse.excuses(effect, excuse.context)))
            list_add(variables, variable);
        if (advice->builder || effect->test.name || effect->command == last ||
            !same_text(shorten_path(&directories, effect->target).anchor, "./"))
            continue;
        last = effect->command;
        advice->builder = copy_optional(builder_behind(commands, last));
    }
}

void advice_describe(const Advice *advice, StringList *sentences)
{
    for (size_t i = 0; i < advice->scratch.count; i++)
        list_add_owned(sentences,
                       format_text("some escapes lie under $%s; the line 'scratch %s' in "
                                   "unscathed.conf gives the tests an empty one",
                                   advice->scratch.items[i], advice->scratch.items[i]));
    for (size_t i = 0; i < advice->found_again.count; i++)
        list_add_owned(sentences,
                       format_text("the real $%s was reached in spite of 'scratch %s': a test that "
                                   "clears its environment, or asks the user database, finds it "
                                   "all the same",
                                   advice->found_again.items[i], advice->found_again.items[i]));
    if (!advice->builder)
        return;
    Buffer text = {0};
    buffer_append_text(&text, "some escapes are a build's output, from ");
    append_printable(&text, advice->builder);
    buffer_append_text(&text, "; build first, and run only the tests under unscathed");
    list_add_owned(sentences, buffer_take(&text));
}

void advice_free(Advice *advice)
{
    list_free(&advice->scratch);
    list_free(&advice->found_again);
    free(advice->builder);
}
