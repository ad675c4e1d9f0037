/* prove starts an interpreter, or the file itself, for each test file. */
#include "runner/runner.h"

#include "base/environment.h"
#include "base/pathname.h"
#include "base/text.h"

static bool is_launcher(const Invocation *invocation)
{
    return invocation_find(invocation, "prove", 3) != NOT_AMONG_ARGUMENTS;
}

static bool name_launched(const Invocation *invocation, TestName *ret_test)
{
    const StringList *const argv = invocation->argv;
    /* With --exec a file may be called anything, and comes last. prove also asks perl for @INC. */
    size_t file = argv->count - 1;
    for (size_t i = argv->count; i-- > 0;)
        if (ends_with(argv->items[i], ".t"))
            file = i;
    if (argv->count == 0 || !invocation->cwd ||
        !environment_get(invocation->environment, "HARNESS_ACTIVE"))
        return false;
    if (!path_exists_in(argv->items[file][0] == '/' ? "/" : invocation->cwd, argv->items[file]))
        return false;
    *ret_test = (TestName){.name = invocation_path(invocation, argv->items[file]),
                           .named_by = NAMED_BY_ARGV};
    return true;
}

static bool select_test(Rerun *rerun)
{
    rerun_add_path(rerun, rerun->test->name);
    return true;
}

const Runner prove_runner = {
    .name = "prove",
    .names_files = true,
    .is_launcher = is_launcher,
    .name_launched = name_launched,
    .rerun = {.programs = "prove",
              .usual = "prove",
              .kept_flags = "-l --lib -b --blib",
              .kept_options = "-I -e --exec",
              .select = select_test},
};
