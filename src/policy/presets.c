#include "policy/presets.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "policy/pattern.h"
#include "policy/preset_table.h"

#include <strings.h>

typedef struct {
    Glob glob;
    char *description;
} ProjectRule;

typedef struct {
    Pattern pattern; /* without prefixes if the row has no directory in this environment */
    char *description;
} CacheRule;

typedef struct {
    bool is_forced;
    bool is_installed;
    Map marked; /* directories seen to hold a marker; a miss is not kept, as the run may add one */
} PresetState;

struct Presets {
    char *root;
    bool is_automatic;
    PresetState states[PRESET_COUNT];
    ProjectRule *project_rules; /* one for each row of the table */
    CacheRule *cache_rules;
};

static char *locate(const Location *location, const Surroundings *surroundings)
{
    for (size_t i = 0; i < COUNT_OF(location->variables) && location->variables[i].name; i++) {
        const char *const value =
            environment_get(surroundings->environment, location->variables[i].name);
        if (!value || value[0] != '/')
            continue;
        AUTO_FREE char *path = path_join(value, location->variables[i].suffix);
        AUTO_FREE char *directory = path_canonical("/", path, true);
        if (!path_below(surroundings->home, directory) &&
            !path_below(surroundings->root, directory))
            return take_text(&directory);
    }
    if (!location->usual)
        return NULL;
    const char *const in_home = after_prefix(location->usual, "~/");
    return path_canonical(surroundings->home, in_home ? in_home : location->usual, true);
}

static CacheRule compile_cache_row(const CacheRow *row, const Surroundings *surroundings)
{
    CacheRule rule = {0};
    AUTO_FREE char *directory = locate(row->location, surroundings);
    if (!directory)
        return rule;
    Error error;
    if (pattern_parse(row->pattern, (Anchor){directory, directory}, &rule.pattern, &error) < 0)
        fatal(error.message);
    rule.pattern.glob.covers_below = ends_with(row->pattern, "/");
    AUTO_FREE char *shown = path_join(directory, row->pattern);
    rule.description = format_text("preset %s: %s", preset_table[row->preset].name, shown);
    return rule;
}

static ProjectRule compile_project_row(const ProjectRow *row)
{
    ProjectRule rule = {
        .glob.covers_below = ends_with(row->pattern, "/"),
        .description = format_text("preset %s: %s", preset_table[row->preset].name, row->pattern),
    };
    list_add_split(&rule.glob.names, row->pattern, "/");
    return rule;
}

static bool is_installed(const Preset *preset, const StringList *environment)
{
    AUTO_LIST StringList programs = {0};
    list_add_split(&programs, preset->programs, " ");
    for (size_t i = 0; i < programs.count; i++)
        if (environment_has_program(environment, programs.items[i]))
            return true;
    return false;
}

Presets *presets_new(const Surroundings *surroundings)
{
    Presets *const presets = NEW(Presets);
    presets->root = copy_text(surroundings->root);
    presets->is_automatic = true;
    for (size_t i = 0; i < PRESET_COUNT; i++)
        presets->states[i].is_installed = is_installed(&preset_table[i], surroundings->environment);
    presets->project_rules = allocate_zeroed(project_row_count, sizeof(ProjectRule));
    for (size_t i = 0; i < project_row_count; i++)
        presets->project_rules[i] = compile_project_row(&project_rows[i]);
    presets->cache_rules = allocate_zeroed(cache_row_count, sizeof(CacheRule));
    for (size_t i = 0; i < cache_row_count; i++)
        presets->cache_rules[i] = compile_cache_row(&cache_rows[i], surroundings);
    return presets;
}

void presets_free(Presets *presets)
{
    for (size_t i = 0; i < project_row_count; i++) {
        glob_free(&presets->project_rules[i].glob);
        free(presets->project_rules[i].description);
    }
    for (size_t i = 0; i < cache_row_count; i++) {
        pattern_free(&presets->cache_rules[i].pattern);
        free(presets->cache_rules[i].description);
    }
    for (size_t i = 0; i < PRESET_COUNT; i++)
        map_free(&presets->states[i].marked, NULL);
    free(presets->project_rules);
    free(presets->cache_rules);
    free(presets->root);
    free(presets);
}

int presets_force(Presets *presets, const char *name, Error *error)
{
    AUTO_BUFFER Buffer known = {0};
    for (size_t i = 0; i < PRESET_COUNT; i++) {
        if (strcasecmp(name, preset_table[i].name) == 0) {
            presets->states[i].is_forced = true;
            return 0;
        }
        buffer_printf(&known, "%s%s", i > 0 ? ", " : "", preset_table[i].name);
    }
    return FAIL(error, STAGE_POLICY, "there is no preset '%s'; choose one of %s", name,
                buffer_text(&known));
}

