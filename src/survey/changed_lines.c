#include "survey/changed_lines.h"

#include "base/program.h"
#include "base/text.h"
#include "model/schema.h"

#define GIT "git", "--literal-pathspecs", "-c", "core.fsmonitor=false", "--no-optional-locks"

/* Where lines were only removed, `last` is the line before the gap and `first` the one after. */
typedef struct {
    int64_t first;
    int64_t last;
} LineRange;

typedef ARRAY_OF(LineRange) LineRanges;

static char *first_line_of(const char *const *argv, const char *root)
{
    AUTO_BUFFER Buffer out = {0};
    return capture_output(argv, root, false, &out) == 0
               ? copy_prefix(buffer_text(&out), strcspn(buffer_text(&out), "\n"))
               : NULL;
}

int changed_lines_open(const char *root, const char *reference, ChangedLines *ret_lines,
                       Error *error)
{
    *ret_lines = (ChangedLines){.root = root};
    AUTO_FREE char *wanted = format_text("%s^{commit}", reference);
    AUTO_FREE char *commit = first_line_of(
        (const char *[]){GIT, "rev-parse", "--verify", "--quiet", "--end-of-options", wanted, NULL},
        root);
    if (!commit)
        return FAIL(error, STAGE_USAGE,
                    "--since: git knows no commit '%s' in %s; in a shallow clone, fetch it first",
                    reference, root);
    /* A shallow clone may have no common commit. Then more lines count as changed. */
    char *const fork =
        first_line_of((const char *[]){GIT, "merge-base", commit, "HEAD", NULL}, root);
    ret_lines->base = fork ? fork : take_text(&commit);
    return 0;
}

static LineRanges *read_ranges(const ChangedLines *lines, const char *file)
{
    LineRanges *const ranges = NEW(LineRanges);
    AUTO_BUFFER Buffer diff = {0};
    AUTO_FREE char *tracked = first_line_of(
        (const char *[]){GIT, "ls-tree", "--name-only", lines->base, "--", file, NULL},
        lines->root);
    if (!tracked || !*tracked ||
        capture_output((const char *[]){GIT, "diff", "-U0", "--inter-hunk-context=0", "--text",
                                        "--no-color", "--no-ext-diff", "--no-textconv", lines->base,
                                        "--", file, NULL},
                       lines->root, false, &diff) != 0)
        APPEND(ranges->items, ranges->count, (LineRange){1, INT64_MAX});
    for (const char *at = buffer_text(&diff);
         (at = strstr(at, "\n@@ -")) && (at = strchr(at, '+'));) {
        char *end = NULL;
        const int64_t line = strtoll(at + 1, &end, 10);
        const int64_t count = *end == ',' ? strtoll(end + 1, NULL, 10) : 1;
        APPEND(ranges->items, ranges->count,
               count > 0 ? (LineRange){line, line + count - 1} : (LineRange){line + 1, line});
    }
    return ranges;
}

bool lines_have_changed(ChangedLines *lines, const char *file, int64_t first, int64_t last)
{
    if (!map_contains(&lines->files, text_key(file)))
        map_put(&lines->files, text_key(file), read_ranges(lines, file));
    const LineRanges *const ranges = map_get(&lines->files, text_key(file));
    for (size_t i = 0; i < ranges->count; i++)
        if (first <= ranges->items[i].last && ranges->items[i].first <= last)
            return true;
    return false;
}

static void free_ranges(void *ranges)
{
    free(((LineRanges *)ranges)->items);
    free(ranges);
}

void changed_lines_free(ChangedLines *lines)
{
    free(lines->base);
    map_free(&lines->files, free_ranges);
}
