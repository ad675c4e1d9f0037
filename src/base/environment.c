#include "base/environment.h"

#include "base/pathname.h"
#include "base/text.h"

#include <fnmatch.h>
#include <unistd.h>

void environment_inherit(StringList *environment)
{
    for (char **variable = environ; variable && *variable; variable++)
        list_add(environment, *variable);
}

const char *environment_get(const StringList *environment, const char *name)
{
    for (size_t i = 0; i < environment->count; i++) {
        const char *const rest = after_prefix(environment->items[i], name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

void environment_set(StringList *environment, const char *name, const char *value)
{
    char *const variable = format_text("%s=%s", name, value);
    environment_unset(environment, name);
    list_add_owned(environment, variable);
}

void environment_set_default(StringList *environment, const char *name, const char *value)
{
    if (!environment_get(environment, name))
        environment_set(environment, name, value);
}

void environment_unset(StringList *environment, const char *glob)
{
    for (size_t i = environment->count; i-- > 0;) {
        AUTO_FREE char *name =
            copy_prefix(environment->items[i], strcspn(environment->items[i], "="));
        if (fnmatch(glob, name, 0) == 0)
            list_remove(environment, i);
    }
}

char *environment_find_program(const StringList *environment, const char *name)
{
    const char *const search_path = environment_get(environment, "PATH");
    for (const char *start = search_path ? search_path : "/bin:/usr/bin";;) {
        const size_t length = strcspn(start, ":");
        /* An empty entry is the working directory. */
        AUTO_FREE char *directory = length ? copy_prefix(start, length) : copy_text(".");
        if (path_exists_in(directory, name))
            return path_join(directory, name);
        if (start[length] == '\0')
            return NULL;
        start += length + 1;
    }
}

bool environment_has_program(const StringList *environment, const char *name)
{
    AUTO_FREE char *path = environment_find_program(environment, name);
    return path != NULL;
}