void presets_drop_automatic(Presets *presets)
{
    presets->is_automatic = false;
}

static bool is_on(const Presets *presets, PresetId id)
{
    return presets->is_automatic || presets->states[id].is_forced;
}

static bool is_marker(const View *view, const char *path, const char *text)
{
    enum {
        HEAD_SIZE = 65536
    };
    struct stat info;
    AUTO_CLOSE int file = view_open_following(view, path, O_PATH);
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

static bool needs_marker(PresetId id)
{
    return preset_table[id].markers[0].name != NULL;
}

static bool applies_in(Presets *presets, const View *view, PresetId id, const char *directory)
{
    PresetState *const state = &presets->states[id];
    if (state->is_forced || !needs_marker(id) || map_contains(&state->marked, text_key(directory)))
        return true;
    if (!holds_marker(view, &preset_table[id], directory))
        return false;
    map_put(&state->marked, text_key(directory), NULL);
    return true;
}

static bool applies_to_actor(Presets *presets, PresetId id, const PresetQuery *query)
{
    const Actor *const actor = query->actor;
    if (actor->exe && is_one_of(path_base(actor->exe), preset_table[id].programs))
        return true;
    const bool is_in_root = actor->cwd && path_below(actor->cwd, presets->root);
    AUTO_FREE char *directory = copy_text(is_in_root ? actor->cwd : presets->root);
    while (!applies_in(presets, query->view, id, directory))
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

/* Tries one row against `rest`, the part of the path below the directory that would anchor it. */
static void try_project_row(Presets *presets, size_t index, const PresetQuery *query,
                            const char *rest, PresetFinding *finding)
{
    const ProjectRow *const row = &project_rows[index];
    if (!is_on(presets, row->preset) ||
        (row->condition == HOLDS_FOR_HARNESS && query->actor->role == ROLE_OTHER))
        return;
    const GlobMatch match = glob_match(&presets->project_rules[index].glob, rest);
    if (!match.covers && !match.is_on_the_way)
        return;
    const size_t start = (size_t)(rest - query->path);
    const bool is_new = query->makes_directory && rest[match.length] == '\0';
    const bool must_be_made = row->condition == HOLDS_IF_MADE_BY_RUN;
    if (must_be_made && !is_new &&
        !made_names_owns(query->made, query->view, query->path, start + match.length))
        return;
    AUTO_FREE char *directory = copy_prefix(query->path, start > 1 ? start - 1 : 1);
    if (!applies_in(presets, query->view, row->preset, directory))
        return;
    take_match(finding, match, presets->project_rules[index].description);
    finding->needs_following = must_be_made && is_new;
}

PresetFinding presets_find(Presets *presets, const PresetQuery *query)
{
    PresetFinding finding = {0};
    const char *rest = path_strictly_below(query->path, presets->root);
    while (rest && !finding.allowance) {
        for (size_t i = 0; i < project_row_count && !finding.allowance; i++)
            try_project_row(presets, i, query, rest, &finding);
        const char *const slash = strchr(rest, '/');
        rest = slash ? slash + 1 : NULL;
    }
    for (size_t i = 0; i < cache_row_count && !finding.allowance; i++) {
        const PresetId id = cache_rows[i].preset;
        const GlobMatch match = pattern_match(&presets->cache_rules[i].pattern, query->path);
        if ((match.covers || match.is_on_the_way) && is_on(presets, id) &&
            applies_to_actor(presets, id, query))
            take_match(&finding, match, presets->cache_rules[i].description);
    }
    return finding;
}

const char *presets_find_dispensable(const Presets *presets, const char *path)
{
    const bool is_bytecode = strstr(path, "/__pycache__/") || ends_with(path, "/__pycache__");
    if (!is_bytecode || !is_on(presets, PRESET_PYTHON))
        return NULL;
    return "preset python: __pycache__/ outside the root";
}

static bool cache_may_be_used(const Presets *presets, PresetId id, const Pattern *pattern)
{
    const PresetState *const state = &presets->states[id];
    if (!is_on(presets, id) || pattern->prefixes.count == 0)
        return false;
    return state->is_forced || state->is_installed ||
           holds_marker(host_view(), &preset_table[id], presets->root) ||
           (needs_marker(id) && path_exists_in(pattern->prefixes.items[0], ""));
}

void presets_list_containers(const Presets *presets, StringList *paths)
{
    for (size_t i = 0; i < project_row_count; i++)
        if (is_on(presets, project_rows[i].preset))
            list_add(paths, presets->root);
    for (size_t i = 0; i < cache_row_count; i++)
        if (cache_may_be_used(presets, cache_rows[i].preset, &presets->cache_rules[i].pattern))
            pattern_list_containers(&presets->cache_rules[i].pattern, paths);
}
