#include "naming/source.h"

#include "base/pathname.h"
#include "base/text.h"

/* Where two could claim a program, the first does. */
const Source *const sources[] = {
    &pytest_source,   &unittest_source, &bats_source,  &go_source,     &cargo_source, &check_source,
    &cmocka_source,   &gtest_source,    &jest_source,  &vitest_source, &node_source,  &prove_source,
    &automake_source, &ctest_source,    &bazel_source, &gradle_source, &nx_source,    &turbo_source,
};

const size_t source_count = COUNT_OF(sources);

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
