/* node-tap starts Node for each test file, and numbers those children in a variable. */
#include "runner/runner.h"

#include "base/environment.h"
#include "base/pathname.h"
#include "base/text.h"

/* To measure coverage, it starts itself again by its real name. */
static bool is_launcher(const Invocation *invocation)
{
    const StringList *const argv = invocation->argv;
    return invocation_find(invocation, "tap", 2) != NOT_AMONG_ARGUMENTS ||
           (argv->count > 1 && ends_with(argv->items[1], "/tap/bin/run.js"));
}

static bool name_launched(const Invocation *invocation, TestName *ret_test)
{
    const StringList *const argv = invocation->argv;
    if (argv->count < 2 || !matches_one_of(path_base(argv->items[0]), NODE_PROGRAMS) ||
        !environment_get(invocation->environment, "TAP_CHILD_ID"))
        return false;
    for (size_t i = 1; i < argv->count; i++) {
        if (argv->items[i][0] == '-' ||
            is_one_of(argv->items[i - 1], "-r --require --import --loader") ||
            !matches_one_of(path_base(argv->items[i]), "*.[jt]s *.[cm][jt]s *.[jt]sx"))
            continue;
        *ret_test = (TestName){.name = invocation_path(invocation, argv->items[i]),
                               .named_by = NAMED_BY_ARGV};
        return true;
    }
    return false;
}

static bool select_test(Rerun *rerun)
{
    rerun_add_path(rerun, rerun->test->name);
    return true;
}

const Runner tap_runner = {
    .name = "tap",
    .names_files = true,
    .is_launcher = is_launcher,
    .name_launched = name_launched,
    .rerun = {.programs = "tap", .usual = "npx tap", .select = select_test},
};
