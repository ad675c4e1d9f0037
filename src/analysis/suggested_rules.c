#include "analysis/suggested_rules.h"

#include "analysis/accept.h"
#include "analysis/harm.h"
#include "analysis/name_form.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"
#include "store/redact.h"

#include <ctype.h>
#include <fnmatch.h>

enum {
    FEWEST_FOR_A_GLOB = 3,
    MOST_TARGETS = 100000,   /* any further one gets a rule for itself alone */
    MOST_GLOBS = 100,        /* in one directory */
    MOST_DIRECTORIES = 5000, /* that have globs */
};

typedef enum {
    IS_TARGET = 1,
    IS_NEW = 2,
    IS_DIRECTORY = 4,
    IS_REMOVED = 8,
    IS_MOVED = 16,
} TargetFact;

typedef struct {
    char *glob;
    TargetFact fact; /* what every name on the host that it matches must have */
    size_t members;
    bool is_checked;
    bool is_safe;
} SharedGlob;

typedef ARRAY_OF(SharedGlob) SharedGlobs;

/* The globs that could stand for several names in one directory. */
typedef struct {
    SharedGlobs by_extension;
    SharedGlobs by_form;
} Siblings;

static unsigned facts_of(const SuggestedRules *suggested, const char *path)
{
    const size_t index = tally_find(&suggested->targets, text_key(path));
    return index == NOT_TALLIED ? 0 : suggested->facts[index];
}

/* A new file anywhere else is on some other machine an old one, and that run overwrites it. */
static bool is_place_for_output(const SuggestedRules *suggested, const char *path)
{
    const RunDirectories *const directories = suggested->directories;
    const ShortPath place = shorten_path(directories, path);
    if (strstr(path, REDACTED)) /* the host cannot be asked what else its * would cover */
        return false;
    if (same_text(place.anchor, "~/"))
        return after_prefix(place.rest, ".cache/") != NULL;
    AUTO_FREE char *names = format_text("/%s/", place.rest);
    return same_text(place.anchor, "./") && !is_shared_directory(directories, path) &&
           !same_optional(directories->home, directories->root) && !after_prefix(names, "/.git/") &&
           !same_text(names, "/unscathed.conf/") &&
           !map_contains(&suggested->checkout.tracked, text_key(path));
}

/* How much a wildcard keeps of the part that it stands for in one name. */
typedef enum {
    KEEP_NOTHING,
    KEEP_HALF_LENGTH,
    KEEP_FORM,
} Narrowness;

static char *glob_of_pattern(const char *name, const char *pattern, Narrowness narrowness)
{
    Buffer glob = {0};
    for (;;) {
        const size_t fixed = strcspn(pattern, "*");
        append_glob_literal(&glob, pattern, fixed);
        if (!pattern[fixed])
            return buffer_take(&glob);
        name += strnlen(name, fixed);
        pattern += fixed + 1;
        AUTO_FREE char *suffix = copy_prefix(pattern, strcspn(pattern, "*"));
        const char *const end = strchr(pattern, '*')      ? strstr(name, suffix)
                                : ends_with(name, suffix) ? name + strlen(name) - strlen(suffix)
                                                          : NULL;
        const size_t length = end && end > name ? (size_t)(end - name) : 0;
        for (size_t i = 0; narrowness == KEEP_HALF_LENGTH && i < length / 2; i++)
            buffer_append_byte(&glob, '?');
        if (narrowness == KEEP_FORM && length > 0)
            append_glob_of_form(&glob, name, length);
        else
            buffer_append_byte(&glob, '*');
        name = end ? end : name;
    }
}

static void count_member(SharedGlobs *globs, char *new_glob, TargetFact fact)
{
    AUTO_FREE char *glob = new_glob;
    for (size_t i = 0; i < globs->count; i++) {
        if (same_text(globs->items[i].glob, glob) && globs->items[i].fact == fact) {
            globs->items[i].members++;
            return;
        }
    }
    if (globs->count < MOST_GLOBS)
        APPEND(globs->items, globs->count, (SharedGlob){take_text(&glob), fact, .members = 1});
}

