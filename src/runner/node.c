/* node --test runs each file in a process of its own. A hook names the tests in it. */
#include "runner/runner.h"

#include "base/environment.h"
#include "base/pathname.h"
#include "base/text.h"

static bool is_node(const Invocation *invocation)
{
    return invocation_find(invocation, "node nodejs", 1) == 0;
}

/* Only so that its many symbols are not searched for those of every other runner. */
static bool recognises(Program *program)
{
    return matches_one_of(path_base(program->path), NODE_PROGRAMS) &&
           program_holds(program, ".dynstr", "napi_create_", false);
}

static bool is_launcher(const Invocation *invocation)
{
    return is_node(invocation) && list_contains(invocation->argv, "--test");
}

static bool name_launched(const Invocation *invocation, TestName *ret_test)
{
    const StringList *const argv = invocation->argv;
    if (!is_node(invocation) || argv->count < 2 ||
        !environment_get(invocation->environment, "NODE_TEST_CONTEXT"))
        return false;
    *ret_test = (TestName){.name = invocation_path(invocation, argv->items[argv->count - 1]),
                           .named_by = NAMED_BY_ARGV};
    return true;
}

static const char hook[] =
    "// Tells unscathed which test is running. Without unscathed it does nothing.\n"
    "// Save it as unscathed-hook.cjs, and run: node --require ./unscathed-hook.cjs --test\n"
    "const { openSync } = require('node:fs');\n"
    "const running = [];\n"
    "function mark() {\n"
    "  // Tests that run side by side cannot be told apart. A subtest and its parent can.\n"
    "  const last = running.at(-1) ?? '';\n"
    "  const isClear = running.slice(0, -1).every((name) => last.startsWith(name + ' > '));\n"
    "  try {\n"
    "    openSync('/dev/null/unscathed/' + (isClear ? last.slice(0, 1000) : ''), 'w');\n"
    "  } catch {}\n"
    "}\n"
    "if (process.env.NODE_TEST_CONTEXT && !process.send && "
    "require('node:worker_threads').isMainThread) {\n"
    "  const { beforeEach, afterEach } = require('node:test');\n"
    "  beforeEach((t) => {\n"
    "    running.push(t.fullName ?? t.name);\n"
    "    mark();\n"
    "  });\n"
    "  afterEach((t) => {\n"
    "    running.splice(running.lastIndexOf(t.fullName ?? t.name), 1);\n"
    "    mark();\n"
    "  });\n"
    "}\n";

/* Node 20 matches a test's own name, and later ones also that behind the names of its suites. */
static void add_pattern_with_suites(Rerun *rerun, const char *name)
{
    const char *own = name;
    while (inner_name(own))
        own = inner_name(own);
    AUTO_FREE char *suites = copy_prefix(name, (size_t)(own - name));
    Buffer pattern = {0};
    buffer_append_text(&pattern, *suites ? "^(" : "^");
    append_literal_pattern(&pattern, suites, " (> )?");
    buffer_append_text(&pattern, *suites ? ")?" : "");
    append_literal_pattern(&pattern, own, NULL);
    buffer_append_byte(&pattern, '$');
    list_add(&rerun->words, "--test-name-pattern");
    list_add_owned(&rerun->words, buffer_take(&pattern));
}

/* The built-in hook puts the file first. The one that `unscathed hook` prints does not. */
static const char *name_within_file(const TestName *test)
{
    AUTO_FREE char *first = outermost_name(test->name);
    const char *const rest = inner_name(test->name);
    const bool is_file = test->scope && same_text(path_base(first), path_base(test->scope));
    return rest && is_file ? rest : test->name;
}

/* A subtest runs only if its parent does. A test that has a phase is known not to be one. */
static bool select_test(Rerun *rerun)
{
    const TestName *const test = rerun->test;
    const char *const name = name_within_file(test);
    AUTO_FREE char *outermost = outermost_name(name);
    if (test->scope && test->phase)
        add_pattern_with_suites(rerun, name);
    else if (test->scope)
        rerun_add_pattern(rerun, "--test-name-pattern", outermost, NULL);
    rerun_add_path(rerun, test->scope ? test->scope : test->name);
    return true;
}

static const Preset preset = {
    .name = "node",
    .programs = "node nodejs",
    .markers = {{"package.json", NULL}},
    .in_project = "coverage/ node_modules/.vite*/ node_modules/.cache/ "
                  "vitest.config.*.timestamp-*.mjs .turbo/ .nx/cache/ .nx/workspace-data/",
    .reports = "coverage/*",
    .caches = {{{{"npm_config_cache", ""}, {"NPM_CONFIG_CACHE", ""}},
                "~/.npm",
                "_logs/ _update-notifier-last-checked"}},
    .libraries = {{{{"npm_config_cache", ""}}, "~/.npm", "_cacache/ _npx/"},
                  {{{"COREPACK_HOME", ""}}, "~/.cache/node/corepack", "*/"},
                  {.usual = "~/", .patterns = ".node_modules/ .node_libraries/"}},
    .library_paths = "NODE_PATH",
    .found_above = "node_modules package.json",
    .in_temp = "jest jest_* node-compile-cache v8-compile-cache* tsx-*",
};

const Runner node_runner = {
    .name = "node",
    .names_files = true,
    .is_launcher = is_launcher,
    .name_launched = name_launched,
    .recognises = recognises,
    .takes_hook = is_launcher,
    .hook = hook,
    .built_in_hook = &node_built_in_hook,
    .rerun = {.programs = "node nodejs",
              .usual = "node",
              .subcommand = "--test",
              .kept_flags = "--experimental-strip-types",
              .kept_options = "-r --require --import --loader",
              .select = select_test},
    .preset = &preset,
};

static const Preset yarn_preset = {
    .name = "yarn",
    .programs = "yarn",
    .markers = {{"yarn.lock", NULL}},
    .caches = {{{{"YARN_CACHE_FOLDER", ""}, {"XDG_CACHE_HOME", "yarn"}},
                "~/.cache/yarn",
                "v6/.tmp"},
               {.usual = "/usr/local/share/.cache/yarn", .patterns = "v6/.tmp"}, /* root's */
               {.usual = "~/", .patterns = ".yarn/bin"}},
    .libraries = {{.usual = "~/.yarn/berry", .patterns = "cache/"}},
};

const Runner yarn_runner = {.preset = &yarn_preset};

static const Preset nyc_preset = {
    .name = "nyc", .writers = NODE_PROGRAMS, .in_project = ".nyc_output/"};

const Runner nyc_runner = {.preset = &nyc_preset};
