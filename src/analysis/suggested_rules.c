#include "analysis/suggested_rules.h"

#include "analysis/accept.h"
#include "analysis/harm.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "store/json_read.h"

enum {
    FEWEST_FOR_A_GLOB = 3
};

static const NameSpan no_wildcard;

typedef struct {
    bool is_new;
    bool is_directory;
    NameSpan varying; /* the part of its name that differs in each run */
} Output;

static bool is_on_host(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 || errno != ENOENT;
}

/* A new file anywhere else is on some other machine an old one, and that run overwrites it. */
static bool is_place_for_output(const SuggestedRules *suggested, const char *path)
{
    const RunDirectories *const directories = suggested->directories;
    const ShortPath place = shorten_path(directories, path);
    if (same_text(place.anchor, "~/"))
        return after_prefix(place.rest, ".cache/") != NULL;
    AUTO_FREE char *names = format_text("/%s/", place.rest);
    return same_text(place.anchor, "./") && !holds_root_or_home(directories, path) &&
           !is_shared_directory(directories, path) &&
           !same_text(directories->home, directories->root) && !after_prefix(names, "/.git/") &&
           !same_text(names, "/unscathed.conf/") &&
           !map_contains(&suggested->checkout.tracked, text_key(path));
}

static bool writes(const EffectRecord *effect)
{
    const Harm harm = harm_of(effect);
    return effect->outcome == OUTCOME_SHADOWED &&
           (harm == HARM_CREATES || harm == HARM_OVERWRITES || harm == HARM_WRITES);
}

/* A pid, or a generated part. */
static NameSpan varying_part(const SuggestedRules *suggested, const char *path, bool is_unique)
{
    const char *const name = path_base(path);
    if (is_unique)
        return random_part(name);
    AUTO_FREE char *identity = identity_of_target(&suggested->identities, path);
    const size_t start = strcspn(path_base(identity), "*");
    if (strchr(name, '*') || !strchr(path_base(identity), '*') || start >= strlen(name))
        return no_wildcard;
    return (NameSpan){start, start + strspn(name + start, "0123456789")};
}

static void note_output(SuggestedRules *suggested, const EffectRecord *effect)
{
    const char *const path = effect->target;
    AUTO_FREE char *ignored = checkout_ignored_top(&suggested->checkout, path);
    const bool is_new = !is_on_host(path);
    if (!is_new && !ignored)
        return;
    Output *const output = NEW(Output);
    const Output *const source =
        effect->other ? map_get(&suggested->outputs, text_key(effect->other)) : NULL;
    *output = (Output){
        .is_new = is_new,
        .is_directory = acts_on_directory(effect) || (source && source->is_directory),
        .varying = varying_part(suggested, path, effect->name_pattern != NULL),
    };
    map_put(&suggested->outputs, text_key(path), output);
}

static bool is_allowed(const SuggestedRules *suggested, const char *path)
{
    AUTO_FREE char *above = copy_text(path);
    while (!map_contains(&suggested->allowed, text_key(above)))
        if (!path_climb(above))
            return false;
    return true;
}

static void allow(SuggestedRules *suggested, const char *path, AcceptShape shape, NameSpan wild)
{
    /* The host cannot be asked what else its * would cover. */
    if (strstr(path, REDACTED))
        return;
    char *const pattern = accept_wild_pattern(suggested->directories, path, shape, wild);
    if (!pattern)
        return;
    list_add_owned(&suggested->patterns, pattern);
    map_put(&suggested->allowed, text_key(path), suggested);
    AUTO_FREE char *above = copy_text(path);
    while (path_climb(above))
        map_put(&suggested->parents, text_key(above), suggested);
}

/* In each ignored directory, the deepest one that holds all of its output. */
static void allow_build_directories(SuggestedRules *suggested)
{
    Map deepest = {0};
    for (const MapEntry *entry = map_first(&suggested->outputs); entry; entry = map_next(entry)) {
        const char *const path = map_key_text(entry);
        AUTO_FREE char *top = checkout_ignored_top(&suggested->checkout, path);
        if (!top)
            continue;
        const Output *const output = map_value(entry);
        char *common = map_get(&deepest, text_key(top));
        if (!common) {
            const bool is_enough = output->is_directory && output->varying.end == 0;
            common = is_enough || same_text(path, top) ? copy_text(path) : path_parent(path);
            map_put(&deepest, text_key(top), common);
        }
        while (!path_below(path, common) || (strstr(common, REDACTED) && !same_text(common, top)))
            path_climb(common);
    }
    for (const MapEntry *entry = map_first(&deepest); entry; entry = map_next(entry))
        allow(suggested, map_value(entry), ACCEPT_TREE, no_wildcard);
    map_free(&deepest, free);
}

