/* What Ruby's runners share: the built-in hook, Bundler, and the preset of its tools. */
#include "runner/ruby.h"

#include "base/pathname.h"
#include "base/text.h"
#include "tracee/proc.h"

#include <src/runner/hooks/ruby_loops.rb.inc>
#include <src/runner/hooks/ruby_minitest.rb.inc>
#include <src/runner/hooks/ruby_notices.rb.inc>
#include <src/runner/hooks/ruby_rspec.rb.inc>
#include <src/runner/hooks/ruby_start.rb.inc>
#include <src/runner/hooks/ruby_threads.rb.inc>
#include <src/runner/hooks/rubygems.rb.inc>

static const char programs[] = "ruby ruby[1-9]*";

bool is_ruby(const char *word)
{
    return matches_one_of(path_base(word), programs);
}

size_t ruby_script_index(const StringList *argv)
{
    size_t index = 1;
    while (index < argv->count && argv->items[index][0] == '-' && argv->items[index][1]) {
        const char *const option = argv->items[index++];
        if (same_text(option, "--"))
            break;
        index += is_one_of(option, "-e -I -r -C -E --enable --disable --encoding");
    }
    return index < argv->count ? index : argv->count;
}

/* The outermost command has it as it was typed. */
void ruby_add_bundler(Rerun *rerun, const StringList *words)
{
    for (size_t i = words->count; i-- > 0;) {
        if (matches_one_of(path_base(words->items[i]),
                           "bundle bundler bundle[1-9]* bundler[1-9]*") &&
            i + 1 < words->count && same_text(words->items[i + 1], "exec")) {
            list_add(&rerun->words, words->items[i]);
            list_add(&rerun->words, "exec");
            return;
        }
    }
}

/* Ruby takes any abbreviation of a feature's name. */
static bool lists_rubyopt(const char *features)
{
    AUTO_LIST StringList names = {0};
    list_add_split(&names, features, ", ");
    for (size_t i = 0; i < names.count; i++)
        if (strncasecmp(names.items[i], "rubyopt", strlen(names.items[i])) == 0 ||
            strncasecmp(names.items[i], "all", strlen(names.items[i])) == 0)
            return true;
    return false;
}

/* With some it would not load the hook, and with others it would show that. */
static bool has_obstructing_option(const StringList *argv)
{
    const size_t end = ruby_script_index(argv);
    for (size_t i = 1; i < end; i++) {
        const char *const rest = after_prefix(argv->items[i], "--disable");
        if (rest && (*rest || i + 1 < end) && lists_rubyopt(*rest ? rest + 1 : argv->items[i + 1]))
            return true;
        if (matches_one_of(argv->items[i], "-y --yydebug --dump* -T*"))
            return true;
    }
    return false;
}

/* Such a Ruby ends with an error at -I or -r. */
static bool has_mixed_ids(pid_t tid)
{
    ProcStatus status;
    return proc_status(tid, &status) < 0 || status.uids[ID_REAL] != status.uids[ID_EFFECTIVE] ||
           status.gids[ID_REAL] != status.gids[ID_EFFECTIVE];
}

/* RUBYOPT has no quoting. Versions differ in what they make of one that starts with no hyphen. */
static char *hook_value(const Invocation *invocation, Program *program, const char *directory,
                        const char *old)
{
    const char *const rest = old ? old + strspn(old, " \t\n") : "";
    if ((*rest && *rest != '-') || has_obstructing_option(invocation->argv) ||
        strpbrk(directory, ": \t\n\v\f\r") || !program_mentions(program, "ruby_run_node") ||
        has_mixed_ids(program->tid))
        return NULL;
    return format_text("-I%s -r%s/ruby_start.rb %s", directory, directory, rest);
}

static const BuiltInHook hook = {
    .programs = programs,
    .files = (const HookFile[]){{"ruby_start.rb", ruby_start_rb},
                                {"rubygems.rb", rubygems_rb},
                                {"ruby_notices.rb", ruby_notices_rb},
                                {"ruby_loops.rb", ruby_loops_rb},
                                {"ruby_threads.rb", ruby_threads_rb},
                                {"ruby_rspec.rb", ruby_rspec_rb},
                                {"ruby_minitest.rb", ruby_minitest_rb},
                                {0}},
    .variable = "RUBYOPT",
    .value = hook_value,
};

static const Preset preset = {
    .name = "ruby",
    .programs = programs,
    .markers = {{"Gemfile", NULL}, {"Rakefile", NULL}, {"test/test_helper.rb", NULL}},
    .reports = "coverage/*",
    .in_project = "coverage/",
    .libraries = {{.usual = "~/.gem", .patterns = "ruby/ specs/"},
                  {{{"XDG_DATA_HOME", "gem"}}, "~/.local/share/gem", "ruby/ specs/"}},
    .library_paths = "GEM_HOME GEM_PATH RUBYLIB BUNDLE_PATH",
    .found_above = ".ruby-version",
    .lock_file = "Gemfile.lock",
};

const Runner ruby_runner = {.built_in_hook = &hook, .preset = &preset};
