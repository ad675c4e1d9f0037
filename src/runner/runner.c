#include "runner/runner.h"

#include "base/pathname.h"
#include "base/text.h"

/* Where two could claim a program, the first does. */
const Runner *const runners[] = {
    &pytest_runner,   &unittest_runner, &bats_runner,  &go_runner,     &cargo_runner, &check_runner,
    &cmocka_runner,   &gtest_runner,    &jest_runner,  &vitest_runner, &node_runner,  &prove_runner,
    &automake_runner, &ctest_runner,    &bazel_runner, &gradle_runner, &nx_runner,    &turbo_runner,
};

const size_t runner_count = COUNT_OF(runners);

size_t invocation_find(const Invocation *invocation, const char *names, size_t limit)
{
    for (size_t i = 0; i < invocation->argv->count && i < limit; i++)
        if (is_one_of(path_base(invocation->argv->items[i]), names))
            return i;
    return NOT_AMONG_ARGUMENTS;
}

char *invocation_path(const Invocation *invocation, const char *path)
{
    if (path[0] != '/' && !invocation->cwd)
        return copy_text(path);
    AUTO_FREE char *absolute = path_canonical(invocation->cwd ? invocation->cwd : "/", path, false);
    const char *const relative = path_strictly_below(absolute, invocation->root);
    return relative ? copy_text(relative) : take_text(&absolute);
}
