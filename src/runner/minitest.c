/* minitest, however it is started. Ruby's hook names its tests, and gives their files as scopes. */
#include "base/pathname.h"
#include "base/text.h"
#include "runner/ruby.h"

/* Returns whether the interpreter got code to run in place of a script. */
static bool add_interpreter(Rerun *rerun, const StringList *argv, size_t script)
{
    bool has_code = false;
    for (size_t i = 0; i < script; i++) {
        const char *const word = argv->items[i];
        has_code |= after_prefix(word, "-e") != NULL;
        if (same_text(word, "-e"))
            i++;
        else if (!matches_one_of(word, "-e* -x* -S --")) /* these are about the old script */
            list_add(&rerun->words, word);
    }
    return has_code;
}

static void add_start(Rerun *rerun, const StringList *argv, const StringList *all_words)
{
    ruby_add_bundler(rerun, all_words);
    const bool has_interpreter = argv->count > 0 && is_ruby(argv->items[0]);
    const size_t script = has_interpreter ? ruby_script_index(argv) : 0;
    if (!has_interpreter)
        list_add(&rerun->words, "ruby");
    const bool has_code = add_interpreter(rerun, argv, script);
    const char *const name =
        !has_code && script < argv->count ? path_base(argv->items[script]) : "";
    if (ends_with(name, ".rb") && !same_text(name, "rake_test_loader.rb")) {
        /* The test's file, or the project's own way to load it. */
        list_add(&rerun->words, argv->items[script]);
        for (size_t i = script + 1; i < argv->count && argv->items[i][0] != '-'; i++)
            list_add(&rerun->words, argv->items[i]);
        return;
    }
    /* A program such as `rails` or `minitest` sets these paths itself. */
    if (!has_code && !ends_with(name, ".rb"))
        list_add(&rerun->words, "-Ilib:test");
    if (!ends_with(name, ".rb"))
        list_add(&rerun->words, "-rminitest/autorun");
    if (rerun->test->scope)
        rerun_add_path(rerun, rerun->test->scope);
}

/* minitest takes any filter with two slashes in it for a regular expression. */
static bool select_test(Rerun *rerun)
{
    const char *name = inner_name(rerun->test->name);
    if (!name || !rerun->test->scope)
        return false;
    name += *name == '#'; /* its class has no name */
    if (strchr(name, '/') == strrchr(name, '/')) {
        list_add(&rerun->words, "-n");
        list_add(&rerun->words, name);
        return true;
    }
    rerun_add_pattern(rerun, "-n", name, NULL);
    char **const pattern = &rerun->words.items[rerun->words.count - 1];
    replace_text(pattern, format_text("/%s/", *pattern));
    return true;
}

const Runner minitest_runner = {
    .name = "minitest",
    .rerun = {.add_start = add_start, .select = select_test},
};