static void add_sibling(SuggestedRules *suggested, const EffectRecord *effect)
{
    const char *const path = effect->target;
    const TargetFact fact = record_adds_name(effect) ? IS_NEW : IS_TARGET;
    const RunDirectories *const directories = suggested->directories;
    AUTO_FREE char *parent = path_parent(path);
    Siblings *siblings = map_get(&suggested->siblings, text_key(parent));
    if (!siblings && map_count(&suggested->siblings) == MOST_DIRECTORIES)
        return;
    if (!siblings)
        map_put(&suggested->siblings, text_key(parent), siblings = NEW(Siblings));
    const char *const name = path_base(path);
    const char *const pattern = fact == IS_NEW ? varying_name(suggested->identities, path) : NULL;
    if (pattern) {
        if (has_fixed_stem(pattern))
            count_member(&siblings->by_form, glob_of_pattern(name, pattern, KEEP_NOTHING), fact);
        /* Unlike mkstemp's letters, a number such as a pid in base 36 changes its length. */
        if (has_fixed_stem(pattern) && !effect->is_unique_name)
            count_member(&siblings->by_form, glob_of_pattern(name, pattern, KEEP_HALF_LENGTH),
                         fact);
        count_member(&siblings->by_form, glob_of_pattern(name, pattern, KEEP_FORM), fact);
        return;
    }
    /* On another machine, a glob in a directory such as the home covers the user's own files. */
    if (is_shared_directory(directories, parent) &&
        (!same_optional(parent, directories->root) || same_optional(parent, directories->home)))
        return;
    const char *const extension = name[0] ? strrchr(name + 1, '.') : NULL;
    Buffer glob = {0};
    buffer_append_byte(&glob, '*');
    append_glob_literal(&glob, extension ? extension : "", extension ? strlen(extension) : 0);
    count_member(&siblings->by_extension, buffer_take(&glob), fact);
}

/* In each ignored directory, the deepest one that holds all of its output. */
static void add_build_output(SuggestedRules *suggested, const char *path, bool is_directory)
{
    AUTO_FREE char *top = checkout_ignored_top(&suggested->checkout, path);
    if (!top || !is_place_for_output(suggested, top))
        return;
    char *common = map_get(&suggested->build_directories, text_key(top));
    if (!common) {
        const bool is_enough = is_directory && !varying_name(suggested->identities, path);
        common = is_enough || same_text(path, top) ? copy_text(path) : path_parent(path);
        map_put(&suggested->build_directories, text_key(top), common);
    }
    while (!path_below(path, common) || (strstr(common, REDACTED) && !same_text(common, top)))
        path_climb(common);
}

static void add_facts(SuggestedRules *suggested, const char *path, unsigned facts)
{
    const size_t index = tally_find(&suggested->targets, text_key(path));
    if (index != NOT_TALLIED)
        suggested->facts[index] |= (uint8_t)facts;
}

static void add_target(SuggestedRules *suggested, const EffectRecord *effect, const Tally *made)
{
    const char *const path = effect->target;
    const Harm harm = harm_of(effect);
    const bool is_directory =
        acts_on_directory(effect) ||
        (effect->other && (facts_of(suggested, effect->other) & IS_DIRECTORY));
    /* Tests often remove their output before they make it. What counts is what follows. */
    if (has_missed(effect) && !op_can_add_name(effect->op) &&
        tally_find(made, text_key(path)) != NOT_TALLIED)
        return;
    size_t count = suggested->targets.count;
    if (count < MOST_TARGETS && tally_add(&suggested->targets, text_key(path))) {
        APPEND(suggested->facts, count, record_adds_name(effect) ? IS_TARGET | IS_NEW : IS_TARGET);
        AUTO_FREE char *parent = path_parent(path);
        add_facts(suggested, parent, IS_DIRECTORY);
        if (!(facts_of(suggested, parent) & IS_NEW) &&
            (!is_directory || varying_name(suggested->identities, path)))
            add_sibling(suggested, effect);
    }
    add_facts(suggested, path,
              (is_directory ? IS_DIRECTORY : 0U) | (effect->op == OP_RMDIR ? IS_REMOVED : 0U) |
                  (effect->op == OP_RENAME_FROM || effect->op == OP_RENAME_TO ? IS_MOVED : 0U));
    if (effect->outcome != OUTCOME_FAILED &&
        (harm == HARM_CREATES || harm == HARM_OVERWRITES || harm == HARM_WRITES))
        add_build_output(suggested, path, is_directory);
}

