#include "policy/presets.h"

#include "base/debug.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/resolve.h"
#include "policy/checkout.h"
#include "policy/pattern.h"
#include "tracee/proc.h"

#include <strings.h>

typedef struct {
    const Preset *preset;
    bool is_forced;
    Map marked; /* directories seen to hold a marker; a miss is not kept, as the run may add one */
    char *dispensable_description;
} PresetState;

typedef enum {
    HOLDS_ALWAYS,
    HOLDS_IF_MADE_BY_RUN,
    HOLDS_FOR_HARNESS,
    HOLDS_FOR_LOCK_FILE,
    HOLDS_WITH_WRITERS_PID,
    HOLDS_IN_BUILD_TREE, /* one outside the root, whose marker has been seen */
    HOLDS_FOR_NAMED_FILE,
} Condition;

typedef struct {
    PresetState *state;
    Condition condition;
    Pattern pattern; /* without prefixes in a rule for the project */
    char *description;
} PresetRule;

struct Presets {
    char *root;
    StringList named;
    bool is_automatic;
    Checkout checkout; /* read when a rule for the project first matches */
    bool has_read_checkout;
    PresetState *states;
    PresetRule *project_rules;
    PresetRule *cache_rules;
    size_t count, project_rule_count, cache_rule_count;
};

char *preset_cache_directory(const PresetCache *cache, const PolicyInputs *inputs)
{
    for (size_t i = 0; i < COUNT_OF(cache->variables) && cache->variables[i].name; i++) {
        const char *const value = environment_get(inputs->environment, cache->variables[i].name);
        if (!value || value[0] != '/')
            continue;
        AUTO_FREE char *path = path_join(value, cache->variables[i].suffix);
        AUTO_FREE char *directory = path_canonical("/", path, true);
        if (!path_below(inputs->home, directory) && !path_below(inputs->root, directory))
            return take_text(&directory);
    }
    if (!cache->usual)
        return NULL;
    const char *const in_home = after_prefix(cache->usual, "~/");
    return path_canonical(inputs->home, in_home ? in_home : cache->usual, true);
}

static StringList split_words(const char *text)
{
    StringList words = {0};
    list_add_split(&words, text ? text : "", " ");
    return words;
}

static void add_cache_rules(Presets *presets, PresetState *state, Condition condition,
                            const char *directory, const char *list)
{
    AUTO_LIST StringList patterns = split_words(list);
    for (size_t i = 0; directory && i < patterns.count; i++) {
        const char *const text = patterns.items[i];
        AUTO_FREE char *shown = path_join(directory, text);
        PresetRule rule = {.state = state,
                           .condition = condition,
                           .description = format_text("preset %s: %s", state->preset->name, shown)};
        Error error;
        if (pattern_parse(text, (Anchor){directory, directory}, &rule.pattern, &error) < 0)
            fatal(error.message);
        rule.pattern.glob.covers_below = ends_with(text, "/");
        APPEND(presets->cache_rules, presets->cache_rule_count, rule);
    }
}

static void add_file_rules(Presets *presets, PresetState *state, const StringList *environment)
{
    AUTO_LIST StringList variables = split_words(state->preset->file_variables);
    for (size_t i = 0; i < variables.count; i++) {
        const char *const path = environment_get(environment, variables.items[i]);
        struct stat info;
        if (!path || path[0] != '/' || lstat(path, &info) < 0 || !S_ISREG(info.st_mode))
            continue;
        PresetRule rule = {
            .state = state,
            .condition = HOLDS_FOR_NAMED_FILE,
            .description = format_text("preset %s: $%s", state->preset->name, variables.items[i])};
        list_add_owned(&rule.pattern.prefixes, path_canonical("/", path, false));
        APPEND(presets->cache_rules, presets->cache_rule_count, rule);
    }
}

static void add_project_rules(Presets *presets, PresetState *state, Condition condition,
                              const char *list)
{
    AUTO_LIST StringList patterns = split_words(list);
    for (size_t i = 0; i < patterns.count; i++) {
        const char *const text = patterns.items[i];
        PresetRule rule = {state,
                           condition,
                           {.glob.covers_below = ends_with(text, "/")},
                           format_text("preset %s: %s", state->preset->name, text)};
        list_add_split(&rule.pattern.glob.names, text, "/");
        APPEND(presets->project_rules, presets->project_rule_count, rule);
    }
}

static bool is_installed(const Preset *preset, const StringList *environment)
{
    AUTO_LIST StringList programs = split_words(preset->programs);
    for (size_t i = 0; i < programs.count; i++)
        if (environment_has_program(environment, programs.items[i]))
            return true;
    return false;
}

