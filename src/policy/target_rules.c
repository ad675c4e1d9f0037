#include "policy/target_rules.h"

#include "base/pathname.h"
#include "base/text.h"
#include "policy/spelling.h"
#include "policy/target.h"

#include <glob.h>

int target_rules_add(TargetRules *rules, const char *text, Anchor anchor, const char *description,
                     Error *error)
{
    AUTO_LIST StringList globs = {0};
    if (target_parse(text, anchor, &globs, error) < 0)
        return -1;
    for (size_t i = 0; i < globs.count; i++) {
        const char *const glob = globs.items[i];
        AUTO_FREE char *literal = spelling_find(glob, "*") ? NULL : spelling_to_literal(glob);
        Map *const map = literal ? &rules->literals : &rules->globs;
        const Key key = text_key(literal ? literal : glob);
        if (!map_contains(map, key))
            map_put(map, key, copy_text(description));
    }
    return 0;
}

const char *target_rules_find(const TargetRules *rules, const char *target)
{
    const char *const description = map_get(&rules->literals, text_key(target));
    if (description)
        return description;
    for (const MapEntry *entry = map_first(&rules->globs); entry; entry = map_next(entry))
        if (glob_name_matches(map_key_text(entry), target))
            return map_value(entry);
    return NULL;
}

void target_rules_list_containers(const TargetRules *rules, StringList *paths)
{
    for (const MapEntry *entry = map_first(&rules->literals); entry; entry = map_next(entry))
        if (after_prefix(map_key_text(entry), "unix:/"))
            list_add_owned(paths, path_parent(map_key_text(entry) + strlen("unix:")));
    for (const MapEntry *entry = map_first(&rules->globs); entry; entry = map_next(entry)) {
        const char *const glob = after_prefix(map_key_text(entry), "unix:");
        if (!glob || glob[0] == '@')
            continue;
        AUTO_FREE char *start = copy_prefix(glob, (size_t)(spelling_find(glob, "*") - glob));
        AUTO_FREE char *literal = spelling_to_literal(start);
        list_add_owned(paths, path_parent(*literal ? literal : "/"));
    }
}

static void add_if_socket(const char *path, StringList *paths)
{
    AUTO_FREE char *real = path_canonical("/", path, true);
    struct stat info;
    if (stat(real, &info) == 0 && S_ISSOCK(info.st_mode) && !list_contains(paths, real))
        list_add(paths, real);
}

void target_rules_list_sockets(const TargetRules *rules, StringList *paths)
{
    for (const MapEntry *entry = map_first(&rules->literals); entry; entry = map_next(entry))
        if (after_prefix(map_key_text(entry), "unix:/"))
            add_if_socket(map_key_text(entry) + strlen("unix:"), paths);
    for (const MapEntry *entry = map_first(&rules->globs); entry; entry = map_next(entry)) {
        glob_t found;
        if (!after_prefix(map_key_text(entry), "unix:/") ||
            glob(map_key_text(entry) + strlen("unix:"), GLOB_NOSORT, NULL, &found) != 0)
            continue;
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_if_socket(found.gl_pathv[i], paths);
        globfree(&found);
    }
}

void target_rules_free(TargetRules *rules)
{
    map_free(&rules->literals, free);
    map_free(&rules->globs, free);
}