/* Whether a directory has, on the host, a name that starts and ends so. */
static bool has_name_like(const char *directory, const char *start, size_t length, const char *end)
{
    AUTO_LIST StringList names = {0};
    const int result = list_directory_at(AT_FDCWD, directory, &names);
    for (size_t i = 0; i < names.count; i++)
        if (strncmp(names.items[i], start, length) == 0 && ends_with(names.items[i], end))
            return true;
    return result < 0 && result != -ENOENT;
}

/* If a wildcard would cover something old, no rule will do, and it stays an escape. */
static void allow_varying(SuggestedRules *suggested, const char *path, const Output *output)
{
    const char *const name = path_base(path);
    AUTO_FREE char *directory = path_parent(path);
    if (!has_name_like(directory, name, output->varying.start, name + output->varying.end))
        allow(suggested, path, output->is_directory ? ACCEPT_TREE : ACCEPT_EXACTLY,
              output->varying);
}

/* Its directory and its extension, or NULL if it has none. */
static char *family_of(const char *path)
{
    const char *const name = path_base(path);
    const char *const extension = strrchr(name, '.');
    if (!extension || extension == name)
        return NULL;
    return format_text("%.*s%s", (int)(name - path), path, extension);
}

/* Files that share a directory and an extension get one glob, if it covers nothing old. */
static void allow_files(SuggestedRules *suggested, const StringList *paths)
{
    const char *const extension = strrchr(path_base(paths->items[0]), '.');
    AUTO_FREE char *directory = path_parent(paths->items[0]);
    const bool is_glob =
        paths->count >= FEWEST_FOR_A_GLOB && !has_name_like(directory, "", 0, extension);
    for (size_t i = 0; i < paths->count; i++) {
        const size_t stem = is_glob ? strlen(path_base(paths->items[i])) - strlen(extension) : 0;
        allow(suggested, paths->items[i], ACCEPT_EXACTLY, (NameSpan){0, stem});
    }
}

static void add_to_family(Map *families, const char *path)
{
    AUTO_FREE char *family = family_of(path);
    AUTO_FREE char *key = format_text("%d%s", family != NULL, family ? family : path);
    if (!map_contains(families, text_key(key)))
        map_put(families, text_key(key), NEW(StringList));
    list_add(map_get(families, text_key(key)), path);
}

static bool lies_below_varying_name(const SuggestedRules *suggested, const char *path)
{
    AUTO_FREE char *above = copy_text(path);
    while (path_climb(above)) {
        const Output *const output = map_get(&suggested->outputs, text_key(above));
        if (output && output->varying.end > 0)
            return true;
    }
    return false;
}

/* A directory was made before what is in it, so its rule is there by the time that comes up. */
static void allow_new_output(SuggestedRules *suggested)
{
    Map families = {0};
    for (const MapEntry *entry = map_first(&suggested->outputs); entry; entry = map_next(entry)) {
        const char *const path = map_key_text(entry);
        const Output *const output = map_value(entry);
        AUTO_FREE char *parent = path_parent(path);
        if (!output->is_new || is_allowed(suggested, path) ||
            lies_below_varying_name(suggested, path))
            continue;
        if (is_on_host(parent) && is_place_for_output(suggested, parent) &&
            !has_name_like(parent, "", 0, ""))
            allow(suggested, parent, ACCEPT_TREE, no_wildcard);
        else if (output->varying.end > 0)
            allow_varying(suggested, path, output);
        else if (output->is_directory)
            allow(suggested, path, ACCEPT_TREE, no_wildcard);
        else
            add_to_family(&families, path);
    }
    for (const MapEntry *entry = map_first(&families); entry; entry = map_next(entry))
        allow_files(suggested, map_value(entry));
    map_free(&families, list_destroy);
}

void suggested_gather(SuggestedRules *suggested, Run *run)
{
    checkout_read(&suggested->checkout, suggested->directories->root);
    identities_load(run, IDENTITY_CURRENT, &suggested->identities);
    FOR_EACH (EffectRecord, effect, run)
        if (effect->is_escape && !effect->is_denied && writes(effect) &&
            !map_contains(&suggested->outputs, text_key(effect->target)) &&
            is_place_for_output(suggested, effect->target))
            note_output(suggested, effect);
    allow_build_directories(suggested);
    allow_new_output(suggested);
    AUTO_LIST StringList all = suggested->patterns;
    suggested->patterns = (StringList){0};
    list_sort(&all);
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || !same_text(all.items[i], all.items[i - 1]))
            list_add(&suggested->patterns, all.items[i]);
}

bool suggested_covers(const SuggestedRules *suggested, const EffectRecord *effect)
{
    const char *const path = effect->target;
    if (path[0] != '/' || effect->is_denied)
        return false;
    return is_allowed(suggested, path) ||
           (effect->op == OP_MKDIR && map_contains(&suggested->parents, text_key(path)));
}

void suggested_free(SuggestedRules *suggested)
{
    identities_free(&suggested->identities);
    checkout_free(&suggested->checkout);
    map_free(&suggested->outputs, free);
    map_free(&suggested->allowed, NULL);
    map_free(&suggested->parents, NULL);
    list_free(&suggested->patterns);
}