static bool is_marker(const View *view, const char *path, const char *text)
{
    enum {
        HEAD_SIZE = 65536
    };
    struct stat info;
    AUTO_CLOSE int file = resolve_and_open(view, path);
    if (file < 0 || fstat(file, &info) < 0 || !S_ISREG(info.st_mode))
        return false;
    if (!text)
        return true;
    AUTO_BUFFER Buffer head = {0};
    const int result = read_file_at(AT_FDCWD, descriptor_path(file).text, HEAD_SIZE, &head);
    return (result >= 0 || result == -EFBIG) && strstr(buffer_text(&head), text);
}

static bool holds_marker(const View *view, const Preset *preset, const char *directory)
{
    for (size_t i = 0; i < COUNT_OF(preset->markers) && preset->markers[i].name; i++) {
        AUTO_FREE char *path = path_join(directory, preset->markers[i].name);
        if (is_marker(view, path, preset->markers[i].text))
            return true;
    }
    return false;
}

/*
 * The directories outside the root that the command names, also inside a script for a shell.
 * Landlock must know them before the run starts, so they cannot wait for a write to show them.
 */
static StringList find_named_directories(const PolicyInputs *inputs)
{
    static const char separators[] = " \t\n\"'=;&|()";
    AUTO_LIST StringList words = {0};
    list_add(&words, ".");
    for (size_t i = 0; inputs->command && i < inputs->command->count; i++) {
        list_add(&words, inputs->command->items[i]);
        if (strpbrk(inputs->command->items[i], separators))
            list_add_split(&words, inputs->command->items[i], separators);
    }
    StringList directories = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *const attached = after_prefix(words.items[i], "-C");
        AUTO_FREE char *path =
            path_canonical(inputs->working_directory, attached ? attached : words.items[i], true);
        if (!path_below(path, inputs->root) && !list_contains(&directories, path))
            list_add(&directories, path);
    }
    return directories;
}

/* A preset with no marker of its own takes any build system's. */
static bool is_build_tree(const PolicyInputs *inputs, const Preset *preset, const char *directory)
{
    if (preset->markers[0].name)
        return holds_marker(host_view(), preset, directory);
    const Preset *other = NULL;
    for (size_t i = 0; (other = inputs->preset_at(i)); i++)
        if (other->is_for_build_trees && holds_marker(host_view(), other, directory))
            return true;
    return false;
}

Presets *presets_new(const PolicyInputs *inputs)
{
    Presets *const presets = NEW(Presets);
    presets->root = copy_text(inputs->root);
    presets->is_automatic = true;
    while (inputs->preset_at(presets->count))
        presets->count++;
    const StringList named = presets->named = find_named_directories(inputs);
    presets->states = allocate_zeroed(presets->count, sizeof(PresetState));
    for (size_t i = 0; i < presets->count; i++) {
        PresetState *const state = &presets->states[i];
        const Preset *const preset = state->preset = inputs->preset_at(i);
        if (preset->dispensable)
            state->dispensable_description =
                format_text("preset %s: can do without %s", preset->name, preset->dispensable);
        add_project_rules(presets, state, HOLDS_ALWAYS, preset->in_project);
        add_project_rules(presets, state, HOLDS_IF_MADE_BY_RUN, preset->if_made_by_run);
        add_project_rules(presets, state, HOLDS_FOR_HARNESS, preset->for_harness);
        add_project_rules(presets, state, HOLDS_FOR_LOCK_FILE, preset->lock_file);
        for (size_t j = 0; j < COUNT_OF(preset->caches); j++) {
            const PresetCache *const cache = &preset->caches[j];
            AUTO_FREE char *directory = preset_cache_directory(cache, inputs);
            add_cache_rules(presets, state,
                            cache->has_writers_pid ? HOLDS_WITH_WRITERS_PID : HOLDS_ALWAYS,
                            directory, cache->patterns);
        }
        add_file_rules(presets, state, inputs->environment);
        for (size_t j = 0; preset->is_for_build_trees && j < named.count; j++)
            if (is_build_tree(inputs, preset, named.items[j]))
                add_cache_rules(presets, state, HOLDS_IN_BUILD_TREE, named.items[j],
                                preset->in_project);
    }
    return presets;
}

static void free_rules(PresetRule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pattern_free(&rules[i].pattern);
        free(rules[i].description);
    }
    free(rules);
}

void presets_free(Presets *presets)
{
    free_rules(presets->project_rules, presets->project_rule_count);
    free_rules(presets->cache_rules, presets->cache_rule_count);
    for (size_t i = 0; i < presets->count; i++) {
        map_free(&presets->states[i].marked, NULL);
        free(presets->states[i].dispensable_description);
    }
    checkout_free(&presets->checkout);
    free(presets->states);
    list_free(&presets->named);
    free(presets->root);
    free(presets);
}

const StringList *presets_named_places(const Presets *presets)
{
    return &presets->named;
}

