#include "store/path_variables.h"

#include "base/pathname.h"
#include "base/text.h"
#include "model/effect.h"

#include <ctype.h>
#include <limits.h>

/* What may stand next to a path in a script or an option. */
#define DELIMITERS " \t\n'\"`=:;,&|<>(){}"

static void add_name(Map *variables, const char *path, const char *name)
{
    StringList *const names = map_get_or_add(variables, text_key(path), sizeof(StringList));
    if (!list_contains(names, name)) {
        list_add(names, name);
        list_sort(names);
    }
}

void path_variables_load(Map *variables, const StringList *environment)
{
    for (size_t i = 0; i < environment->count; i++) {
        const char *const entry = environment->items[i];
        const char *const equals = strchr(entry, '=');
        if (!equals || equals[1] != '/' || strlen(equals) > PATH_MAX)
            continue;
        AUTO_FREE char *name = copy_prefix(entry, (size_t)(equals - entry));
        /* Targets are resolved, so a value must be too. */
        AUTO_FREE char *path = path_canonical("/", equals + 1, true);
        if (!is_one_of(name, "PWD OLDPWD _") && !same_text(path, "/"))
            add_name(variables, path, name);
    }
}

const StringList *path_variables_leading_to(const Map *variables, const char *target)
{
    static const StringList none = {0};
    const char *const path = target_path(target);
    if (!path)
        return &none;
    for (const char *end = path + strlen(path); end > path;
         end = memrchr(path, '/', (size_t)(end - path))) {
        const StringList *const names = map_get(variables, (Key){path, (size_t)(end - path)});
        if (names)
            return names;
    }
    return &none;
}

static bool begins_word(const char *text, const char *at)
{
    const bool follows_short_option = at == text + 2 && text[0] == '-'; /* -I/home/me */
    return at == text || follows_short_option || strchr(DELIMITERS, at[-1]);
}

/* Whether the text at `at` is `directory` or a path below it. */
static bool begins_with_directory(const char *at, const char *directory)
{
    const char *const rest = after_prefix(at, directory);
    return rest && strchr("/" DELIMITERS, *rest); /* strchr finds the end of the text too */
}

static bool has_home_variable(const char *text)
{
    for (const char *at = strchr(text, '$'); at; at = strchr(at + 1, '$')) {
        const char *const rest = after_prefix(at + 1 + (at[1] == '{'), "HOME");
        if (rest && !isalnum((unsigned char)*rest) && *rest != '_')
            return true;
    }
    return false;
}

/* Whether a word of `text` is in `directory`, and not in `except` unless that is NULL. */
static bool has_path_in(const char *text, const char *directory, const char *except)
{
    for (const char *at = strstr(text, directory); at && *at; at = strstr(at + 1, directory))
        if (begins_word(text, at) && begins_with_directory(at, directory) &&
            !(except && begins_with_directory(at, except)))
            return true;
    return false;
}

bool mentions_home(const StringList *argv, const char *home, const char *root)
{
    for (size_t i = 0; i < argv->count; i++) {
        const char *const argument = argv->items[i];
        if (has_path_in(argument, "~", NULL) || has_home_variable(argument) ||
            (home && has_path_in(argument, home, root)))
            return true;
    }
    return false;
}
