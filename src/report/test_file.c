#include "report/test_file.h"

#include "base/pathname.h"
#include "base/text.h"
#include "store/json_read.h"

#include <sys/param.h>

/* A test's name or scope can as well be a module, a package or a compiled program. */
static bool is_source(const char *path)
{
    const char *const dot = strrchr(path_base(path), '.');
    return dot &&
           is_one_of(dot + 1, "bash bats c cc cjs cpp cts cxx go h hpp js jsx mjs mts php pl py "
                              "rb rs sh t test ts tsx");
}

static bool climbs(const char *path)
{
    return after_prefix(path, "../") || strstr(path, "/../");
}

/* A runner names files from its own top, which may lie anywhere between `cwd` and the root. */
static char *from_runners_top(const char *path, const char *root, const char *cwd)
{
    AUTO_FREE char *top = copy_text(cwd ? cwd : root);
    while (path_strictly_below(top, root) && !path_exists_in(top, path))
        path_climb(top);
    const char *const below = path_strictly_below(top, root);
    return below ? path_join(below, path) : copy_text(path);
}

static char *source_in_root(const char *path, const char *root, const char *cwd)
{
    if (!path || !is_source(path) || climbs(path))
        return NULL;
    if (path[0] == '/')
        return copy_optional(path_strictly_below(path, root));
    const char *const plain = after_prefix(path, "./");
    return from_runners_top(plain ? plain : path, root, cwd);
}

/* The outermost frame in the root that is not main() is the nearest to the test itself. */
static char *from_stack(const Stack *stack, const char *root, int64_t *ret_line)
{
    char *found = NULL;
    for (size_t i = 0; i < stack->count; i++) {
        const Frame *const frame = &stack->frames[i];
        const char *const path = frame->file;
        if (found && same_optional(frame->function, "main"))
            break;
        char *const file = path && path[0] == '/' ? source_in_root(path, root, NULL) : NULL;
        if (file) {
            replace_text(&found, file);
            *ret_line = MAX(frame->line, 1);
        }
    }
    return found;
}

char *find_test_file(const EffectRecord *effect, const char *root, const char *cwd,
                     int64_t *ret_line)
{
    *ret_line = 1;
    if (!root || root[0] != '/')
        return NULL;
    AUTO_FREE char *test = copy_optional(effect->test.name);
    const char *const scope = effect->test.scope;
    char *file = scope && scope[0] == '/' ? source_in_root(scope, root, cwd) : NULL;
    if (!file && test) {
        /* FILE::NAME, FILE > NAME, or just FILE. */
        test[strcspn(test, ": ")] = '\0';
        file = source_in_root(test, root, cwd);
    }
    return file ? file : from_stack(&effect->stack, root, ret_line);
}