int presets_force(Presets *presets, const char *name, Error *error)
{
    AUTO_BUFFER Buffer known = {0};
    for (size_t i = 0; i < presets->count; i++) {
        if (strcasecmp(name, presets->states[i].preset->name) == 0) {
            presets->states[i].is_forced = true;
            return 0;
        }
        buffer_printf(&known, "%s%s", i > 0 ? ", " : "", presets->states[i].preset->name);
    }
    return FAIL(error, STAGE_POLICY, "there is no preset '%s'; choose one of %s", name,
                buffer_text(&known));
}

void presets_drop_automatic(Presets *presets)
{
    presets->is_automatic = false;
}

static bool is_on(const Presets *presets, const PresetState *state)
{
    return presets->is_automatic || state->is_forced;
}

static bool applies_in(PresetState *state, const View *view, const char *directory)
{
    if (state->is_forced || !state->preset->markers[0].name ||
        map_contains(&state->marked, text_key(directory)))
        return true;
    if (!holds_marker(view, state->preset, directory))
        return false;
    map_put(&state->marked, text_key(directory), NULL);
    return true;
}

static bool exe_matches(const Actor *actor, const char *globs)
{
    return actor->exe && globs && matches_one_of(path_base(actor->exe), globs);
}

/* The script is the first argument if it has a #! line, and else the first that is no option. */
static bool runs_script(const StringList *argv, const char *globs)
{
    for (size_t i = 0; argv && i < argv->count; i++) {
        if (matches_one_of(path_base(argv->items[i]), globs))
            return true;
        if (i > 0 && argv->items[i][0] != '-')
            break;
    }
    return false;
}

static bool admits_writer(const Preset *preset, const Actor *actor)
{
    return (!preset->writers || exe_matches(actor, preset->writers)) &&
           (!preset->scripts || runs_script(actor->argv, preset->scripts));
}

static bool has_companion(const PresetQuery *query, const char *extension)
{
    const char *const dot = strrchr(path_base(query->path), '.');
    if (!dot)
        return false;
    AUTO_FREE char *path = format_text("%.*s%s", (int)(dot - query->path), query->path, extension);
    return is_marker(query->view, path, NULL);
}

static bool has_writers_pid(const PresetQuery *query)
{
    const char *const digits = strpbrk(path_base(query->path), "0123456789");
    ProcStatus status;
    return digits && proc_status(query->actor->tid, &status) == 0 &&
           strtol(digits, NULL, 10) == status.innermost_pid;
}

/* What a rule asks of the writer and of the file, wherever that is. */
static bool admits(const Presets *presets, const PresetRule *rule, const PresetQuery *query)
{
    const Preset *const preset = rule->state->preset;
    return is_on(presets, rule->state) && admits_writer(preset, query->actor) &&
           (rule->condition != HOLDS_FOR_HARNESS || role_is_makes(query->actor->role)) &&
           (rule->condition != HOLDS_WITH_WRITERS_PID || has_writers_pid(query)) &&
           (!preset->companion || has_companion(query, preset->companion));
}

void presets_read_checkout(Presets *presets)
{
    if (!presets->has_read_checkout)
        checkout_read_tracked(&presets->checkout, presets->root);
    presets->has_read_checkout = true;
}

/* A file that git tracks is somebody's work, whatever it is called. */
static bool spares_tracked_files(Presets *presets, const PresetRule *rule, const PresetQuery *query,
                                 GlobMatch *match)
{
    if (!path_below(query->path, presets->root) ||
        (rule->condition == HOLDS_FOR_LOCK_FILE &&
         exe_matches(query->actor, rule->state->preset->programs)))
        return true;
    presets_read_checkout(presets);
    match->covers_below &= !map_contains(&presets->checkout.tracked, text_key(query->path));
    const bool is_tracked = checkout_tracks_file(&presets->checkout, query->path);
    if (is_tracked)
        DEBUG("policy", "git tracks %s, so this does not hold: %s", query->path, rule->description);
    return !is_tracked;
}

static bool applies_to_actor(const Presets *presets, PresetState *state, const PresetQuery *query)
{
    const Actor *const actor = query->actor;
    if (state->preset->writers || exe_matches(actor, state->preset->programs))
        return true;
    const bool is_in_root = actor->cwd && path_below(actor->cwd, presets->root);
    AUTO_FREE char *directory = copy_text(is_in_root ? actor->cwd : presets->root);
    while (!applies_in(state, query->view, directory))
        if (same_text(directory, presets->root) || !path_climb(directory))
            return false;
    return true;
}

static void take_match(PresetFinding *finding, GlobMatch match, const char *description)
{
    if (match.covers) {
        finding->allowance = description;
        finding->allows_below = match.covers_below;
    } else {
        finding->way_to = description;
    }
}

