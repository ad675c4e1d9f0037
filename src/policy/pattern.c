#include "policy/pattern.h"

#include "base/pathname.h"
#include "base/text.h"
#include "policy/spelling.h"

static int check_start(const char *text, Error *error)
{
    if (text[0] == '~' && text[1] && text[1] != '/')
        return FAIL(error, STAGE_POLICY,
                    "'%s' is not expanded; write ~/ for your own home, the full path for another "
                    "user's, or ./%s for a name that starts with ~",
                    text, text);
    if (text[0] == '!')
        return FAIL(error, STAGE_POLICY,
                    "'%s' does not negate; use a deny or an allow rule for the exception, or "
                    "./%s for a name that starts with !",
                    text, text);
    return 0;
}

static int check_glob_name(const char *text, const char *name, Error *error)
{
    if (same_text(name, ".."))
        return FAIL(error, STAGE_POLICY, "'%s' has .. after a wildcard; write the path without it",
                    text);
    for (const char *at = name; (at = spelling_find(at, "*[")); at++) {
        if (after_prefix(at, "**") && !same_text(name, "**"))
            return FAIL(error, STAGE_POLICY,
                        "in '%s', ** must stand alone between slashes, as in **/*.log", text);
        if (*at == '[' && !spelling_find(at, "]"))
            return FAIL(error, STAGE_POLICY,
                        "'%s' has a [ that is never closed; write \\[ for a bracket in a name",
                        text);
    }
    return 0;
}

static int add_glob_name(Glob *glob, const char *text, const char *name, Error *error)
{
    if (same_text(name, "."))
        return 0;
    if (check_glob_name(text, name, error) < 0)
        return -1;
    if (glob->names.count == GLOB_MOST_NAMES)
        return FAIL(error, STAGE_POLICY, "'%s' has over %d components after its first wildcard",
                    text, GLOB_MOST_NAMES);
    Buffer compiled = {0};
    spelling_append_glob(&compiled, name, "*?[]");
    list_add_owned(&glob->names, buffer_take(&compiled));
    return 0;
}

static void add_prefixes(Pattern *pattern, const char *directory, const char *start)
{
    AUTO_FREE char *link = path_canonical(directory, start, false);
    AUTO_FREE char *parent = path_parent(link);
    char *const followed = path_canonical(parent, path_base(link), true);
    list_add_owned(&pattern->prefixes, followed);
    if (pattern_is_literal(pattern) && !same_text(link, followed))
        list_add_owned(&pattern->prefixes, take_text(&link));
}

int pattern_parse(const char *text, Anchor anchor, Pattern *ret_pattern, Error *error)
{
    if (spelling_check(text, error) < 0 || check_start(text, error) < 0)
        return -1;
    const bool is_in_home = text[0] == '~';
    AUTO_LIST StringList names = {0};
    list_add_split(&names, text + is_in_home, "/");

    AUTO_BUFFER Buffer start = {0};
    buffer_append_text(&start, text[0] == '/' ? "/" : "./");
    size_t i = 0;
    for (; i < names.count && !spelling_find(names.items[i], "*?["); i++) {
        AUTO_FREE char *name = spelling_to_literal(names.items[i]);
        buffer_printf(&start, "%s/", name);
    }
    Pattern pattern = {.glob.covers_below = i == names.count || ends_with(text, "/")};
    for (; i < names.count; i++) {
        if (add_glob_name(&pattern.glob, text, names.items[i], error) < 0) {
            pattern_free(&pattern);
            return -1;
        }
    }
    add_prefixes(&pattern, is_in_home ? anchor.home : anchor.directory, buffer_text(&start));
    *ret_pattern = pattern;
    return 0;
}

static bool leads_to(const char *ancestor, const char *descendant)
{
    return path_below(descendant, ancestor) != NULL;
}

GlobMatch pattern_match(const Pattern *pattern, const char *path)
{
    GlobMatch match = {0};
    for (size_t i = 0; i < pattern->prefixes.count; i++) {
        const char *const prefix = pattern->prefixes.items[i];
        const char *const rest = path_below(path, prefix);
        if (rest)
            return glob_match(&pattern->glob, rest);
        if (leads_to(path, prefix))
            match.may_match_below = match.is_on_the_way = true;
    }
    return match;
}

void pattern_list_containers(const Pattern *pattern, StringList *paths)
{
    for (size_t i = 0; i < pattern->prefixes.count; i++) {
        const char *const prefix = pattern->prefixes.items[i];
        list_add_owned(paths,
                       pattern_is_literal(pattern) ? path_parent(prefix) : copy_text(prefix));
    }
}

void pattern_free(Pattern *pattern)
{
    list_free(&pattern->prefixes);
    list_free(&pattern->glob.names);
}
