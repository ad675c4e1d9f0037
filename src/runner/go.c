/* go test: the TestXxx frame on the goroutine's stack. */
#include "base/environment.h"
#include "runner/runner.h"

#include "base/pathname.h"
#include "base/text.h"

#include <ctype.h>

static bool recognises(Program *program)
{
    return program_holds(program, ".gopclntab", "testing.tRunner", true) ||
           program_holds(program, ".data.rel.ro.gopclntab", "testing.tRunner", true) ||
           (program_has_section(program, ".go.buildinfo") &&
            program_holds(program, ".data.rel.ro", "testing.tRunner", true));
}

static bool is_test_name(const char *name)
{
    static const char *const prefixes[] = {"Test", "Fuzz", "Benchmark", "Example"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *const rest = after_prefix(name, prefixes[i]);
        if (rest && !islower((unsigned char)*rest))
            return !same_text(name, "TestMain");
    }
    return false;
}

/* The linker writes a dot in the last component of an import path as %2e. */
static char *import_path(const char *function, size_t length)
{
    Buffer path = {0};
    for (size_t i = 0; i < length; i++) {
        const bool is_dot = after_prefix(function + i, "%2e");
        buffer_append(&path, is_dot ? "." : function + i, 1);
        i += is_dot ? 2 : 0;
    }
    if (ends_with(buffer_text(&path), "_test"))
        buffer_truncate(&path, path.length - strlen("_test"));
    return buffer_take(&path);
}

/* The outermost function that is not the library's is the test, or a closure inside it. */
static bool name_thread(const StoppedThread *stopped, TestName *ret_test)
{
    for (size_t i = stopped->stack->count; i-- > 0;) {
        const Frame *const frame = &stopped->stack->frames[i];
        const char *const dot = frame->function ? strchr(path_base(frame->function), '.') : NULL;
        if (!dot || !frame->file || !ends_with(frame->file, "_test.go"))
            continue;
        AUTO_FREE char *name = copy_prefix(dot + 1, strcspn(dot + 1, "."));
        if (same_text(name, "TestMain"))
            continue;
        if (!is_test_name(name))
            return false;
        *ret_test =
            (TestName){.name = take_text(&name),
                       .named_by = NAMED_BY_STACK,
                       .scope = import_path(frame->function, (size_t)(dot - frame->function))};
        return true;
    }
    return false;
}

/* -C has to be the first flag, before the subcommand or after it. */
static size_t skip_directory_flag(const StringList *argv, size_t at)
{
    if (at < argv->count && is_one_of(argv->items[at], "-C --C"))
        return at + 2;
    return at + (at < argv->count &&
                 (after_prefix(argv->items[at], "-C=") || after_prefix(argv->items[at], "--C=")));
}

/* Any -count turns the cache of results off, and leaves that of builds on. A later one wins. */
static void bypass_cache(CacheBypass *bypass)
{
    const StringList *const argv = bypass->invocation.argv;
    const size_t subcommand = skip_directory_flag(argv, 1);
    if (subcommand >= argv->count || !same_text(argv->items[subcommand], "test") ||
        !bypass->program || !program_has_section(bypass->program, ".go.buildinfo"))
        return;
    const char *const flags = environment_get(bypass->invocation.environment, "GOFLAGS");
    AUTO_LIST StringList words = {0};
    list_add_split(&words, flags ? flags : "", " \t\n");
    for (size_t i = 0; i < words.count; i++)
        if (after_prefix(words.items[i] + strspn(words.items[i], "-"), "count="))
            return;
    list_add(&bypass->additions.arguments, "-count=1");
    bypass->additions.position = skip_directory_flag(argv, subcommand + 1);
}

static bool select_test(Rerun *rerun)
{
    const TestName *const test = rerun->test;
    if (!test->scope || same_text(test->scope, "command-line-arguments"))
        return false;
    /* A result from the cache would show nothing. */
    list_add(&rerun->words, "-count=1");
    const bool is_benchmark = after_prefix(test->name, "Benchmark");
    rerun_add_pattern(rerun, "-run", is_benchmark ? "" : test->name, NULL);
    if (is_benchmark)
        rerun_add_pattern(rerun, "-bench", test->name, NULL);
    list_add(&rerun->words, test->scope);
    return true;
}

#define HEX "[0-9a-f]"
#define CACHE_ENTRY HEX HEX "/" HEX HEX HEX HEX HEX HEX HEX HEX "*-[ad]/"

static const Preset preset = {
    .name = "go",
    .programs = "go",
    .markers = {{"go.mod", NULL}},
    .caches = {{{{"XDG_CACHE_HOME", ""}}, "~/.cache", "go-build/"},
               {{{"GOCACHE", ""}}, NULL, CACHE_ENTRY " README trim.txt testexpire.txt"},
               {{{"XDG_CONFIG_HOME", ""}}, "~/.config", "go/telemetry/local/ go/telemetry/upload"}},
    .libraries = {{{{"GOPATH", ""}}, "~/go", "pkg/"},
                  {{{"XDG_CONFIG_HOME", "go"}}, "~/.config/go", "env telemetry/"}},
    .library_paths = "GOROOT GOMODCACHE GOCACHE",
    .found_above = "go.mod go.work",
};

const Runner go_runner = {
    .name = "go",
    .needs_stack = true,
    .recognises = recognises,
    .name_thread = name_thread,
    .cache_programs = "go",
    .bypass_cache = bypass_cache,
    .rerun = {.programs = "go",
              .usual = "go",
              .subcommand = "test",
              .kept_flags = "-race -short",
              .kept_options = "-tags -vet -mod",
              .select = select_test},
    .early_stop = {.options = "-failfast --failfast -failfast=true -test.failfast",
                   .variable = "GOFLAGS"},
    .preset = &preset,
};
