/* RSpec, however it is started. Ruby's hook names its examples, and gives their ids as scopes. */
#include "base/pathname.h"
#include "base/text.h"
#include "runner/ruby.h"

static void add_start(Rerun *rerun, const StringList *argv, const StringList *all_words)
{
    ruby_add_bundler(rerun, all_words);
    size_t program = 0;
    while (program < argv->count && !same_text(path_base(argv->items[program]), "rspec"))
        program++;
    if (program == argv->count) {
        list_add(&rerun->words, "rspec");
        return;
    }
    const bool is_script = is_ruby(argv->items[0]) && program == ruby_script_index(argv);
    if (is_script && program == 1 && list_contains(all_words, "rspec"))
        list_add(&rerun->words, "rspec"); /* as it was typed, before "#!/usr/bin/env ruby" */
    else
        for (size_t i = is_script ? 0 : program; i <= program; i++)
            list_add(&rerun->words, argv->items[i]);
    for (size_t i = program + 1; i < argv->count; i++) {
        const char *const word = argv->items[i];
        if (is_one_of(word, "-I -r --require -O --options --default-path") && i + 1 < argv->count) {
            list_add(&rerun->words, word);
            list_add(&rerun->words, argv->items[++i]);
        } else if (matches_one_of(word, "-[IrO]?* --require=* --options=* --default-path=*")) {
            list_add(&rerun->words, word);
        }
    }
}

static bool select_example(Rerun *rerun)
{
    if (rerun->test->scope)
        rerun_add_path(rerun, rerun->test->scope);
    return rerun->test->scope != NULL;
}

static const Preset preset = {
    .name = "rspec",
    .markers = {{".rspec", NULL}, {"spec/spec_helper.rb", NULL}, {"Gemfile", NULL}},
    .in_project = ".rspec_status spec/examples.txt coverage/",
    .reports = "coverage/*",
};

const Runner rspec_runner = {
    .name = "rspec",
    .preset = &preset,
    .rerun = {.add_start = add_start, .select = select_example},
    .early_stop = {"--fail-fast*", ".rspec spec_helper.rb",
                   "^[^#\\n]*(?:--fail-fast|fail_fast\\s*=\\s*(?:true|[1-9]))", "--no-fail-fast",
                   .variable = "SPEC_OPTS"},
};