static void load(SuggestedRules *suggested)
{
    suggested->is_loaded = true;
    if (suggested->directories->root)
        checkout_read(&suggested->checkout, suggested->directories->root);
    Tally made = {0};
    FOR_EACH_ESCAPE (effect, suggested->run)
        if (record_adds_name(effect) && made.count < MOST_TARGETS)
            tally_add(&made, text_key(effect->target));
    FOR_EACH_ESCAPE (effect, suggested->run)
        if (effect->target[0] == '/' && !effect->is_denied && effect->op != OP_READ)
            add_target(suggested, effect, &made);
    tally_free(&made);
}

/* A name that varies needs a glob, also where its directory is only on some other machine. */
static bool is_safe(const SuggestedRules *suggested, const char *directory, SharedGlob *shared,
                    bool may_be_absent)
{
    if (shared->is_checked)
        return shared->is_safe;
    AUTO_LIST StringList names = {0};
    const int result = list_directory_at(AT_FDCWD, directory, &names);
    shared->is_checked = true;
    shared->is_safe = result >= 0 || (result == -ENOENT && may_be_absent);
    for (size_t i = 0; i < names.count && shared->is_safe; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        shared->is_safe = fnmatch(shared->glob, names.items[i], 0) != 0 ||
                          (facts_of(suggested, path) & shared->fact);
    }
    return shared->is_safe;
}

/* Of those that fit, the shortest, since it covers the others. */
static const SharedGlob *find_glob(const SuggestedRules *suggested, const char *path,
                                   bool is_by_form)
{
    AUTO_FREE char *parent = path_parent(path);
    const Siblings *const siblings = map_get(&suggested->siblings, text_key(parent));
    if (!siblings)
        return NULL;
    const SharedGlobs *const globs = is_by_form ? &siblings->by_form : &siblings->by_extension;
    const SharedGlob *best = NULL;
    for (size_t i = 0; i < globs->count; i++) {
        SharedGlob *const each = &globs->items[i];
        if ((is_by_form || each->members >= FEWEST_FOR_A_GLOB) &&
            (!best || strlen(each->glob) < strlen(best->glob)) &&
            fnmatch(each->glob, path_base(path), 0) == 0 &&
            is_safe(suggested, parent, each, is_by_form))
            best = each;
    }
    return best;
}

typedef struct {
    const SuggestedRules *suggested;
    const char *top;
    TargetFact fact;
} TreeCheck;

static int check_entry(const TreeEntry *entry, void *context)
{
    const TreeCheck *const check = context;
    AUTO_FREE char *path = path_join(check->top, entry->path);
    return facts_of(check->suggested, path) & check->fact ? WALK_CONTINUE : WALK_STOP;
}

/* Whether all that the host has in a directory has that fact. One that is gone has nothing. */
static bool holds_only(SuggestedRules *suggested, const char *directory, TargetFact fact)
{
    AUTO_FREE char *key = format_text("%d%s", fact, directory);
    if (!map_contains(&suggested->tree_verdicts, text_key(key))) {
        TreeCheck check = {suggested, directory, fact};
        const int result =
            walk_tree(AT_FDCWD, directory, &(TreeVisitor){.enter = check_entry, .context = &check});
        const bool holds = result == 0 || (result == -ENOENT && fact == IS_TARGET);
        map_put(&suggested->tree_verdicts, text_key(key), holds ? suggested : NULL);
    }
    return map_get(&suggested->tree_verdicts, text_key(key)) != NULL;
}

static bool is_build_directory(const SuggestedRules *suggested, const char *directory)
{
    AUTO_FREE char *top = map_count(&suggested->build_directories) > 0
                              ? checkout_ignored_top(&suggested->checkout, directory)
                              : NULL;
    return top && same_optional(map_get(&suggested->build_directories, text_key(top)), directory);
}

static SuggestedRule rule_for_name(const SuggestedRules *suggested, const char *path, bool is_tree)
{
    const bool is_new = facts_of(suggested, path) & IS_NEW;
    const bool varies = is_new && varying_name(suggested->identities, path);
    const SharedGlob *shared = is_tree ? NULL : find_glob(suggested, path, false);
    if (!shared && (varies || !is_tree))
        shared = find_glob(suggested, path, true);
    if (varies && !shared)
        return (SuggestedRule){0};
    return (SuggestedRule){
        accept_pattern(suggested->directories, path, shared ? shared->glob : NULL, is_tree),
        is_new && (!shared || shared->fact == IS_NEW) && is_place_for_output(suggested, path)};
}

