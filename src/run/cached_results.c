#include "run/cached_results.h"

#include "base/pathname.h"
#include "base/text.h"

#include <errno.h>

static char *apply(const Runner *runner, const Tracee *tracee, const CacheBypass *bypass,
                   StringList *added)
{
    const Additions *const additions = &bypass->additions;
    AUTO_LIST StringList words = {0};
    list_add_all(&words, &additions->variables);
    list_add_all(&words, &additions->arguments);
    if (bypass->obstacle)
        return format_text("%s may replay an old result in place of running a test; %s",
                           runner->name, bypass->obstacle);
    const int result = words.count > 0 ? startup_add(tracee->tid, additions) : 0;
    if (result == 0)
        list_add_all(added, &words);
    if (result == 0 || result == -ESRCH)
        return NULL;
    return format_text("%s may replay an old result in place of running a test, since it could not "
                       "be given %s: %s",
                       runner->name, words.items[0], strerror(-result));
}

char *defeat_result_cache(Session *session, const Tracee *tracee, const Invocation *invocation,
                          StringList *added)
{
    for (size_t i = 0; invocation->exe && i < runner_count; i++) {
        const Runner *const runner = runners[i];
        AUTO_LIST StringList argv = {0};
        if (!runner->bypass_cache ||
            !matches_one_of(path_base(invocation->exe), runner->cache_programs) ||
            startup_read_arguments(tracee->pid, &argv) < 0)
            continue;
        CacheBypass bypass = {.invocation = *invocation,
                              .program = program_of(&session->naming.programs, tracee->tid),
                              .workspace = session->workspace};
        bypass.invocation.argv = &argv;
        runner->bypass_cache(&bypass);
        char *const gap = apply(runner, tracee, &bypass, added);
        additions_free(&bypass.additions);
        return gap;
    }
    return NULL;
}
