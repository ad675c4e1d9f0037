/* pytest and xdist keep "NODE-ID (PHASE)" in PYTEST_CURRENT_TEST. */
#include "runner/runner.h"

#include "base/environment.h"
#include "base/pathname.h"
#include "base/text.h"

static bool recognises(Program *program)
{
    return after_prefix(path_base(program->path), "python") ||
           after_prefix(path_base(program->path), "pypy");
}

static bool name_thread(const StoppedThread *stopped, TestName *ret_test)
{
    static const char variable[] = "PYTEST_CURRENT_TEST";
    static const struct {
        const char *suffix, *phase;
    } phases[] = {{" (setup)", "setup"}, {" (call)", "call"}, {" (teardown)", "teardown"}};

    AUTO_FREE char *value = live_environment_get(stopped->tracee.tid, variable, stopped->memo);
    /* One that the run inherited names some test that is running unscathed itself. */
    if (!value || same_optional(value, environment_get(stopped->inherited, variable)))
        return false;
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        if (ends_with(value, phases[i].suffix)) {
            *ret_test =
                (TestName){.name = copy_prefix(value, strlen(value) - strlen(phases[i].suffix)),
                           .named_by = NAMED_BY_ENVIRONMENT,
                           .phase = phases[i].phase};
            return true;
        }
    }
    return false;
}

/* A node id starts at pytest's rootdir, which may lie above where pytest was started. */
static bool select_test(Rerun *rerun)
{
    const char *const id = rerun->test->name;
    const char *const here =
        rerun->root && rerun->directory ? path_strictly_below(rerun->directory, rerun->root) : NULL;
    const char *const rest = here ? after_prefix(id, here) : NULL;
    list_add(&rerun->words, rest && *rest == '/' ? rest + 1 : id);
    return true;
}

const Runner pytest_runner = {
    .name = "pytest",
    .recognises = recognises,
    .name_thread = name_thread,
    .rerun = {.programs = "pytest pytest-3 py.test",
              .usual = "pytest",
              .kept_flags = "--doctest-modules --noconftest",
              .kept_options = "-c -p -o --rootdir --import-mode",
              .select = select_test,
              .selects_many = true},
    .early_stop = {"--exitfirst --maxfail* --sw --stepwise",
                   "pytest.ini .pytest.ini pytest.toml pyproject.toml setup.cfg tox.ini",
                   "addopts[^=]*=(?:.|\\n[ \\t])*?[\\s\"'=](?:-[qvsl]*x|--exitfirst|--maxfail)",
                   "--maxfail=0", "xqvsl", "PYTEST_ADDOPTS"},
};