/* Returns whether one rule is to stand for the directory and all in it. `next` is on the way down.
 */
static bool find_tree_rule(SuggestedRules *suggested, const char *directory, const char *next,
                           SuggestedRule *ret_rule)
{
    const unsigned facts = facts_of(suggested, directory);
    if (is_shared_directory(suggested->directories, directory))
        return false;
    const bool is_output =
        is_build_directory(suggested, directory) ||
        (next && !(facts & IS_NEW) && (facts_of(suggested, next) & IS_NEW) &&
         is_place_for_output(suggested, directory) && holds_only(suggested, directory, IS_NEW));
    if (is_output) {
        *ret_rule =
            (SuggestedRule){accept_pattern(suggested->directories, directory, NULL, true), true};
        return true;
    }
    const bool is_tracked = map_contains(&suggested->checkout.tracked, text_key(directory));
    const bool is_whole = (facts & IS_MOVED) || ((facts & IS_NEW) && !is_tracked) ||
                          ((facts & IS_REMOVED) && holds_only(suggested, directory, IS_TARGET));
    if ((facts & IS_DIRECTORY) && is_whole)
        *ret_rule = rule_for_name(suggested, directory, true);
    return (facts & IS_DIRECTORY) && is_whole;
}

/* A literal pattern covers all below it, and a glob only what it matches. */
static char *pattern_for_directory_alone(const SuggestedRules *suggested, const char *path)
{
    const char *const name = path_base(path);
    size_t at = strlen(name);
    while (at > 0 && !isalnum((unsigned char)name[at - 1]))
        at--;
    if (at == 0 || strstr(name, REDACTED) || is_shared_directory(suggested->directories, path))
        return NULL;
    AUTO_BUFFER Buffer glob = {0};
    append_glob_literal(&glob, name, at - 1);
    buffer_printf(&glob, "[%c]", name[at - 1]);
    append_glob_literal(&glob, name + at, strlen(name + at));
    return accept_pattern(suggested->directories, path, buffer_text(&glob), false);
}

SuggestedRule suggested_rule(SuggestedRules *suggested, const EffectRecord *effect)
{
    const char *const path = effect->target;
    if (effect->is_denied)
        return (SuggestedRule){0};
    if (path[0] != '/')
        return (SuggestedRule){.pattern =
                                   accept_pattern(suggested->directories, path, NULL, false)};
    if (effect->op == OP_READ)
        return (SuggestedRule){.pattern = accept_read_pattern(suggested->directories, path)};
    if (!suggested->is_loaded)
        load(suggested);
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        AUTO_FREE char *directory = copy_prefix(path, (size_t)(end - path));
        AUTO_FREE char *next =
            *end ? copy_prefix(path, (size_t)(strchrnul(end + 1, '/') - path)) : NULL;
        SuggestedRule rule;
        if (find_tree_rule(suggested, directory, next, &rule))
            return rule;
    }
    if (acts_on_directory(effect))
        return (SuggestedRule){.pattern = pattern_for_directory_alone(suggested, path)};
    const bool may_be_shared = effect->type == TYPE_NONE && effect->op != OP_CREATE &&
                               is_shared_directory(suggested->directories, path);
    return may_be_shared ? (SuggestedRule){0} : rule_for_name(suggested, path, false);
}

static void free_siblings(void *item)
{
    Siblings *const siblings = item;
    for (size_t i = 0; i < siblings->by_extension.count; i++)
        free(siblings->by_extension.items[i].glob);
    for (size_t i = 0; i < siblings->by_form.count; i++)
        free(siblings->by_form.items[i].glob);
    free(siblings->by_extension.items);
    free(siblings->by_form.items);
    free(siblings);
}

void suggested_free(SuggestedRules *suggested)
{
    checkout_free(&suggested->checkout);
    tally_free(&suggested->targets);
    free(suggested->facts);
    map_free(&suggested->build_directories, free);
    map_free(&suggested->siblings, free_siblings);
    map_free(&suggested->tree_verdicts, NULL);
}
