/* Automake runs each test under a driver that is given --test-name. */
#include "runner/runner.h"

#include "base/text.h"

static bool name_invocation(const Invocation *invocation, TestName *ret_test)
{
    const StringList *const argv = invocation->argv;
    if (!list_contains(argv, "--trs-file"))
        return false;
    for (size_t i = 1; i + 1 < argv->count; i++) {
        if (same_text(argv->items[i], "--test-name")) {
            *ret_test =
                (TestName){.name = copy_text(argv->items[i + 1]),
                           .named_by = NAMED_BY_ARGV,
                           .scope = invocation->cwd ? invocation_path(invocation, ".") : NULL};
            return true;
        }
    }
    return false;
}

const Runner automake_runner = {
    .runner = "automake", .names_files = true, .name_invocation = name_invocation};