/* Tries one rule against `rest`, the part of the path below the directory that would anchor it. */
static void try_project_rule(Presets *presets, const PresetRule *rule, const PresetQuery *query,
                             const char *rest, PresetFinding *finding)
{
    GlobMatch match = glob_match(&rule->pattern.glob, rest);
    if ((!match.covers && !match.is_on_the_way) || !admits(presets, rule, query))
        return;
    const size_t start = (size_t)(rest - query->path);
    const bool is_new = query->makes_directory && rest[match.length] == '\0';
    const bool must_be_made = rule->condition == HOLDS_IF_MADE_BY_RUN;
    if (must_be_made && !is_new &&
        !made_names_owns(query->made, query->view, query->path, start + match.length))
        return;
    AUTO_FREE char *directory = copy_prefix(query->path, start > 1 ? start - 1 : 1);
    if (!applies_in(rule->state, query->view, directory) ||
        !spares_tracked_files(presets, rule, query, &match))
        return;
    take_match(finding, match, rule->description);
    finding->needs_following = must_be_made && is_new;
}

PresetFinding presets_find(Presets *presets, const PresetQuery *query)
{
    PresetFinding finding = {0};
    const char *rest = path_strictly_below(query->path, presets->root);
    while (rest && !finding.allowance) {
        for (size_t i = 0; i < presets->project_rule_count && !finding.allowance; i++)
            try_project_rule(presets, &presets->project_rules[i], query, rest, &finding);
        const char *const slash = strchr(rest, '/');
        rest = slash ? slash + 1 : NULL;
    }
    for (size_t i = 0; i < presets->cache_rule_count && !finding.allowance; i++) {
        const PresetRule *const rule = &presets->cache_rules[i];
        GlobMatch match = pattern_match(&rule->pattern, query->path);
        if ((match.covers || match.is_on_the_way) && admits(presets, rule, query) &&
            (rule->condition == HOLDS_IN_BUILD_TREE ||
             applies_to_actor(presets, rule->state, query)) &&
            spares_tracked_files(presets, rule, query, &match))
            take_match(&finding, match, rule->description);
    }
    return finding;
}

bool presets_is_cache(const Presets *presets, const char *path, bool counts_way)
{
    for (size_t i = 0; i < presets->cache_rule_count; i++) {
        const PresetRule *const rule = &presets->cache_rules[i];
        const GlobMatch match = pattern_match(&rule->pattern, path);
        if (match.covers || (counts_way && match.is_on_the_way))
            return true;
    }
    return false;
}

bool presets_is_report(Presets *presets, const View *view, const char *path)
{
    AUTO_FREE char *directory = copy_text(path);
    while (path_climb(directory) && path_below(directory, presets->root)) {
        for (size_t i = 0; i < presets->count; i++) {
            PresetState *const state = &presets->states[i];
            if (state->preset->reports && is_on(presets, state) &&
                matches_one_of(path_below(path, directory), state->preset->reports) &&
                applies_in(state, view, directory))
                return true;
        }
    }
    return false;
}

const char *presets_find_dispensable(const Presets *presets, const char *path, const Actor *actor)
{
    AUTO_LIST StringList names = {0};
    list_add_split(&names, path, "/");
    for (size_t i = 0; i < presets->count; i++) {
        const PresetState *const state = &presets->states[i];
        if (!state->preset->dispensable || !is_on(presets, state) ||
            !admits_writer(state->preset, actor))
            continue;
        for (size_t j = 0; j < names.count; j++)
            if (glob_name_matches(state->preset->dispensable, names.items[j]))
                return state->dispensable_description;
    }
    return NULL;
}

static bool may_be_used(const Presets *presets, const PresetState *state,
                        const StringList *environment)
{
    return state->is_forced || holds_marker(host_view(), state->preset, presets->root) ||
           is_installed(state->preset, environment);
}

static bool cache_is_there(const PresetRule *rule)
{
    return rule->condition == HOLDS_IN_BUILD_TREE || rule->condition == HOLDS_FOR_NAMED_FILE ||
           (rule->state->preset->markers[0].name &&
            path_exists_in(rule->pattern.prefixes.items[0], ""));
}

void presets_list_containers(const Presets *presets, const StringList *environment,
                             StringList *paths)
{
    for (size_t i = 0; i < presets->project_rule_count; i++)
        if (is_on(presets, presets->project_rules[i].state) && !list_contains(paths, presets->root))
            list_add(paths, presets->root);
    bool is_used = false;
    for (size_t i = 0; i < presets->cache_rule_count; i++) {
        const PresetRule *const rule = &presets->cache_rules[i];
        if (i == 0 || rule->state != presets->cache_rules[i - 1].state)
            is_used = may_be_used(presets, rule->state, environment);
        if (is_on(presets, rule->state) && (is_used || cache_is_there(rule)))
            pattern_list_containers(&rule->pattern, paths);
    }
}
